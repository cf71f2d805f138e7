// Small scripts that each do much of one kind of work, for `calibrate.ts`. Each takes Redis about a millisecond.
import type { TimedJob } from '../test/support/redis-time';

const repeat = (times: number, body: string, before = ''): string => `${before} for i = 1, ${times} do ${body} end`;
const fill = (size: number, command: string): string => repeat(size, `redis.call(${command})`);

const lua = (times: number, body: string, before = ''): TimedJob => ({ script: repeat(times, body, before) });
const calls = (times: number, command: string, setup = ''): TimedJob => ({ setup, script: fill(times, command) });

const LIST = 'local t = {} for i = 1, 200 do t[i] = i * 7919 % 211 end';
const WORDS = "local t = {} for i = 1, 200 do t[i] = 'word' .. i * 7919 % 211 end";
const TEXT = "local s = string.rep('some words, 123 and more ', 40)";
const RECORD = "local t = {id = 7, name = 'a name', tags = {'x', 'y', 'z'}, on = true, inner = {a = 'b', c = 'd'}}";

const LUA_JOBS: TimedJob[] = [
  { script: 'return 1', calls: 50 },
  { script: "error('refused')", calls: 50, fails: true },
  { script: 'return #ARGV', args: Array.from({ length: 500 }, (_, at) => `argument:${at}`) },
  { script: 'local t = {} for i = 1, 5000 do t[i] = i end return t' },
  { script: "local t = {} for i = 1, 5000 do t[i] = 'item' end return t" },
  lua(50000, 'x = x + i * 2 - 1', 'local x = 0'),
  lua(30000, 'if i % 3 == 0 then x = x + 1 else x = x / 2 end', 'local x = 0'),
  lua(20000, 'x = t.a + t.b + t[1]', 'local x, t = 0, {5, a = 1, b = 2}'),
  lua(20000, 'x = t[k] x = #t', "local x, k, t = 0, 'b', {5, a = 1, b = 2}"),
  lua(20000, 't.a = i t[1] = i', 'local t = {5, a = 1}'),
  lua(10000, 'local t = {}'),
  lua(20000, 'x = #t', 'local x, t = 0, {} for i = 1, 3000 do t[i] = i end'),
  lua(20000, 'x = i % 7 + i % 13', 'local x'),
  lua(20000, 'x = t.a', 'local x, t = 0, setmetatable({}, {__index = setmetatable({}, {__index = {a = 1}})})'),
  lua(1000, 'coroutine.create(f)', 'local function f() end'),
  lua(2, "x = string.rep('abcd', 2e4 + i)", 'local x'),
  lua(5000, 'local t = {a = i, b = 2, c = 3}'),
  lua(5000, 'local t = {i, 2, 3}'),
  lua(10000, 'local f = function() return i end'),
  lua(20000, 'f(i)', 'local function f(x) return x end'),
  lua(100, 'for _, v in ipairs(t) do end', LIST),
  lua(100, 'for _, v in pairs(t) do end', LIST),
  lua(20000, 'x = i ^ 1.5', 'local x'),
  lua(10000, "x = a .. ':' .. b", "local x, a, b = 0, 'left', 'right'"),
  lua(5000, "x = 'key:' .. i", 'local x'),
  lua(3000, "x = 'key:' .. i / 7", 'local x'),
  lua(500, "s = s .. 'some more'", "local s = ''"),
  lua(300, 'x = s:sub(i)', `${TEXT} s = s .. s local x`),
  lua(5000, 'x = s:sub(i % 900, i % 900 + 8)', `${TEXT} local x`),
  lua(200, 'x = s:upper()', `${TEXT} local x`),
  lua(200, "x = string.rep('ab', 500 + i)", 'local x'),
  lua(10000, "x = tonumber('1700000123')", 'local x'),
  lua(20000, 'x = a < b', "local x, a, b = 0, 'user:1234', 'user:1235'"),
  lua(30000, 't[i] = i', 'local t = {}'),
  lua(10000, 't[i * 31] = i', 'local t = {}'),
  lua(4000, "t['key' .. i] = i", 'local t = {}'),
  lua(1500, 'local t = {} t.a = 1 t.b = 2 t.c = 3'),
  lua(1500, 'local t = {} t[1] = 1 t[2] = 2 t[3] = 3'),
  lua(20000, 'x = math.floor(i)', 'local x'),
  lua(20000, 'x = type(i)', 'local x'),
  lua(10000, 'table.insert(t, i)', 'local t = {}'),
  lua(500, 'f(unpack(t))', `${LIST} local function f() end`),
  lua(10000, 'pcall(f)', 'local function f() end'),
  lua(2000, "pcall(error, 'x')"),
  lua(5000, 'g()', 'local g = coroutine.wrap(function() while true do coroutine.yield() end end)'),
  lua(10, 'table.sort({unpack(t)})', LIST),
  lua(10, 'table.sort({unpack(t)})', WORDS),
  lua(5, 'table.sort({unpack(t)}, function(a, b) return a > b end)', LIST),
  lua(300, 'table.insert(t, 1, table.remove(t, 1))', LIST),
  lua(100, "table.concat(t, ',')", WORDS),
  lua(100, "s:find('%d%d%d%d')", TEXT),
  lua(30, "for w in s:gmatch('%a+') do end", TEXT),
  lua(30, "s:gsub('%s', '_')", TEXT),
  lua(100, "s:match('^(.-)!')", TEXT),
  lua(2000, "s:find('zebra', 1, true)", `${TEXT} s = s:rep(20)`),
  lua(500, "s:find('words!', 1, true)", TEXT),
  lua(3000, "string.format('%s:%d:%s', 'a', i, 'b')"),
  lua(2000, "string.format('%.2f', i / 7)"),
  lua(2000, "redis.sha1hex('short')"),
  lua(50, 'redis.sha1hex(s)', `${TEXT} s = s:rep(10)`),
  lua(1000, 'cjson.encode(t)', RECORD),
  lua(50, 'cjson.encode(t)', WORDS),
  lua(20, 'cjson.encode(t)', LIST),
  lua(500, 'cjson.decode(s)', `${RECORD} local s = cjson.encode(t)`),
  lua(50, 'cjson.decode(s)', `${LIST} local s = cjson.encode(t)`),
  lua(20, 'cjson.decode(s)', `${TEXT} s = cjson.encode({text = s:rep(20)})`),
  lua(50, 'cjson.decode(s)', `${WORDS} local s = cjson.encode(t)`),
  lua(20, 'cjson.encode(t)', `${TEXT} local t = {text = s:rep(20)}`),
  lua(1, 'f(unpack(t))', `${LIST} local function f(...) for n = 1, 2000 do select('#', ...) end end`),
  lua(1000, 't[next(t)] = nil', 'local t = {} for i = 1, 1000 do t[i * 31] = i end'),
  lua(1000, 'cmsgpack.pack(t)', RECORD),
  lua(500, 'cmsgpack.unpack(s)', `${RECORD} local s = cmsgpack.pack(t)`),
  lua(20, 'collectgarbage()', 'local t = {} for i = 1, 3000 do t[i] = {} end'),
  lua(50, 'loadstring(s)', "local s = string.rep('do local a, b = 1, {x = 2} if a then b.x = a + 1 end end ', 10)"),
];

