turns:
  - request: LaunchRequest
  - intent: StartIntent
    saysLike: { $t: START }
    hasAttributes: { round: 1, score: 0 }
    capture: { answer: $.sessionAttributes.answer }
