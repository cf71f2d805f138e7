import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { launch, stopAt } from './sessions';

const NESTED = [
  'local function add(key, n)',
  "  local total = redis.call('INCRBY', key, n)",
  '  return total',
  'end',
  "local a = add('k', 1)",
  "local b = add('k', 10)",
  "redis.log(redis.LOG_NOTICE, 'done')",
  'return { a, b }',
];

async function walk(dap, ...movements) {
  const rests = [];
  for (const movement of movements) rests.push(`${movement} ${(await dap.go(movement)).replace('step a.lua:', '')}`);
  return rests.join(', ');
}

describe('forward', () => {
  test('in, over and out', async () => {
    const dap = await stopAt(5, NESTED);
    expect(await walk(dap, 'stepIn', 'next', 'stepOut', 'next', 'next', 'next')).toBe(
      'stepIn 2, next 3, stepOut 6, next 7, next 8, next terminated',
    );
  });

  test('over a recursive call, a tail call and a coroutine', async () => {
    const dap = await stopAt(6, [
      'local function down(n)',
      '  if n == 0 then return coroutine.wrap(function() coroutine.yield(0) end)() end',
      '  local below = down(n - 1)',
      '  return below + 1',
      'end',
      'local result = down(2)',
      'return result',
    ]);
    expect(await walk(dap, 'stepIn', 'next', 'next')).toBe('stepIn 2, next 3, next 4');
    expect(await dap.values('Locals')).toEqual({ n: '2', below: '1' });
  });

  test('a breakpoint inside a call that is stepped over still stops', async () => {
    const dap = await stopAt(5, NESTED);
    await dap.breakAt('a.lua', 3);
    expect(await dap.go('next')).toBe('breakpoint a.lua:3');
  });

  test('keys do not expire while the script is paused', async () => {
    const dap = await stopAt(1, "return redis.call('PTTL', 'lock')", { setup: ['SET lock 1 PX 20'] });
    await sleep(60);
    await dap.go('continue');
    expect(dap.console.at(-1)).toBe('(integer) 20');
  });

  test('the time limit does not apply', async () => {
    const dap = await stopAt(1, ['local n = 0', 'for i = 1, 1e5 do n = n + 1 end', 'return n']);
    await sleep(5100);
    await dap.go('continue');
    expect(dap.console).toEqual(['(integer) 100000']);
  });

  test('a restart reads the file again, and starts from fresh keys', async () => {
    const dap = await stopAt(6, NESTED);
    writeFileSync(path.join(dap.folder, 'a.lua'), NESTED.join('\n').replace("'k', 1)", "'k', 7)"));
    await dap.ask('restart');
    expect(await dap.rest()).toBe('breakpoint a.lua:6');
    expect(await dap.values('Keyspace')).toEqual({ k: '"7"' });
  });

  test('terminate ends a script that is paused, with no reply', async () => {
    const dap = await stopAt(5, NESTED);
    await dap.ask('terminate');
    expect(await dap.rest()).toBe('terminated');
    expect(dap.console).toEqual([]);
  });
});

