cases:
  - name: counts down to the limit
    keys: [requests:7]
    args: [3, 60000]
    reply: [1, 2]
    after:
      ZCARD requests:7: 1
      EXISTS requests:7: 1

  - name: refuses until the oldest request leaves the window
    now: 1700000000000
    keys: [requests:7]
    args: [2, 1000]
    steps:
      - reply: [1, 1]
      - advance: 400
      - reply: [1, 0]
      - reply: [0, 600]
      - advance: 599
      - reply: [0, 1]
      - advance: 1
      - reply: [1, 0]
        after:
          ZCARD requests:7: 2

  - name: forgets a client that has gone quiet
    keys: [requests:7]
    args: [2, 1000]
    steps:
      - reply: [1, 1]
      - command: PTTL requests:7
        reply: 1000
      - advance: 1001
    after:
      EXISTS requests:7: 0
