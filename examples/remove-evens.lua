-- Removes the even numbers from a list. Gives how many it removed.
-- KEYS[1] list
local removed = 0
for _, element in ipairs(redis.call('LRANGE', KEYS[1], 0, -1)) do
  local number = tonumber(element)
  if number and number % 2 == 0 then
    removed = removed + redis.call('LREM', KEYS[1], 0, element)
  end
end
return removed
