import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Lua, type NativeFunction } from '../../../engine/lua/runtime';
import { Abort } from '../../../engine/watchdog';

const MEMORY = 8 * 2 ** 20;

/** Its watchdog counts polls, where a real one watches the clock. */
function limitedLua(maxPolls = 20) {
  let polls = 0;
  const lua = new Lua({
    poll() {
      if (++polls > maxPolls) throw new Abort('ERR time');
    },
    reserve(bytes) {
      if (bytes > MEMORY) throw new Abort('ERR memory');
    },
  });
  const run = (source: string, ...args: (string | NativeFunction)[]) => {
    polls = 0;
    return lua.run(lua.compile(source, '@user_script'), args);
  };
  return { lua, run };
}

const stopped = (text: string, line: number) => ({
  kind: 'aborted',
  abort: { text },
  place: { source: '@user_script', line },
});

const HEALTH_CHECK = `local function deep(n) if n == 0 then return 0 end return 1 + select(2, pcall(deep, n - 1)) end
  return deep(190), coroutine.running(), coroutine.wrap(function() coroutine.yield('ok') end)()`;

describe('the watchdog', () => {
  test.each([
    'while true do end',
    'repeat until false',
    'local x = 1 while x do if x then x = 2 else x = 3 end end',
    'for i = 1, math.huge do end',
    'for i = 2, 1, 0 do end',
    'for _ in type, 1 do end',
    'local function f() return f() end f()',
    'while true do pcall(function() while true do end end) end',
    'xpcall(function() while true do end end, function() return 1 end)',
    'xpcall(error, function() while true do end end)',
    'coroutine.resume(coroutine.create(function() pcall(coroutine.wrap(function() while true do end end)) end))',
    'pcall(loadstring("\\n\\n\\nwhile true do end"))',
    'load(function() return " " end)',
    'table.sort({1, 2}, function() while true do end end)',
    'table.insert({}, -2^31, 1)',
    'string.find(("a"):rep(40), ("a*"):rep(20) .. "b")',
    'string.match(("a"):rep(40), ("a?"):rep(40) .. ("a"):rep(40) .. "b")',
    'string.gsub(("a"):rep(1e5), ".-b", "")',
    'string.find(("("):rep(1e5), "%b()")',
    'string.find(("a"):rep(1e5), ("a"):rep(1e4) .. "b" .. ("a"):rep(1e4), 1, true)',
    'local s, t = ("x"):rep(1e5), ("x"):rep(1e5) for i = 1, 100 do s = s == t and s end',
    'local s = ("x\\233"):rep(1e5) for i = 1, 100 do s:upper() end',
  ])('stops %s, at its line, and the next script runs', (source) => {
    const { run } = limitedLua();
    expect(run(`local first\n${source}\nreturn 1`)).toMatchObject(stopped('ERR time', 2));
    expect(run(HEALTH_CHECK)).toEqual({ kind: 'returned', values: [190, undefined, 'ok'] });
  });

  test.each([
    'local s = "x" while true do s = s .. s end',
    'pcall(string.rep, "x", 2^31 - 1)',
    'local t = {} for i = 1, math.huge do t[i] = i end',
    'local t = {} for i = 1, math.huge do t[i + 0.5] = i end',
    'local s = ("x"):rep(1e4) s:gsub(".", s)',
    'local s, t = ("x"):rep(1e4), {} for i = 1, 1e4 do t[i] = "" end table.concat(t, s)',
    'local s = ("x"):rep(5e6) string.format("%s%s", s, s)',
  ])('is asked before the allocation in %s', (source) => {
    expect(limitedLua(Infinity).run(`\n${source}`)).toMatchObject(stopped('ERR memory', 2));
  });

  test('leaves a stopped coroutine dead, and the closures of a stopped script whole', () => {
    const { run } = limitedLua();
    run(
      'local kept = 5 function read() return kept end co = coroutine.create(function() while 1 do end end) coroutine.resume(co)',
    );
    expect(run('local a, b = 1, 2 return read(), coroutine.status(co)')).toMatchObject({ values: [5, 'dead'] });
  });

  test('any pattern on any text ends, in a result, a Lua error or the time limit', () => {
    const { run } = limitedLua();
    const bytes = fc.string({ unit: fc.constantFrom(...'aab%%()[]^$*+-?.1fz\0\xff'), maxLength: 40, size: 'max' });
    const search = `local s, p = ... pcall(string.find, s, p) pcall(string.gsub, s, p, p)
      pcall(function() for _ in s:gmatch(p) do end end)`;
    fc.assert(
      fc.property(bytes, bytes, (text, pattern) => {
        expect(run(search, text, pattern).kind).toMatch(/returned|aborted/);
      }),
      { numRuns: 1000 },
    );
  });
});

describe('an error of JavaScript', () => {
  test.each([
    'pcall(fail)',
    'xpcall(fail, type)',
    'xpcall(error, fail)',
    'coroutine.resume(coroutine.create(function() fail() end))',
  ])('passes through %s', (source) => {
    const { run } = limitedLua();
    const fail = () => {
      throw new TypeError('a bug');
    };
    expect(() => run(`local fail = ... ${source}`, fail)).toThrow('a bug');
    expect(run(HEALTH_CHECK)).toMatchObject({ values: [190, undefined, 'ok'] });
  });
});

test('an overflow of the JavaScript stack ends the script at its line, and cannot be caught', () => {
  const endless = (): number => endless() + 1;
  expect(limitedLua().run('\npcall(...)', endless)).toMatchObject(stopped(expect.stringContaining('call stack'), 2));
});

test('the watchdog can stop the compiling of a long source', () => {
  expect(() => limitedLua().lua.compile('x = 1 '.repeat(1e5), '@user_script')).toThrow(Abort);
});

test('a string too long for V8 ends the script with a message', () => {
  const lua = new Lua({ poll() {}, reserve() {} });
  const outcome = lua.run(lua.compile('pcall(string.rep, "ab", 2^30)', '@user_script'), []);
  expect(outcome).toMatchObject({ abort: { text: expect.stringContaining('cannot hold a string of more than') } });
});
