cases:
  - name: a new player is welcomed
    tags: [smoke]
    given: { locale: en-US }
    turns:
      - request: LaunchRequest
        says: Welcome to Number Quiz. Shall we play?
        reprompts: Shall we play?
        shouldEndSession: false
      - intent: AMAZON.NoIntent
        says: Goodbye.
        shouldEndSession: true

  - name: a returning player hears a best score of ${best}
    examples: [{ best: 1 }, { best: 2 }]
    turns:
      - request: LaunchRequest
        withStoredAttributes: { best: "${best}" }
        saysLike: { $t: WELCOME_BACK, count: "${best}" }

  - name: a game
    turns:
      - include: steps/start.yaml
      - branches:
          - name: a right answer scores
            turns:
              - intent: AnswerIntent
                slots: { n: "${answer}" }
                saysLike: { $t: RIGHT, count: 1 }
                hasAttributes: { round: 2, score: 1 }
                logs: score is now 1
                calls: []
          - name: a wrong answer is corrected
            turns:
              - intent: AnswerIntent
                slots: { n: 0 }
                saysLike: { $t: WRONG, answer: "${answer}" }
                hasAttributes: { round: 2, score: 0 }
          - name: a mumble costs no round
            turns:
              - intent: AnswerIntent
                saysLike: { $t: NOT_A_NUMBER }
                hasAttributes: { round: 1, answer: "${answer}" }
          - name: walking away stores no score
            turns:
              - silence: true
                shouldEndSession: true
                calls: []

  - name: a perfect game sets the best score
    tags: [smoke]
    turns:
      - include: steps/start.yaml
      - intent: AnswerIntent
        slots: { n: { $js: response.sessionAttributes.answer } }
        repeat: 2
      - intent: AnswerIntent
        slots: { n: { $js: response.sessionAttributes.answer } }
        shouldEndSession: true
        hasCardTitle: { $t: TITLE }
        hasCardContent: { $t: RESULT, count: 3 }
        storesAttributes: { best: 3, played: 1 }
        calls: [{ service: dynamodb, operation: PutItem, count: 1 }]

  - name: a poor game keeps the best score
    turns:
      - { intent: StartIntent, withStoredAttributes: { best: 2, played: 5 } }
      - { intent: AnswerIntent, slots: { n: 0 }, repeat: 3 }
      - wait: 1m
        hasItems:
          Scores: [{ attributes: { best: 2, played: 6 } }]

  - name: a synonym chooses the hard level
    turns:
      - intent: StartIntent
        slots:
          level: { value: tough, type: Level, resolves: [{ name: hard, id: HARD }] }
        hasAttributes: { a: { $gt: 10 }, b: { $gt: 10 } }
        check: speech.endsWith(t("QUESTION", response.sessionAttributes))
