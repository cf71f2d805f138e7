# This pins down what the script really does. Apply the quick fix, and the case fails.
cases:
  - name: adds nothing, though the set exists
    setup:
      - SADD post:11:tags redis lua
    keys: [post:11:tags]
    args: [code]
    reply: 0
    after:
      SISMEMBER post:11:tags code: 0
