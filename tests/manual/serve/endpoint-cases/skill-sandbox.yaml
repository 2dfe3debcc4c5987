# The mocks are the server's.
given: {}
