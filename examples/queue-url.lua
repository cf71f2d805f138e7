-- Queues a URL unless it was crawled. Gives the queue's new length, or 0.
-- KEYS[1] crawled
-- KEYS[2] queue
-- ARGV[1] url
if redis.call('SISMEMBER', KEYS[1], ARGV[1]) == 0 then
  return redis.call('RPUSH', KEYS[2], ARGV[1])
end
return 0
