-- Never adds anything: TYPE gives a table, which no string equals.
-- KEYS[1] set
-- ARGV[1] member
local kind = redis.call('TYPE', KEYS[1])
if kind == 'set' then
  return redis.call('SADD', KEYS[1], ARGV[1])
end
return 0
