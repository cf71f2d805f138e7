# This pins down what the script really does. Apply the quick fix, and the case fails.
cases:
  - name: queues nothing, though the URL is new
    setup:
      - SADD crawled https://example.com/
    keys: [crawled, queue]
    args: [https://example.com/new]
    reply: 0
    after:
      LLEN queue: 0
