cases:
  - name: adds to a set that exists
    setup:
      - SADD post:11:tags redis lua
    keys: [post:11:tags]
    args: [code]
    reply: 1
    after:
      SMEMBERS post:11:tags: { unordered: [code, lua, redis] }

  - name: never creates the set
    keys: [post:12:tags]
    args: [code]
    reply: 0
    after:
      EXISTS post:12:tags: 0

  - name: leaves a key of another type alone
    setup:
      - SET post:11:tags none
    keys: [post:11:tags]
    args: [code]
    reply: 0
