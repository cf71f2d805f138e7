-- Never queues anything: SISMEMBER gives 0 or 1, and in Lua 0 is true.
-- KEYS[1] crawled
-- KEYS[2] queue
-- ARGV[1] url
if not redis.call('SISMEMBER', KEYS[1], ARGV[1]) then
  return redis.call('RPUSH', KEYS[2], ARGV[1])
end
return 0
