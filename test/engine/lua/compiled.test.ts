import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { mapCode } from '../../../engine/lua/code-map';
import { compileChunk } from '../../../engine/lua/compiler/compile';
import { Flow } from '../../../engine/lua/jit/flow';
import { type Hooks, Lua } from '../../../engine/lua/runtime';
import { functionsOf } from '../../../engine/lua/vm/statements';
import { NO_LIMITS } from '../../../engine/watchdog';
import { connectEngine } from '../../support/engine';
import { lacks } from '../../support/programs';
import { lines, useSameReplies } from '../../support/script-comparison';
import { generateProgram } from './program-generator';

const seeds = fc.noBias(fc.noShrink(fc.nat()));

describe.skipIf(lacks('redis'))('hot code answers as Redis does', () => {
  const { sameScript } = useSameReplies();

  // Enough turns for V8 to optimize the JavaScript too, which then works out constants ahead of time.
  test.each(
    lines(`0 / 0
    -(0 / 0)
    zero / zero, zero % zero, 5 % zero, -(zero / zero)
    1 / zero - 1 / zero, 1e999 - 1e999, 1e999 * zero
    1 / -zero, 1 / (zero * -1), 1 / (-zero % 3), -i % 7, i % -7, i % 0.5
    math.floor(-(zero / zero)), math.abs(zero / zero), math.max(zero / zero, 1), (zero / zero) ^ 2`),
  )('on the signs of %s', (values) =>
    sameScript(
      `local a, b, c, d, e, f for i = 1, 3e5 do local zero = 0 a, b, c, d, e, f = ${values} end return show(a, b, c, d, e, f)`,
    ),
  );

  // The first overflow of a fresh server comes at a fixed depth, so that one goes first.
  test.each(
    lines(`local n = 0 local function f() n = n + 1 f() end pcall(f) return n
    local function f(n) if n == 0 then return 0 end return 1 + f(n - 1) end return {f(16000), show(pcall(f, 21000))}
    local n = 0 local function f() n = n + 1 return 1 + select(2, pcall(f)) end pcall(f) return n
    local t, n = {}, 0 setmetatable(t, {__index = function(_, k) n = n + 1 return t[k + 1] + 1 end}) for i = 1, 9 do pcall(function() return t[1] end) end return n
    local a, b function a(n) if n == 0 then return 'a' end return b(n - 1) end function b(n) return a(n) end return a(1e5)
    local function f(n) if n == 0 then error('x', 1002) end return f(n - 1) end return show(pcall(function() f(1000) end))
    local function f(n, ...) if n == 0 then return select('#', ...) end return (f(n - 1, n, ...)) end return f(2000)
    local function f(...) return select('#', ...) end local t, n = {}, 0 for i = 1, 7000, 7 do n = n + f(unpack(t, 1, i)) end return n
    local fs = {} for i = 1, 9000 do local j = i for k = 1, 2 do fs[i] = function() j = j + k return j end end end return {fs[1](), fs[1](), fs[8999]()}
    local n = 0 for i = 1, 9000 do while true do if true then n = n + 1 else n = 0 end break end end return n
    local t = {} for i = 1, 9000 do t[i] = i end t[9000] = {} local n = 0 for i = 1, 9000 do n = n + t[i] end
    local weak, kept = setmetatable({}, {__mode = 'v'}), 0 for i = 1, 9000 do local mine = {} weak[1], weak[2] = mine, {} if i % 1000 == 0 then collectgarbage() kept = kept + (weak[1] and 1 or 0) + (weak[2] and 100 or 0) end end return kept
    local g = coroutine.wrap(function() local n = 0 for i = 1, 9000 do n = n + i if i % 3000 == 0 then coroutine.yield(n) end end return coroutine.yield(0) end) return {g(), g(), g(), g(), g(5)}
    local function walk(d) if d == 0 then return coroutine.yield(1) end return walk(d - 1) + walk(d - 1) end local g, n = coroutine.wrap(walk), 0 g(12) for i = 1, 4095 do n = n + g(i) end return {n, g(0), show(pcall(g))}
    local function f(n) if n == 0 then return coroutine.yield('low') end return 1 + f(n - 1) end local g = coroutine.wrap(f) return {g(16000), g(7)}
    local function cold(i) return coroutine.yield(i) + 1 end local function hot(i) if i % 500 == 0 then return 2 * cold(i) end return i end local g, n = coroutine.wrap(function() local s = 0 for i = 1, 9000 do s = s + hot(i) end return s end), 0 for i = 1, 19 do n = n + g(i) end return n
    local function f(n) if n == 0 then error('low', 3) end return 1 + f(n - 1) end return {show(pcall(f, 9000)), show(xpcall(function() f(9000) end, string.upper)), show(coroutine.resume(coroutine.create(f), 9000))}
    local function f(n) if n == 0 then return coroutine.yield() end return 1 + f(n - 1) end return show(coroutine.wrap(function() return pcall(f, 9000) end)())
    local function f(n) if n == 0 then return 0 elseif n % 100 == 0 then return select(2, pcall(f, n - 1)) + 1 elseif n % 150 == 1 then return coroutine.wrap(f)(n - 1) + 1 end return f(n - 1) + 1 end return f(9000)
    local function f(n) if n == 0 then return 0 end for v in function(_, done) return not done and f(n - 1) or nil end do return v + 1 end end local s = 0 for i = 1, 9 do s = s + f(150) end return {s, show(pcall(f, 250))}
    local weak = setmetatable({}, {__mode = 'v'}) local g = coroutine.wrap(function() for i = 1, 9000 do local mine = {} weak[1] = mine coroutine.yield() end end) for i = 1, 8000 do g() end collectgarbage() return type(weak[1])`),
  )('to %s', (source) => sameScript(source));
});

