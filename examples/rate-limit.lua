-- Allows at most `limit` requests in any `window` milliseconds.
-- Gives { 1, requests left } or { 0, milliseconds to wait }.
-- KEYS[1] requests
-- ARGV[1] limit
-- ARGV[2] window
local limit, window = tonumber(ARGV[1]), tonumber(ARGV[2])
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now - window)
local used = redis.call('ZCARD', KEYS[1])
if used >= limit then
  local oldest = redis.call('ZRANGE', KEYS[1], 0, 0, 'WITHSCORES')
  return { 0, (oldest[2] or now) + window - now }
end
redis.call('ZADD', KEYS[1], now, string.format('%d:%d', now, used))
redis.call('PEXPIRE', KEYS[1], window)
return { 1, limit - used - 1 }