const STRINGS = fill(5000, "'SET', 'key:' .. i, 'value' .. i");
const BIG = "redis.call('SET', 'big', string.rep('x', 1e5)) redis.call('SET', 'other', string.rep('y', 1e5))";
const hash = (size: number): string => fill(size, "'HSET', 'h', 'field' .. i, 'value' .. i");
const list = (size: number): string => fill(size, "'RPUSH', 'l', 'item' .. i * 7919 % 10007");
const set = (size: number, key = 's', from = 0): string => fill(size, `'SADD', '${key}', 'member' .. i + ${from}`);
const sorted = (size: number, key = 'z', from = 0): string =>
  fill(size, `'ZADD', '${key}', i * 7919 % 10007 + 0.5, 'member' .. i + ${from}`);
const SETS = set(3000) + set(3000, 't', 2000);
const SORTED_SETS = sorted(2000) + sorted(2000, 'y', 1500);
const STREAM = fill(3000, "'XADD', 'x', i .. '-1', 'name', 'value', 'count', i");
const GROUP = `${STREAM} redis.call('XGROUP', 'CREATE', 'x', 'g', 0)`;
const PLACES = fill(3000, "'GEOADD', 'g', i % 55 / 50, i % 57 / 50, 'place' .. i");
const COUNTERS = repeat(6000, "redis.call('PFADD', 'p', i) redis.call('PFADD', 'q', -i)");
const many = (command: string, words: string): string =>
  `local t = {} for i = 1, 500 do ${words} end for i = 1, 4 do redis.call(${command}, unpack(t)) end`;

