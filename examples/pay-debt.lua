-- Moves credit from a balance to a debt, only if the balance suffices. Gives both new values.
-- KEYS[1] balance
-- KEYS[2] debt
-- ARGV[1] amount
local amount = tonumber(ARGV[1])
if not amount or amount <= 0 then
  return redis.error_reply('ERR the amount must be a positive number')
end
local balance = tonumber(redis.call('GET', KEYS[1]) or '0')
if balance < amount then
  return redis.error_reply('INSUFFICIENT the balance is ' .. balance)
end
return { redis.call('DECRBY', KEYS[1], amount), redis.call('DECRBY', KEYS[2], amount) }