describe('back', () => {
  test('a step back shows the locals and keys as they were, and repeats no output', async () => {
    const dap = await stopAt(8, NESTED);
    expect(await walk(dap, 'stepBack', 'stepBack')).toBe('stepBack 7, stepBack 6');
    expect(await dap.values('Keyspace')).toEqual({ k: '"1"' });
    expect(await dap.values('Locals')).toEqual({ add: 'function add', a: '1' });
    expect(await walk(dap, 'stepIn', 'stepBack', 'stepBack', 'stepBack', 'stepBack')).toBe(
      'stepIn 2, stepBack 6, stepBack 5, stepBack 1, stepBack 1',
    );
    expect(await dap.values('Keyspace')).toEqual({});
    expect(await walk(dap, 'continue', 'continue')).toBe('continue breakpoint a.lua:8, continue terminated');
    expect(dap.console).toEqual([
      'a.lua:2 INCRBY k 1 -> (integer) 1',
      'a.lua:2 INCRBY k 10 -> (integer) 11',
      'a.lua:7 log notice: done',
      'created k (string)\n  + "11"',
      '1) (integer) 1\n2) (integer) 11',
    ]);
  });

  test('reverse continue goes to each earlier hit, and then to the start', async () => {
    const dap = await stopAt(5, ['local n = 0', 'for i = 1, 6 do', "  n = redis.call('INCR', 'k')", 'end', 'return n']);
    await dap.breakAt('a.lua', { line: 3, hitCondition: '%2', condition: 'i > 1' });
    expect([await dap.go('reverseContinue'), await dap.evaluate('i')]).toEqual(['breakpoint a.lua:3', '5']);
    expect([await dap.go('reverseContinue'), await dap.evaluate('GET k')]).toEqual(['breakpoint a.lua:3', '"2"']);
    expect([await dap.go('continue'), await dap.evaluate('i')]).toEqual(['breakpoint a.lua:3', '5']);
    await dap.breakAt('a.lua');
    expect(await dap.go('reverseContinue')).toBe('entry a.lua:1');
  });

  test('from an error, back to the write that caused it', async () => {
    const dap = await launch(["redis.call('SET', 'k', 'x')", 'local a = 1', "return redis.call('INCR', 'k')"]);
    await dap.ask('setExceptionBreakpoints', { filters: ['uncaught'] });
    expect(await dap.run()).toBe('exception a.lua:3');
    expect(await dap.go('stepBack')).toBe('step a.lua:3');
    await dap.ask('setDataBreakpoints', { breakpoints: [{ dataId: 'k' }] });
    expect(await dap.go('reverseContinue')).toBe('data breakpoint a.lua:1');
  });

  test('a replay sees the same clocks, random numbers, addresses and order of keys', async () => {
    const source = [
      "local seen = { redis.call('KEYS', '*'), redis.call('TIME'), os.clock(), math.random(1e9), tostring({}) }",
      "seen[6] = { redis.call('SPOP', 's'), redis.call('RANDOMKEY'), redis.call('INFO', 'commandstats') }",
      "redis.call('DEL', 'a', 'c')",
      'return 1',
    ];
    const dap = await stopAt(4, source, { setup: ['MSET a 1 b 2 c 3 d 4', 'SADD s q w e r t y u i o p'] });
    const first = await dap.evaluate('seen', 'clipboard');
    await dap.go('reverseContinue');
    for (const noise of ['tostring(KEYS)', 'math.random()', 'os.clock()', 'SRANDMEMBER s']) await dap.evaluate(noise);
    await dap.go('continue');
    expect(await dap.evaluate('seen', 'clipboard')).toBe(first);
  });

  test('a logpoint that is added after going back prints, and only once', async () => {
    const dap = await stopAt(4, ['local n = 1', 'n = n + 1', 'n = n + 1', 'return n']);
    await dap.go('reverseContinue');
    await dap.breakAt('a.lua', 4, { line: 3, logMessage: 'n is {n}' });
    await walk(dap, 'continue', 'reverseContinue', 'continue');
    expect(dap.console).toEqual(['a.lua:3 n is 2']);
  });

  test('going back from an error says that a change made there is undone', async () => {
    const dap = await launch(['local n', 'return n + 1']);
    await dap.ask('setExceptionBreakpoints', { filters: ['uncaught'] });
    await dap.run();
    await dap.set(['Locals'], 'n', '1');
    await dap.go('stepBack');
    expect(dap.console).toEqual([expect.stringMatching(/undid the change .* set it again/)]);
    await dap.set(['Locals'], 'n', '1');
    expect([await dap.go('continue'), dap.console.at(-1)]).toEqual(['terminated', '(integer) 2']);
  });

  test('edits are made again in a replay', async () => {
    const dap = await stopAt(2, ['local n, t = 1, { list = { 1 } }', 'n = n + 1', 'n = n * 2', 'return n']);
    await dap.set(['Locals'], 'n', '10');
    await dap.set(['Locals', 't', 'list'], '[1]', "'edited'");
    await dap.evaluate('t.more = n');
    await dap.evaluate('RPUSH log x');
    await walk(dap, 'next', 'next', 'stepBack');
    const edited = { n: '11', t: '{more = 10, list = {"edited"}}' };
    expect([await dap.values('Locals'), await dap.values('Keyspace')]).toEqual([edited, { log: 'list ["x"]' }]);
    await walk(dap, 'stepBack', 'stepBack');
    expect(await dap.values('Keyspace')).toEqual({});
    await dap.evaluate('#KEYS');
    await walk(dap, 'next', 'next');
    expect(await dap.values('Locals')).toEqual(edited);
  });

  test('an edit in the past drops the later ones, and what follows is printed anew', async () => {
    const dap = await stopAt(3, ['local n = 1', "redis.call('SET', 'k', n)", 'return n']);
    await dap.evaluate('n = 100');
    await dap.go('stepBack');
    await dap.evaluate('n = 2');
    await walk(dap, 'continue', 'continue');
    expect(dap.console.toSpliced(2, 1)).toEqual(['a.lua:2 SET k 1 -> OK', 'a.lua:2 SET k 2 -> OK', '(integer) 2']);
  });
});

describe('Functions', () => {
  const LIBRARY = [
    '#!lua name=counters',
    'local calls = { n = 0 }',
    "redis.register_function('bump', function(keys, args)",
    '  calls.n = calls.n + 1',
    "  return { calls.n, redis.call('INCRBY', keys[1], args[1]) }",
    'end)',
  ];

  test("one is launched by name, and a replay puts the library's variables back", async () => {
    const dap = await launch(LIBRARY, { function: 'bump', keys: ['k'], args: [5], stopOnEntry: true });
    expect(await dap.run()).toBe('entry a.lua:4');
    expect((await dap.frames()).map(({ name }) => name)).toEqual(['bump']);
    expect(await dap.values('Inputs')).toEqual({ KEYS: '{"k"}', ARGV: '{"5"}' });
    await walk(dap, 'next', 'stepBack');
    expect(await dap.values('Upvalues')).toEqual({ calls: '{n = 0}' });
    await dap.go('continue');
    expect(dap.console.at(-1)).toBe('1) (integer) 1\n2) (integer) 5');
  });
});
