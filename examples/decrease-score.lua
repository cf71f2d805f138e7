-- Lowers a member's score, but never adds the member. Gives the new score.
-- KEYS[1] scores
-- ARGV[1] member
-- ARGV[2] amount
if not redis.call('ZSCORE', KEYS[1], ARGV[1]) then
  return false
end
return redis.call('ZINCRBY', KEYS[1], -tonumber(ARGV[2]), ARGV[1])
