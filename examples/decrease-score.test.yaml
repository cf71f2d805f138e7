cases:
  - name: lowers a score
    setup:
      - ZADD scores 10 otter 7 badger
    keys: [scores]
    args: [otter, 2.5]
    reply: "7.5"
    after:
      ZRANGE scores 0 -1 WITHSCORES: [badger, 7, otter, 7.5]

  - name: never adds a member
    keys: [scores]
    args: [otter, 2.5]
    reply: null
    after:
      EXISTS scores: 0
