-- Gives a player's place and the players around it. The lowest time is first.
-- KEYS[1] leaderboard
-- ARGV[1] player
-- ARGV[2] reach
local rank = redis.call('ZRANK', KEYS[1], ARGV[1])
if not rank then
  return false
end
local reach = tonumber(ARGV[2])
local first = math.max(rank - reach, 0)
local neighbours = redis.call('ZRANGE', KEYS[1], first, rank + reach, 'WITHSCORES')
return { rank + 1, neighbours }
