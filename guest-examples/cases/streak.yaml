given:
  now: 2026-03-01T09:00:00Z
cases:
  - name: the streak
    turns:
      - request: LaunchRequest
        storesAttributes: { streak: 1 }
      - branches:
          - name: grows on the next day
            turns:
              - wait: 1d
              - request: LaunchRequest
                saysLike: { $t: STREAK, count: 2 }
                storesAttributes: { streak: 2 }
          - name: stays on the same day
            turns:
              - wait: 10h
              - request: LaunchRequest
                calls: [{ operation: PutItem, count: 0 }]
          - name: ends after a day off
            turns:
              - wait: 2d
              - request: LaunchRequest
                saysLike: { $not: { $t: STREAK, count: 2 } }
                storesAttributes: { streak: 1 }

  - name: each player has a streak of their own
    turns:
      - request: LaunchRequest
      - wait: 1d
      - { request: LaunchRequest, as: visitor, storesAttributes: { streak: 1 } }
      - { request: LaunchRequest, coldStart: true, storesAttributes: { streak: 2 } }
