# The probe's orders.
given:
  model: ../model.json
  env:
    LaunchRequest: >-
      {"reply": {"directives": [{"type": "AudioPlayer.Play", "playBehavior": "REPLACE_ALL",
      "audioItem": {"stream": {"url": "https://radio.example/a.mp3",
      "offsetInMilliseconds": 0, "token": "one"}}}]}}
    AudioPlayer.PlaybackNearlyFinished: >-
      {"reply": {"directives": [{"type": "AudioPlayer.Play", "playBehavior": "ENQUEUE",
      "audioItem": {"stream": {"url": "https://radio.example/a.mp3",
      "offsetInMilliseconds": 0, "token": "two", "expectedPreviousToken": "one"}}}]}}
    Menu: >-
      {"reply": {"directives": [{"type": "Alexa.Presentation.APL.RenderDocument", "token": "menu",
      "document": {"type": "APL", "version": "2024.3"}}]}}
    Buy: >-
      {"reply": {"directives": [{"type": "Connections.SendRequest", "name": "Buy", "token": "t",
      "payload": {"InSkillProduct": {"productId": "amzn1.adg.product.cave_pack"}}}]}}
