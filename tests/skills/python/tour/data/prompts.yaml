welcome:
  - Hello
  - Grüß dich
