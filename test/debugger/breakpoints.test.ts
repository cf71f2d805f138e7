import { symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { adapterIn, launch, stopAt } from './sessions';

const LOOP = ['local sum = 0', 'for i = 1, 6 do', '  sum = sum + i', 'end', 'return sum'];

async function valuesAtStops(breakpoint) {
  const dap = await launch(LOOP);
  await dap.breakAt('a.lua', { line: 3, ...breakpoint });
  const seen = [];
  for (let at = await dap.run(); at !== 'terminated'; at = await dap.go('continue')) seen.push(await dap.evaluate('i'));
  return seen.join(' ');
}

describe('line breakpoints', () => {
  test('one on a line with no code moves to the next with code, and says so', async () => {
    const dap = await launch(['-- note', '', 'local a = 1', 'return a', '-- the end']);
    const [moved, plain, lost] = await dap.breakAt('a.lua', 1, 4, 5);
    expect(moved).toMatchObject({ verified: true, line: 3, message: 'Moved to line 3: line 1 has no code.' });
    expect(plain).toEqual({ id: expect.any(Number), verified: true, line: 4 });
    expect(lost).toMatchObject({ verified: false, message: 'There is no code on or after this line.' });
    expect(await dap.run()).toBe('breakpoint a.lua:3');
    expect(dap.events.at(-1).body).toMatchObject({ threadId: 1, hitBreakpointIds: [moved.id] });
  });

  test.each([
    [{ condition: 'i % 2 == 0' }, '2 4 6'],
    [{ hitCondition: '3' }, '3'],
    [{ hitCondition: '>= 5' }, '5 6'],
    [{ hitCondition: '>5' }, '6'],
    [{ hitCondition: '< 3' }, '1 2'],
    [{ hitCondition: '% 3' }, '3 6'],
    [{ condition: 'i > 2', hitCondition: '== 2' }, '4'],
  ])('%j stops where i is %s', async (breakpoint, expected) => expect(await valuesAtStops(breakpoint)).toBe(expected));

  test('a hit count that makes no sense is refused', async () => {
    const dap = await launch(LOOP);
    const [breakpoint] = await dap.breakAt('a.lua', { line: 3, hitCondition: 'often' });
    expect(breakpoint).toMatchObject({ verified: false, message: expect.stringContaining('hit count') });
    expect(await dap.run()).toBe('terminated');
  });

  test('a condition that fails stops, and says why', async () => {
    const dap = await launch(LOOP);
    await dap.breakAt('a.lua', { line: 5, condition: 'sum.x' });
    expect(await dap.run()).toBe('breakpoint a.lua:5');
    expect(dap.console[0]).toMatch(/^a.lua:5 The condition sum.x failed: attempt to index/);
  });

  test('a logpoint prints and goes on', async () => {
    const dap = await launch(LOOP, { keys: ['k'] });
    await dap.breakAt('a.lua', { line: 3, condition: 'i > 4', logMessage: '{KEYS[1]}: {i}, { {sum} } {nope}' });
    expect(await dap.run()).toBe('terminated');
    const failure = "<Script attempted to access nonexistent global variable 'nope'>";
    expect(dap.console).toEqual([`a.lua:3 k: 5, {10} ${failure}`, `a.lua:3 k: 6, {15} ${failure}`, '(integer) 21']);
  });

  test('they can be set while the script runs, and removed while it is paused', async () => {
    const dap = await launch(['local n = 0', 'while n >= 0 do', '  n = n + 1', 'end', "return 'out'"]);
    await dap.ask('configurationDone');
    await dap.breakAt('a.lua', 3);
    expect(await dap.rest()).toBe('breakpoint a.lua:3');
    await dap.breakAt('a.lua', 5);
    await dap.evaluate('n = -5');
    expect(await dap.go('continue')).toBe('breakpoint a.lua:5');
  });

  test('a hit count survives the setting of another breakpoint', async () => {
    const dap = await launch(LOOP);
    await dap.breakAt('a.lua', { line: 3, hitCondition: '%2' }, { line: 3, condition: 'i == 3' });
    await dap.run();
    await dap.go('continue');
    await dap.breakAt('a.lua', { line: 3, hitCondition: '%2' });
    await dap.go('continue');
    expect(await dap.evaluate('i')).toBe('4');
  });

  test('a call that spans lines is one hit', async () => {
    const dap = await stopAt(1, ["local a = redis.call('SET',", "  'k',", "  'v')", 'return a']);
    expect(await dap.go('continue')).toBe('terminated');
  });

  test.each([
    ['a coroutine', 'coroutine.wrap(f)(7)'],
    ["table.sort's callback", 'table.sort({ 7, 7 }, f)'],
    ["gsub's callback", "string.gsub('7', '%d', f)"],
    ['a metamethod', 'local _ = setmetatable({}, { __index = function(_, k) f(k) end })[7]'],
  ])('one stops in %s', async (_, call) => {
    const dap = await stopAt(2, ['local function f(x)', '  return nil', 'end', call]);
    expect(await dap.evaluate('tonumber(x)')).toBe('7');
    const frames = await dap.frames();
    expect([frames[0].name, frames.at(-1).name, frames.at(-1).line]).toEqual(['f', 'main chunk', 4]);
  });

  test('they work in includes and a prelude, with CRLF and a BOM', async () => {
    const dap = await launch(
      '\ufeff--- @include "lib/twice"\r\nlocal a = twice(BASE)\r\nreturn a\r\n',
      {},
      {
        'lib/twice.lua': '-- Doubles.\r\nlocal function twice(n)\r\n  return n * 2\r\nend\r\n',
        'base.lua': '\nlocal BASE = 21\n',
        '.redis-lua.json': '{ "prelude": ["base.lua"] }',
        'other.lua': 'return KEYS[1]',
      },
    );
    await dap.breakAt('lib/twice.lua', 3);
    await dap.breakAt('base.lua', 1);
    expect(await dap.breakAt('other.lua', 1)).toMatchObject([{ verified: false }]);
    expect(await dap.run()).toBe('breakpoint base.lua:2');
    expect(await dap.go('continue')).toBe('breakpoint twice.lua:3');
    expect((await dap.frames()).map(({ source, line }) => [path.relative(dap.folder, source.path), line])).toEqual([
      [path.join('lib', 'twice.lua'), 3],
      ['a.lua', 2],
    ]);
  });

  test("they work in another language's strings, and leave its own lines alone", async () => {
    const source = 'import x from "x";\nconst a = `return KEYS[1]`;\nconst b = `\n  local n = #ARGV\n  return n\n`;\n';
    const dap = await adapterIn({ 'app.ts': source });
    expect(await dap.refusal('launch', { program: 'app.ts' })).toMatch(/Choose one of:\n.*app.ts#a\n.*app.ts#b$/);
    await dap.rest();
    await dap.ask('launch', { program: 'app.ts', line: 4, args: ['x'] });
    expect(await dap.breakAt('app.ts', 1, 5)).toMatchObject([{ verified: false }, { verified: true, line: 5 }]);
    expect(await dap.run()).toBe('breakpoint app.ts:5');
    expect(await dap.values('Locals')).toEqual({ n: '1' });
  });

  test('a file is the same under a link to its folder', async () => {
    const dap = await launch(LOOP);
    symlinkSync(dap.folder, path.join(dap.folder, 'link'), 'junction');
    await dap.breakAt('link/a.lua', 5);
    expect(await dap.run()).toBe('breakpoint a.lua:5');
  });
});

describe('statements', () => {
  const JAVA = [
    'class Lock {',
    '  static final String TAKE = "local n = #KEYS; "',
    '    + "local t = nil; redis.call(\'PING\'); "',
    '    + "return t[n];";',
    '}',
  ].join('\n');

  test('a script that is one Lua line stops, steps and fails on the lines of its host file', async () => {
    const dap = await adapterIn({ 'Lock.java': JAVA });
    await dap.ask('launch', { program: 'Lock.java#TAKE' });
    await dap.ask('setExceptionBreakpoints', { filters: ['uncaught'] });
    expect(await dap.breakAt('Lock.java', 3)).toMatchObject([{ verified: true, line: 3 }]);
    expect([await dap.run(), await dap.values('Locals')]).toEqual(['breakpoint Lock.java:3', { n: '0' }]);
    expect([await dap.go('next'), (await dap.frames())[0].column]).toEqual(['step Lock.java:3', 23]);
    expect([await dap.go('next'), await dap.go('stepBack')]).toEqual(['step Lock.java:4', 'step Lock.java:3']);
    expect([await dap.go('continue'), await dap.go('continue')]).toEqual(['exception Lock.java:4', 'terminated']);
    expect(dap.console).toEqual([
      'Lock.java:3 PING -> PONG',
      expect.stringMatching(/^Lock.java:4 \(error\) ERR user_script:1: .* on @user_script:1\.$/),
    ]);
  });

  test('a breakpoint with a column stops at that statement alone', async () => {
    const dap = await launch("local s = 'é😀' for i = 1, 3 do if i == 2 then s = i end end return s");
    const source = { path: path.join(dap.folder, 'a.lua') };
    const { breakpoints } = await dap.ask('breakpointLocations', { source, line: 1 });
    expect(breakpoints.map(({ column }) => column)).toEqual([1, 17, 33, 48, 62]);
    expect(await dap.breakAt('a.lua', { line: 1, column: 50 })).toMatchObject([{ verified: true, column: 48 }]);
    expect([await dap.run(), await dap.evaluate('i')]).toEqual(['breakpoint a.lua:1', '2']);
    expect([(await dap.frames())[0].column, await dap.go('continue')]).toEqual([48, 'terminated']);
  });

  test('a breakpoint in the middle of a statement moves to its start, but not out of a function in it', async () => {
    const dap = await launch(["redis.call('SET',", "  'k', 1)", 'pcall(function()', '  -- note', '  return 1', 'end)']);
    expect(await dap.breakAt('a.lua', 2, 4)).toMatchObject([
      { line: 1, message: 'Moved to line 1: the statement starts there.' },
      { line: 5 },
    ]);
  });
});

test('after an edit, stops and breakpoints follow their lines, and a line that changed opens as it was', async () => {
  const lines = ['local a = 1', 'local b = 2', 'local c = 3', 'local d = 4', 'return a'];
  const dap = await stopAt(1, lines);
  writeFileSync(path.join(dap.folder, 'a.lua'), ['-- new', 'local z', ...lines.with(2, 'local c = 30')].join('\r\n'));
  expect(await dap.go('next')).toBe('step a.lua:4');
  expect(await dap.go('next')).toBe('step a.lua:3');
  const [{ source }] = await dap.frames();
  expect([source.path, (await dap.ask('source', source)).content]).toEqual([undefined, lines.join('\n')]);
  expect(await dap.breakAt('a.lua', 2, 7)).toMatchObject([
    { verified: false, message: expect.stringContaining('edited') },
    { verified: true, line: 7 },
  ]);
  expect([await dap.go('continue'), await dap.evaluate('d')]).toEqual(['breakpoint a.lua:7', '4']);
  await dap.ask('restart');
  expect(await dap.rest()).toBe('breakpoint a.lua:2');
});

describe('other breakpoints', () => {
  const WRITES = [
    "redis.call('GET', 'a')",
    "redis.call('set', 'b c', 1)",
    "redis.call('SET', 'a', 2)",
    "redis.call('XGROUP', 'CREATE', 's', 'g', '0')",
  ];
  const config = { keys: ['a'], setup: ['SET a 1', 'XADD s 1-1 f v'] };

  test("one on a command's name stops before the command runs", async () => {
    const dap = await launch(WRITES, config);
    const names = ['Set', 'xgroup create', 'NOPE'].map((name) => ({ name }));
    const { breakpoints } = await dap.ask('setFunctionBreakpoints', { breakpoints: names });
    expect(breakpoints.map(({ verified }) => verified)).toEqual([true, true, false]);
    expect(await dap.run()).toBe('function breakpoint a.lua:2');
    expect(await dap.go('continue')).toBe('function breakpoint a.lua:3');
    expect(await dap.evaluate('GET a')).toBe('"1"');
    expect(await dap.go('continue')).toBe('function breakpoint a.lua:4');
  });

  test('one on a key stops after each write to it, and not at a read or at an edit', async () => {
    const dap = await stopAt(1, WRITES, config);
    const info = async (parent, name) =>
      dap.ask('dataBreakpointInfo', { variablesReference: parent && (await parent).variablesReference, name });
    const infos = [await info(dap.scope('Keyspace'), 's'), await info(undefined, 'b c')];
    infos.push(await info(dap.variable('Inputs', 'KEYS'), '[1]'));
    expect((await info(dap.scope('Inputs'), 'ARGV')).dataId).toBe(null);
    await dap.ask('setDataBreakpoints', { breakpoints: infos.map(({ dataId }) => ({ dataId })) });
    await dap.evaluate('SET a 5');
    expect(await dap.go('continue')).toBe('data breakpoint a.lua:2');
    expect(await dap.go('continue')).toBe('data breakpoint a.lua:3');
    expect(await dap.evaluate('GET a')).toBe('"2"');
    expect(await dap.go('continue')).toBe('data breakpoint a.lua:4');
  });

  test('redis.breakpoint() stops, unless the run is without debugging', async () => {
    const source = ['local a = 1', 'redis.breakpoint()', 'return a'];
    expect(await (await launch(source)).run()).toBe('breakpoint a.lua:2');
    expect(await (await launch(source, { noDebug: true, stopOnEntry: true })).rest()).toBe('terminated');
  });
});

describe('errors', () => {
  const FAILS = [
    "pcall(function() local why = 'soft' error(why) end)",
    "local reply = redis.pcall('INCR', 'text')",
    'local function hard(key)',
    "  return 1 + redis.call('INCR', key)",
    'end',
    "hard('text')",
  ];
  async function stopping(filters) {
    const dap = await launch(FAILS, { setup: ['SET text x'] });
    await dap.ask('setExceptionBreakpoints', { filters });
    return dap;
  }

  test('an uncaught one stops at its line with its locals alive, and then ends the script', async () => {
    const dap = await stopping(['uncaught']);
    expect(await dap.run()).toBe('exception a.lua:4');
    expect(await dap.values('Locals')).toEqual({ key: '"text"' });
    expect(await dap.ask('exceptionInfo', { threadId: 1 })).toMatchObject({
      description: 'ERR value is not an integer or out of range',
      breakMode: 'unhandled',
    });
    expect(await dap.go('continue')).toBe('terminated');
    expect(dap.console.at(-1)).toMatch(/^a.lua:4 \(error\) ERR value is not an integer .* on @user_script:4\.$/);
    expect(dap.events.at(-2).body).toEqual({ exitCode: 1 });
  });

  test('caught ones stop under pcall and redis.pcall', async () => {
    const dap = await stopping(['caught']);
    expect(await dap.run()).toBe('exception a.lua:1');
    expect(await dap.values('Locals')).toEqual({ why: '"soft"' });
    expect(await dap.go('continue')).toBe('exception a.lua:2');
    expect(await dap.go('continue')).toBe('terminated');
  });
});

test('a condition that assigns is an error, and not a breakpoint that never stops', async () => {
  const dap = await launch('local n = 1\nreturn n');
  await dap.breakAt('a.lua', { line: 2, condition: 'n = 1' });
  expect([await dap.run(), dap.console]).toEqual([
    'breakpoint a.lua:2',
    [expect.stringMatching(/n = 1 failed.*near '='/)],
  ]);
  expect(await dap.set(['Locals'], 'n', 'n = 2').catch(({ message }) => message)).toMatch(/near '='/);
  expect(await dap.values('Locals')).toEqual({ n: '1' });
});

test.each([
  ['for i = 1, 3 do sum = sum + i end', 'breakpoint a.lua:2', '1', 0],
  ['for _, i in ipairs({ 5, 2 }) do sum = sum + i end', 'breakpoint a.lua:2', '5', 0],
  ['local i = 2 sum = i', 'breakpoint a.lua:2', '0', 1],
])(
  'a condition waits for the variable of a loop on its line, and for no other: %s',
  async (line, rest, sum, complaints) => {
    const dap = await launch(['local sum = 0', line, 'return sum']);
    await dap.breakAt('a.lua', { line: 2, condition: 'i == 2 -- the second' });
    expect([await dap.run(), await dap.evaluate('sum'), dap.console.length]).toEqual([rest, sum, complaints]);
  },
);

test("a breakpoint's relative path starts at cwd, as the program's does", async () => {
  const dap = await launch('return 0', { cwd: 'my lua' }, { 'my lua/a.lua': 'local n = 1\nreturn n' });
  await dap.ask('setBreakpoints', { source: { path: 'a.lua' }, breakpoints: [{ line: 2 }] });
  expect(await dap.run()).toBe('breakpoint a.lua:2');
});
