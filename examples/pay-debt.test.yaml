cases:
  - name: pays from the balance
    setup: &account
      - SET account:7:balance 100
      - SET account:7:debt 145
    keys: &keys [account:7:balance, account:7:debt]
    args: [30]
    reply: [70, 115]

  - name: can spend the whole balance
    setup: *account
    keys: *keys
    args: [100]
    reply: [0, 45]

  - name: changes nothing if the balance is too low
    setup: *account
    keys: *keys
    args: [101]
    error: INSUFFICIENT the balance is 100
    after:
      MGET account:7:balance account:7:debt: [100, 145]

  - name: refuses an amount that is not a positive number
    keys: *keys
    steps:
      - args: [0]
        error: must be a positive number
      - args: [ten]
        error: must be a positive number
