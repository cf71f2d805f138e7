import { describe, test } from 'vitest';
import { lacks } from '../../support/programs';
import { lines } from '../../support/script-comparison';
import { useOracle } from './oracle';

const list = (count: number, item: (n: number) => string, separator = ', ') =>
  Array.from({ length: count }, (_, n) => item(n + 1)).join(separator);

const CORNERS = {
  numbers: String.raw`
    local z = 0 return z / z, -(z / z), 1 % z, 5 % (1 / z), -5 % (1 / z), math.abs(z / z), math.floor(z / z), tostring(-z)
    local a, b = 0, -0 return a, b, -a
    local a = 0 local function f() return 1, 2, 0 end return -0
    local a, b = -0, 0 return a, b, 0 * -1
    local nan = 0 / 0 return nan ^ 0, 1 ^ nan, (-1) ^ (1 / 0), (-8) ^ 0.5, nan ^ 1, 2 ^ nan, 0 ^ -1, (-0) ^ -1, "2" ^ "3"
    local t = {0 / 0, -(0 / 0)} t[3] = t[1] return t, {unpack(t)}, math.max(t[1], 1), math.min(1, t[1])
    return math.log(-1), math.log10(-1), math.sqrt(-1), math.acos(2), math.sin(1 / 0), math.fmod(1, 0), math.log(0)
    return math.log(3), math.exp(1), 10 ^ -5, 10 ^ -278, 1.1 ^ 30, 0.5 ^ 9.351, math.log10(52), math.cosh(2.7), 7 ^ 0.3
    local r = {} for i = 1, 12 do local x = i / 13 r[i] = {math.sin(x * 7), math.cos(x * 7), math.tan(x), math.asin(x), math.acos(x), math.atan(x * 5), math.atan2(-x, -0.3), math.exp(x * 9), math.log(x), 3 ^ x} end return r
    return math.exp(-800), math.exp(800), math.exp(0), math.log(1), math.log10(1000), math.sin(-0), math.atan(1 / 0), 2 ^ 0.5, 4 ^ 0.5, 8 ^ (1 / 3), (-2) ^ -3
    return tonumber('0x1p-1074'), tonumber('0x1.8p-1074'), tonumber('0x1p1024'), tonumber('0x1.00000000000008000001p0')
    return tonumber('-1', 2), tonumber(('z'):rep(20), 36), tonumber(' 0x1F ', 16), tonumber('0x', 16), tonumber(12, 16)
    return tonumber('1e400'), tonumber('1\0x'), tonumber('nan(1)'), tonumber('1 2'), tonumber('0x-1'), 0xffffffffffffffffff
    return 0.5 .. '', 1234567890123.5 .. '', 12345678901234.5 .. '', 100000000000005 .. '', 99999999999999.5 .. ''
    return string.format('%.0f %.0f %.1f %.2f %.0e %g %g', 0.5, 2.5, 0.25, 1.005, 25, 999999.5, 1000005)
    math.randomseed(-5) return math.random(), math.random(2^31 - 1), math.random(-2^31, 2^31 - 1), math.random(3, 3)
    local r = {} for i = 1, 0, 0 do r[#r + 1] = i if #r > 2 then break end end for i = 0.1, 1, 0.3 do r[#r + 1] = i end return r
    for i = 1, 'x', {} do end`,
  errors: String.raw`
    local function a() error('x', 2) end local function b() return a() end return pcall(b)
    local function a() error('x', 3) end local function b() return a() end local function c() b() end c()
    return {pcall(error, 12)}, {pcall(error, 12, 0)}, {pcall(function() error(12) end)}, {pcall(error)}, {pcall(assert, nil, 5)}
    return {xpcall(error, error)}, {xpcall(error, nil)}, {xpcall(nil, tostring)}, {xpcall(error, function() return 1, 2 end)}
    local n = 0 return xpcall(error, function(e) n = n + 1 if n < 5 then error(n) end return e end)
    local n = 0 xpcall(error, function() n = n + 1 error('x') end) return n
    local n, e = 0 local function f() n = n + 1 local _, b = pcall(f) e = e or b end f() return n, e
    local n, e = 0 local function f() n = n + 1 local _, b = coroutine.resume(coroutine.create(f)) e = e or b end f() return n, e
    local n = 0 local t = setmetatable({}, {__index = function(t, k) n = n + 1 return t[k] end}) return pcall(function() return t.x end), n
    local function f() return ('a'):gsub('.', f) end return pcall(f)
    local function f() for _ in f do end end f()
    local function f() table.sort({1, 2}, f) end return pcall(f)
    local function f() return coroutine.wrap(f)() end return pcall(f)
    local n = 0 local function f() n = n + 1 f() end return coroutine.resume(coroutine.create(f)), n
    local function f() f() end return xpcall(f, function(e) return e .. '!' end)
    local function f() f() end return xpcall(f, f)
    local function f(n) if n == 0 then return 'done' end return f(n - 1) end return f(100000)
    local t = {} setmetatable(t, {__index = t, __newindex = t}) return {pcall(function() return t.x end)}, pcall(function() t.x = 1 end)
    return coroutine.create(function() end) < 'a'
    for k in next, {}, 'missing' do end
    for k in pairs(nil) do end
    for k in string.rep, {} do end
    local t = setmetatable({}, {__index = string.rep}) return t.x
    local t = {f = string.rep} t:f()
    local t = {['a\0b'] = 1} return t['a\0b'].x
    return _G[1], _G[{}]
    return {pcall(table.insert, string, 1)}, {pcall(setmetatable, string, {})}, {pcall(rawset, _G, 1, 1)}, {pcall(table.sort, _G)}
    getmetatable('').__index = nil
    setmetatable({}, {__newindex = string}).x = 1
    local s = 'a' s.x = 1
    return {loadstring('x(', '=' .. ('n'):rep(99))}, {loadstring('x(', '@' .. ('n'):rep(99))}, {loadstring('x(' .. (' '):rep(99))}
    return {pcall(loadstring('error("x")', '=' .. ('n'):rep(99)))}, {pcall(loadstring('error("x")', '@' .. ('n'):rep(99)))}
    return {pcall(loadstring('error("x")' .. (' '):rep(99)))}, {pcall(loadstring('error("x")\n'))}, pcall(loadstring('error("x")', ''))
    return {loadstring('.\0')}, loadstring('return 1\0, 2 .\0 3')()
    return loadstring(string.dump(function() end))
    local parts = {'return ', 1, '+1'} return load(function() return table.remove(parts, 1) end)(), load(function() return {} end)`,
  metatables: `
    local t = setmetatable({}, {__newindex = function() end}) t[nil] = 1
    local t = setmetatable({}, {__newindex = function() end}) for i = 1, 9 do t['k' .. i] = 1 end rawset(t, 'a', 1) rawset(t, 'b', 1) return t
    local t = setmetatable({}, {__metatable = false}) return getmetatable(t), pcall(setmetatable, t, {})
    local t = setmetatable({}, {__tostring = function() return 1, 2 end}) return tostring(t), pcall(string.format, '%s', t)
    local t = setmetatable({}, {__call = setmetatable({}, {__call = type})}) t()
    local t = setmetatable({}, {__add = false, __index = false}) return {pcall(function() return t + 1 end)}, t.x
    local t = setmetatable({}, {__concat = function(a, b) return type(a) .. type(b) end}) return 1 .. 2 .. t .. 3 .. 4
    local t = setmetatable({}, {__call = function(_, ...) return ... end}) local function f() return t(1, 2) end return f()
    local t = setmetatable({}, {__mode = 'v'}) t[1], t.a, t.b = {}, 's', t collectgarbage() return t[1], t.a, t.b == t
    local t, key = setmetatable({}, {__mode = 'k'}), {} t[{}], t[key] = 1, 2 collectgarbage() return t
    local before = collectgarbage('count') local s = ('x'):rep(1e6) return collectgarbage('count') - before > 900, type(gcinfo())
    return collectgarbage('setpause', 100), collectgarbage('setpause', 200), pcall(collectgarbage, 'x')
    return pairs({}) == next, string.gfind == string.gmatch, math.mod == math.fmod, cjson.null, pcall(ipairs({}), {}, 'x')`,
  functions: `
    local r = {} for i = 1, 2 do r[i] = function() end end return r[1] == r[2]
    local function f(a, ...) return arg end local function g(...) local _ = ... return arg end return f(), f(1, nil, 3), g(1)
    local function f(a, b, ...) return function() return a, b, arg end end local function g(...) return f(...) end return g(1, 2, 3)()
    local _ENV, goto = 1, 2 return _ENV, goto, type(type)
    local t = {} local function swap() t = {} return 1 end local old = t; (function() t[1] = swap() end)() return old, t
    local t, i = {}, 1 t[i], i, t[i + 1] = 'a', 2, 'b' return t, i
    local r, i = {}, 0 repeat local j = i r[#r + 1] = function() return j end i = i + 1 until j > 0 return r[1](), r[2]()
    local f pcall(function() local x = 1 f = function() return x end error() end) local a, b, c = 7, 8, 9 return f()
    local f = coroutine.wrap(function(...) return coroutine.yield(...) end) return {f(1, 2)}, {f(3, 4)}, pcall(f)
    local f = coroutine.wrap(function() for _ in coroutine.yield do end end) f()
    local co co = coroutine.create(function() return coroutine.wrap(function() return coroutine.status(co), coroutine.resume(co) end)() end) return coroutine.resume(co)
    return {pcall(coroutine.wrap(function() error({}) end))}, pcall(function() coroutine.wrap(function() error('x') end)() end)
    return select('#', unpack({}, 1, 7997)), pcall(unpack, {}, 1, 7998)
    return {pcall(unpack, {}, 0, 2^31 - 1)}, {pcall(unpack, {}, -2^31, 2^31 - 1)}, unpack({1}, 2^31 - 1, 2^31 - 1)
    return select('#', ('x'):rep(9000):byte(1, 7997)), pcall(string.byte, ('x'):rep(9000), 1, 7998)
    return #table.concat({('ab'):rep(5000):byte(1, 7000)}, ' '), ('x'):rep(-1), (''):rep(1e6), #('\\0\\255'):rep(3000)
    return ('a'):rep(3000):find(('a?'):rep(3000)), pcall(string.find, 'a', ('()'):rep(33))
    local s = ('a\\233"\\0'):rep(4e4) return redis.sha1hex(s:upper() .. ('%q'):format(s) .. s:gsub('.', '%0,')), s:find(s:sub(3, 900) .. 'x', 1, true), s:find(s:sub(3, 900), 9, true)
    local t = {} for i = 1, 8192 do t[i] = i end return redis.sha1hex(table.concat(t, ', ')), #table.concat(t, '-', 1, 4097)
    return loadstring('return [[\\r\\na\\n\\rb\\r\\r[[]], [==[]]\\n]==]')()
    local t = {1, 2} table.insert(t, -1, 'x') table.insert(t, 9, 'y') return t
    local t = {} for i = 0, 31 do t[2^i] = 1 end t[3] = 1 return #t
    local t = {[0] = 1, a = 2} t[-0] = 3 for k in pairs(t) do t[k] = nil end return t, next(t)`,
};