test('the jumps of whole programs fit loops and blocks', () => {
  let [all, structured] = [0, 0];
  for (const seed of fc.sample(seeds, 60)) {
    for (const { code } of functionsOf(compileChunk(generateProgram(seed, 1), '@user_script', []))) {
      all++;
      if (new Flow(code, 0).isStructured) structured++;
    }
  }
  expect(structured).toBe(all);
});

test('compiled code counts its instructions as the interpreter does', () => {
  const countsOf = (source: string, hooks: Hooks) => {
    const { engine, send } = connectEngine();
    const counts = new Float64Array(mapCode(source).counterCount);
    engine.observer = { started: () => engine.scripting.running?.lua.setHooks({ ...hooks, counts }) };
    expect(send('EVAL', source, '1', 'counter')).toMatch(/^\*3/);
    return counts;
  };
  fc.assert(
    fc.property(seeds, (seed) => {
      const source = generateProgram(seed, 5);
      expect(countsOf(source, {})).toEqual(countsOf(source, { statement() {} }));
    }),
    { numRuns: 15 },
  );
});

test.skipIf(process.env.REDIS_LUA_TIER)('a short loop is compiled once it has run often', () => {
  const lua = new Lua(NO_LIMITS);
  const script = lua.compile('local sum = 0 for i = 1, 500 do sum = sum + i end', '@user_script');
  for (let turn = 0; turn < 100; turn++) lua.run(script, []);
  expect(script.p.compiled).toBeTypeOf('function');
});

test.skipIf(process.env.REDIS_LUA_TIER)('a small run compiles nothing, and a hot function is compiled', () => {
  const lua = new Lua(NO_LIMITS);
  const script = lua.compile('local function f(x) return x end for i = 1, ... do f(i) end', '@user_script');
  for (let turn = 0; turn < 50; turn++) lua.run(script, [20]);
  expect([script.p.hot, script.p.p[0].hot]).toEqual([undefined, undefined]);
  lua.run(script, [9000]);
  expect(script.p.p[0].compiled).toBeTypeOf('function');
  expect(script.p.hot?.loopEntries.size).toBe(1);
});
