cases:
  - name: a game by voice
    given: { locale: en-US }
    turns:
      - user: Alexa, open number quiz
        says: Welcome to Number Quiz. Shall we play?
      - user: yes
        capture: { answer: $.sessionAttributes.answer }
      - user: the answer is ${answer}
        saysLike: Right! You have 1 point.
      - user: a hundred and five
        saysLike: No, it is
        sent: { request: { intent: { slots: { n: { value: "105" } } } } }
      - user: sing me a song
        saysLike: I ask three sums
        hasAttributes: { round: 3 }
      - user: stop
        says: Goodbye.
        shouldEndSession: true

  - name: a game by voice, in German
    given: { locale: de-DE }
    turns:
      - user: Alexa, starte Zahlen Quiz
        says: Willkommen beim Zahlenquiz. Wollen wir spielen?
      - user: ja
        capture: { answer: $.sessionAttributes.answer }
      - user: die Antwort ist ${answer}
        saysLike: Richtig! Du hast 1 Punkt.
      - user: einundzwanzig
        saysLike: Nein, es ist
        sent: { request: { intent: { slots: { n: { value: "21" } } } } }
      - user: Hilfe
        saysLike: Ich stelle drei Aufgaben
        hasAttributes: { round: 3 }
      - user: stopp
        says: Tschüss.
        shouldEndSession: true

  - name: one sentence starts a hard game
    given: { locale: en-US }
    turns:
      - user: ask number quiz to start a tough game
        hasAttributes: { hard: true }
      - user: exit
        saysNothing: true
        shouldEndSession: true

  - name: one sentence starts a hard game, in German
    given: { locale: de-DE }
    turns:
      - user: sag Zahlen Quiz ein schweres Spiel
        hasAttributes: { hard: true }
