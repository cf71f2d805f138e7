cases:
  - name: gives the place and both neighbours
    setup: &times
      - ZADD lap-times 58.25 falcon 61.5 hare 63 otter 64.75 badger 90 tortoise
    keys: [lap-times]
    args: [otter, 1]
    reply: [3, [hare, 61.5, otter, 63, badger, 64.75]]

  - name: has nobody ahead of the winner
    setup: *times
    keys: [lap-times]
    args: [falcon, 1]
    reply: [1, [falcon, 58.25, hare, 61.5]]

  - name: gives nil for an unknown player
    setup: *times
    keys: [lap-times]
    args: [snail, 1]
    reply: null
