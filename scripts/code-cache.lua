--[[
  The build lints this script, so that the linter's code cache covers what longer scripts do. It renews or hands out
  seats, and has a few mistakes on purpose.

  Input:
    KEYS[1] the seats, by when they are free again
    KEYS[2] the settings
    KEYS[3] the waiting list
    KEYS[4] the events
    ARGV[1] the key prefix
    ARGV[2] the holder
    ARGV[3] the lease in milliseconds
    ARGV[4] packed options
]]
local call = redis.call
local prefix, holder = ARGV[1], ARGV[2]
local leaseMs = tonumber(ARGV[3]) or 30000
local options = cmsgpack.unpack(ARGV[4])
local time = call('TIME')
local nowMs = time[1] * 1000 + math.floor(time[2] / 1000)

local function pages(count, size)
  local page = 0
  return function()
    local first = page * size + 1
    page = page + 1
    if first <= count then return first, math.min(first + size - 1, count) end
  end
end

local function toMap(list)
  local map = {}
  for i = 1, #list, 2 do map[list[i]] = list[i + 1] end
  return map
end

local function publish(event, ...)
  local most = call('HGET', KEYS[2], 'maxEvents') or 1000
  call('XADD', KEYS[4], 'MAXLEN', '~', most, '*', 'event', event, ...)
end

local function release(seat)
  local key = prefix .. 'seat:' .. seat
  if call('EXISTS', key) ~= 1 then return false, 'gone' end
  local fields = call('HMGET', key, 'holder', 'details')
  if fields[2] and type(fields[2]) == 'string' then
    local ok, details = pcall(cjson.decode, fields[2])
    if ok and details['parent'] ~= nil then call('SREM', details.parent .. ':seats', seat) end
  elseif not fields[1] then
    return nil
  end
  call('DEL', key, key .. ':log')
  publish('released', 'seat', seat)
  return true
end

local expired = call('ZRANGEBYSCORE', KEYS[1], '-inf', '(' .. nowMs, 'LIMIT', 0, 100)
for _, seat in ipairs(expired) do
  if not release(seat) then break end
end
for first, last in pages(#expired, 50) do call('ZREM', KEYS[1], unpack(expired, first, last)) end

local settings = toMap(call('HGETALL', KEYS[2]))
local limit = tonumber(settings.limit)
if limit == nil or limit <= 0 then return redis.error_reply('ERR no limit is set') end
while call('ZCARD', KEYS[1]) >= limit and options.evicts do
  local oldest = call('ZPOPMIN', KEYS[1])
  if #oldest == 0 then break end
  release(oldest[1])
end
if call('ZCARD', KEYS[1]) >= limit then
  call(options.urgent and 'LPUSH' or 'RPUSH', KEYS[3], holder)
  call('LTRIM', KEYS[3], 0, -(limit * 2 + 1))
  local soonest = call('ZRANGE', KEYS[1], 0, 0, 'WITHSCORES')
  return { 0, tonumber(soonest[2]) - nowMs, call('LLEN', KEYS[3]) / limit }
end

local seat = string.format('%s-%d', holder, call('HINCRBY', KEYS[2], 'counter', 1))
local key = prefix .. 'seat:' .. seat
if call('SET', key .. ':lock', holder, 'PX', leaseMs, 'NX') then
  local fields = { 'holder', holder, 'details', cjson.encode({ since = nowMs, parent = options.parent }) }
  for name, value in pairs(options.labels or {}) do
    table.insert(fields, name:lower())
    fields[#fields + 1] = tostring(value)
  end
  call('HSET', key, unpack(fields))
  call('PEXPIRE', key, leaseMs)
  call('ZADD', KEYS[1], nowMs + leaseMs + bit.band(#seat, 0xff), seat)
end

local cursor, stale = '0', {}
repeat
  local page = call('SSCAN', prefix .. 'holders', cursor, 'COUNT', 100)
  cursor = page[1]
  for i = #page[2], 1, -1 do
    local name = string.match(page[2][i], '^(.*):%d+$')
    if name and call('PTTL', prefix .. name) < 0 then stale[#stale + 1] = string.sub(name, 1, 32) end
  end
until cursor == '0'
local function weight(item, scale)
  if scale then
    return math.abs(item.weight * -1) / scale
  else
    return (tonumber(item.weight)) - 0.5
  end
end
local queue = options.urgent and { KEYS[3] } or { KEYS[1] }
local record = call('HMGET', key, 'holder', 'details', 'renewals', 'limit')
if record[1] and record[3] > record[4] then
  table.sort(stale)
  options.seen = stale
  call('HINCRBY', key, 'weight', weight(options, limit))
  call('ZADD', queue[1], 1.5, holder)
  call('LPOS', queue[1], holder, 'COUNT', 0)
end
for _, name in ipairs(call('SMEMBERS', prefix .. 'holders')) do
  call('EXPIRE', prefix .. name, math.floor(leaseMs / 1000))
  for _, item in ipairs(call('LRANGE', prefix .. name, 0, -1)) do call('XRANGE', KEYS[4], item, '+') end
  call('SET', prefix .. name, holder)
end
local waited = call('GET', prefix .. 'waited') + 1
if call('SISMEMBER', prefix .. 'holders', holder) then publish('renewed', 'stale', table.concat(stale, ',')) end
return { 1, seat, call('TYPE', key)['ok'] == 'hash' and 1 or 0 }