const COMMAND_JOBS: TimedJob[] = [
  { script: "return redis.call('GET', 'a')", calls: 50 },
  { script: "redis.call('SET', 'a', 1) redis.call('INCR', 'a') return redis.call('PTTL', 'a')", calls: 50 },
  {
    script:
      "redis.call('ZADD', 'z', 1, 'a') redis.call('HSET', 'h', 'a', 1) redis.call('LPUSH', 'l', 1) return redis.call('DEL', 'z', 'h', 'l')",
    calls: 50,
  },
  calls(2000, "'PING'"),
  calls(500, "'INCRBYFLOAT', 'n', 1.5"),
  calls(1, "'ZSCAN', 'z', 0, 'COUNT', 1000", sorted(2000)),
  calls(1, "'SPOP', 's', 1000", set(5000)),
  calls(1, "'SRANDMEMBER', 's', 1000", set(5000)),
  calls(10, "'INFO'"),
  calls(5, "'SETRANGE', 'new:' .. i, 1e6, 'x'"),
  calls(1000, "'GET', 'key:' .. i", STRINGS),
  calls(1000, "'EXISTS', 'key:7'", STRINGS),
  calls(1000, "'SET', 'new:' .. i, 'value'", STRINGS),
  calls(1000, "'INCR', 'counter'"),
  calls(1000, "'PEXPIRE', 'key:' .. i, 100000", STRINGS),
  calls(1000, "'DEL', 'key:' .. i", STRINGS),
  { setup: STRINGS, script: many("'MGET'", "t[i] = 'key:' .. i") },
  { script: many("'RPUSH', 'l'", "t[i] = 'item'") },
  { setup: set(200), script: many("'SADD', 's'", "t[i] = 'new' .. i") },
  { setup: hash(2000), script: many("'HMGET', 'h'", "t[i] = 'field' .. i") },
  calls(10, "'GET', 'big'", BIG),
  { script: `local s = string.rep('x', 5e4) ${fill(100, "'SET', 'big', s")}` },
  ...[10, 400, 5000].flatMap((size) => [
    calls(500, `'HGET', 'h', 'field' .. i * 7 % ${size}`, hash(size)),
    calls(500, `'HSET', 'h', 'field' .. i * 7 % ${size}, i`, hash(size)),
    calls(Math.ceil(2000 / size), "'HGETALL', 'h'", hash(size)),
  ]),
  ...[10, 100, 5000].flatMap((size) => [
    calls(500, `'SISMEMBER', 's', 'member' .. i * 7 % ${size}`, set(size)),
    calls(500, `'ZSCORE', 'z', 'member' .. i * 7 % ${size}`, sorted(size)),
    calls(300, `'ZADD', 'z', i * 31 + 0.5, 'member' .. i * 7 % ${size}`, sorted(size)),
    calls(300, `'ZRANK', 'z', 'member' .. i * 7 % ${size}`, sorted(size)),
  ]),
  calls(1, "'SMEMBERS', 's'", set(5000)),
  calls(1, "'ZRANGE', 'z', 0, -1", sorted(5000)),
  calls(1, "'ZRANGE', 'z', 0, -1, 'WITHSCORES'", sorted(3000)),
  calls(500, "'ZRANGEBYSCORE', 'z', i, '+inf', 'LIMIT', 0, 1", sorted(5000)),
  calls(1, "'ZREMRANGEBYSCORE', 'z', 0, 9000", sorted(5000)),
  calls(1, "'ZPOPMIN', 'z', 2000", sorted(5000)),
  calls(1, "'LRANGE', 'l', 0, -1", list(5000)),
  calls(1000, "'RPUSH', 'l', 'item'"),
  calls(1000, "'LPOP', 'l'", list(5000)),
  calls(10, "'LREM', 'l', 0, 'missing'", list(5000)),
  calls(10, "'LPOS', 'l', 'missing'", list(5000)),
  calls(1, "'DEL', 'l'", list(20000)),
  calls(1, "'DEL', 'h'", hash(5000)),
  calls(1, "'DEL', 's'", set(5000)),
  calls(1, "'DEL', 'z'", sorted(5000)),
  calls(3, "'KEYS', 'none*'", STRINGS),
  calls(3, "'SCAN', 0, 'MATCH', 'none*', 'COUNT', 2000", STRINGS),
  calls(3, "'SINTERCARD', 2, 's', 't'", SETS),
  calls(3, "'SINTER', 's', 't'", SETS),
  calls(1, "'SUNIONSTORE', 'u', 's', 't'", SETS),
  calls(1, "'SDIFF', 's', 't'", SETS),
  calls(1, "'ZUNIONSTORE', 'u', 2, 'z', 'y'", SORTED_SETS),
  calls(1, "'ZINTERSTORE', 'u', 2, 'z', 'y'", SORTED_SETS),
  calls(1, "'SORT', 'l', 'ALPHA'", list(3000)),
  calls(1, "'COPY', 'h', 'copy'", hash(5000)),
  calls(50, "'BITCOUNT', 'big'", BIG),
  calls(20, "'BITOP', 'XOR', 'u', 'big', 'other'", BIG),
  calls(20, "'PFCOUNT', 'p', 'q'", COUNTERS),
  calls(1, "'LCS', 'a', 'b'", "redis.call('MSET', 'a', string.rep('abc', 150), 'b', string.rep('cb', 200))"),
  calls(500, "'XADD', 'x', '*', 'name', 'value'"),
  calls(1, "'XRANGE', 'x', '-', '+', 'COUNT', 1000", STREAM),
  calls(300, "'XRANGE', 'x', i, '+', 'COUNT', 1", STREAM),
  calls(1, "'XREADGROUP', 'GROUP', 'g', 'c', 'COUNT', 1000, 'STREAMS', 'x', '>'", GROUP),
  calls(300, "'XREADGROUP', 'GROUP', 'g', 'c', 'COUNT', 1, 'STREAMS', 'x', '>'", GROUP),
  calls(3, "'KEYS', '*none*'", STRINGS),
  calls(1000, "'PFADD', 'p', i"),
  calls(1000, "'PFADD', 'p', -i", COUNTERS),
  calls(10, "'AROP', 'a', 0, 10000, 'MAX'", fill(10000, "'ARSET', 'a', i, i")),
  calls(3, "'AROP', 'a', 0, 10000, 'SUM'", fill(10000, "'ARSET', 'a', i, i")),
  calls(1, "'DEL', 'a'", fill(20000, "'ARSET', 'a', i, 'some item ' .. i")),
  calls(300, "'LINDEX', 'l', i * 13", list(5000)),
  { script: `local s = string.rep('x', 1e4) ${fill(200, "'RPUSH', 'l', s")}` },
  // Larger than the processor's caches.
  calls(1, "'HKEYS', 'h'", hash(60000)),
  calls(1, "'SINTERCARD', 2, 's', 't'", set(40000) + set(40000, 't', 20000)),
  calls(1, "'DEL', 'z'", sorted(40000)),
  calls(1, "'SSCAN', 's', 0, 'MATCH', 'none*', 'COUNT', 20000", set(50000)),
  calls(3, "'GEOSEARCH', 'g', 'FROMLONLAT', 0.5, 0.5, 'BYRADIUS', 25, 'km'", PLACES),
];

export const CALIBRATION_JOBS = [...LUA_JOBS, ...COMMAND_JOBS];
