-- Removes the even numbers from a list. Gives how many it removed.
-- KEYS[1] list
local removed = 0
for _ = 1, redis.call('LLEN', KEYS[1]) do
  -- Each element goes to the back once. LREM would search the whole list for each.
  local number = tonumber(redis.call('LMOVE', KEYS[1], KEYS[1], 'LEFT', 'RIGHT'))
  if number and number % 2 == 0 then
    redis.call('RPOP', KEYS[1])
    removed = removed + 1
  end
end
return removed
