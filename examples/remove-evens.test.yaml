cases:
  - name: removes each even number
    setup:
      - RPUSH numbers 1 2 3 4 4 five 6 7
    keys: [numbers]
    reply: 4
    after:
      LRANGE numbers 0 -1: [1, 3, five, 7]

  - name: removes nothing from a missing list
    keys: [numbers]
    reply: 0
