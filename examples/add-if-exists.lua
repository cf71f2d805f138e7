-- Adds a member to a set, but never creates the set.
-- KEYS[1] set
-- ARGV[1] member
local kind = redis.call('TYPE', KEYS[1])
if kind.ok == 'set' then
  return redis.call('SADD', KEYS[1], ARGV[1])
end
return 0