const LARGE_SOURCES = {
  '200 locals': `local ${list(200, (n) => `v${n}`)} return 1`,
  '201 locals': `local function f()\nlocal ${list(201, (n) => `v${n}`)} end`,
  '60 upvalues': `local ${list(60, (n) => `v${n}`)} return function() return type, ${list(60, (n) => `v${n}`)} end`,
  '61 upvalues': `local ${list(61, (n) => `v${n}`)} return function() return ${list(61, (n) => `v${n}`)} end`,
  '248 arguments': `return select(${list(248, String)})`,
  '249 arguments': `return select(${list(249, String)})`,
  '300 arguments': `return select(${list(300, String)})`,
  '300 targets': `local a ${list(300, () => 'a')} = 1`,
  '197 brackets': `return ${'('.repeat(197)}1${')'.repeat(197)}`,
  '198 brackets': `return ${'('.repeat(198)}1${')'.repeat(198)}`,
  '100,000 brackets': `return ${'{'.repeat(100_000)}`,
  '100,000 blocks': 'do '.repeat(100_000),
  '100,000 functions': 'return function() '.repeat(100_000),
  '300 concatenations': `return ${list(300, String, ' .. ')}`,
  '20,000 additions': `local x = 1 return ${list(20_000, () => 'x', ' + ')}`,
  '5,000 branches': `local x = 4999 if x == 0 then ${list(5000, (n) => `elseif x == ${n} then return ${n}`, ' ')} end`,
  '30,000 list items': `local t = {${list(30_000, String)}} return #t, t[25551], t[30000]`,
  'a field after 300 constants': `local t = {${list(300, (n) => `'s${n}'`)}} return t.late.x`,
  'a global after 300 constants': `local t = {${list(300, (n) => `'s${n}'`)}} return _VERSION()`,
  'a jump over 140,000 instructions': `local x while x do ${'x = {} '.repeat(140_000)} end`,
};

describe.skipIf(lacks('redis'))('corners of Lua, as in real Redis', () => {
  const { compare } = useOracle();

  describe.each(Object.entries(CORNERS))('%s', (_topic, sources) => {
    test.each(lines(sources))('%s', (source) => compare(source));
  });

  test.each(Object.entries(LARGE_SOURCES))('a source with %s', (_name, source) => compare(source));

  test.each(['string', 'table', 'math', 'coroutine', 'os'])('%s has the same members, in order', (name) =>
    compare(`local names = {} for name in pairs(${name}) do names[#names + 1] = name end return names`),
  );

  test('the globals have the same names', () =>
    compare('local names = {} for name in pairs(_G) do names[#names + 1] = name end table.sort(names) return names'));
});
