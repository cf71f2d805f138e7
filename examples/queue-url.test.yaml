cases:
  - name: queues a new URL
    setup: &crawled
      - SADD crawled https://example.com/ https://example.com/about
    keys: [crawled, queue]
    args: [https://example.com/new]
    reply: 1
    after:
      LRANGE queue 0 -1: [https://example.com/new]

  - name: passes over a URL that was crawled
    setup: *crawled
    keys: [crawled, queue]
    args: [https://example.com/about]
    reply: 0
    after:
      LLEN queue: 0
