turns:
  - { request: LaunchRequest, saysLike: Welcome }
