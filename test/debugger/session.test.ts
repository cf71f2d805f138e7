import { once } from 'node:events';
import { createServer } from 'node:net';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, onTestFinished, test } from 'vitest';
import { ask, commandCounts } from '../support/deployments';
import { lacks } from '../support/programs';
import { freePort, startRedis } from '../support/redis-server';
import { adapterIn, launch, stopAt } from './sessions';

const SOURCE = '-- note\nlocal a = 1\nreturn a';

describe('the protocol', () => {
  test('each event follows the response that causes it, and the process ends at the disconnect', async () => {
    const dap = await launch(SOURCE, { stopOnEntry: true });
    await dap.run();
    await dap.go('next');
    await dap.go('continue');
    await dap.ask('disconnect');
    expect(await dap.exited).toEqual([0, null]);
    expect(dap.log.join(' ')).toBe(
      'initialize initialized launch configurationDone stopped stackTrace next stopped stackTrace ' +
        'continue output exited terminated disconnect',
    );
  });

  test('breakpoints and the end of the configuration may come before the launch', async () => {
    const dap = await adapterIn({ 'a.lua': SOURCE, 'b.lua': 'return KEYS[1]' });
    expect(await dap.breakAt('a.lua', 1)).toMatchObject([{ verified: true, line: 2 }]);
    const [{ id }] = await dap.breakAt('b.lua', 1);
    await dap.ask('configurationDone');
    await dap.ask('launch', { program: 'a.lua' });
    expect(await dap.rest()).toBe('breakpoint a.lua:2');
    const changes = dap.events.filter(({ event }) => event === 'breakpoint').map(({ body }) => body);
    expect(changes).toMatchObject([{ reason: 'changed', breakpoint: { id, verified: false } }]);
  });

  test('a client may count from 0 and name files by URI', async () => {
    const client = { linesStartAt1: false, columnsStartAt1: false, pathFormat: 'uri' };
    const dap = await adapterIn({ 'é #1.lua': SOURCE }, client);
    const uri = pathToFileURL(path.join(dap.folder, 'é #1.lua')).href;
    await dap.ask('launch', { program: uri });
    const { breakpoints } = await dap.ask('setBreakpoints', { source: { path: uri }, lines: [0] });
    expect(breakpoints).toMatchObject([{ verified: true, line: 1 }]);
    await dap.run();
    expect(await dap.frames()).toMatchObject([{ source: { path: uri }, line: 1, column: 0 }]);
    expect(await dap.ask('threads')).toEqual({ threads: [{ id: 1, name: 'Redis script' }] });
  });

  test('a disconnect does not wait for a server that never answers', async () => {
    const server = createServer().listen(0, '127.0.0.1');
    onTestFinished(() => void server.close());
    await once(server, 'listening');
    const dap = await adapterIn({ 'a.lua': SOURCE });
    dap.ask('launch', { program: 'a.lua', url: `redis://127.0.0.1:${server.address().port}` }).catch(() => {});
    await dap.ask('disconnect');
    expect([await dap.exited, dap.log.includes('launch')]).toEqual([[0, null], false]);
  });

  test('a request that makes no sense is refused, and the session goes on', async () => {
    const dap = await stopAt(2, SOURCE);
    expect(await dap.refusal('toString')).toBe('the request toString is not supported');
    expect(await dap.refusal('scopes', { frameId: 9 })).toMatch(/no such stack frame/);
    expect(await dap.refusal('setBreakpoints')).toMatch(/no source/);
    expect(await dap.refusal('setVariable', { variablesReference: 0 })).toMatch(/gone/);
    expect(await dap.refusal('exceptionInfo')).toMatch(/not stopped at an error/);
    expect(await dap.go('next')).toBe('step a.lua:3');
  });
});

describe('the launch configuration', () => {
  const FILES = {
    'a.lua': "return { redis.call('GET', KEYS[1]), ARGV[1], redis.call('TIME')[1] }",
    'seed/a.setup': '\ufeff# keys\r\nSET k "from a file"\r\n',
    'bad.setup': 'PING\nLPUSH k',
    'broken.lua': '--- @include "part"\nreturn 1',
    'part.lua': '\n\nlocal = 1',
    'lib.lua': "#!lua name=lib\nredis.register_function('f', function() return 1 end)",
    'holes.js': ['const s = `return redis.call("GET", KEYS[$', '{n}])`;'].join(''),
    'a.test.yaml': [
      'cases:',
      '  - { name: one, now: 5000, setup: [SET k v], keys: [k], args: [007], reply: [v, "007", "5"] }',
    ].join('\n'),
  };

  test.each([
    [
      { cwd: 'seed', program: '../a.lua', setup: 'a.setup', keys: ['k'], args: [1], now: '9000' },
      '"from a file" "1" "9"',
    ],
    [{ program: 'a.lua', case: 'one', keys: [] }, '"v" "007" "5"'],
    [{ program: 'a.lua', case: 'one', args: ['own'], now: 9000 }, '"v" "own" "9"'],
    [{ program: 'a.lua', case: 'one', keys: ['other'], setup: ['SET other w'] }, '"w" "007" "5"'],
    [{ program: 'a.test.yaml', case: 'one' }, '"v" "007" "5"'],
  ])('%j gives %s', async (config, reply) => {
    const dap = await adapterIn(FILES);
    await dap.ask('launch', config);
    await dap.run();
    expect(
      dap.console
        .at(-1)
        .replace(/\n?\d\) /g, ' ')
        .trim(),
    ).toBe(reply);
  });

  test('a case with steps stops in each call', async () => {
    const steps = ['- keys: [k]', '- command: INCRBY k 10', '- advance: 2000', '- keys: [k]'];
    const cases = `cases:\n  - name: twice\n    now: 1000\n    steps:\n      ${steps.join('\n      ')}\n`;
    const dap = await launch(
      "local n = redis.call('INCR', KEYS[1])\nreturn n",
      { case: 'twice' },
      { 'a.test.yaml': cases },
    );
    await dap.breakAt('a.lua', 2);
    await dap.run();
    expect(await dap.go('continue')).toBe('breakpoint a.lua:2');
    expect(await dap.evaluate("n, redis.call('TIME')[1]")).toBe('12, "3"');
  });

  test('a wrong one is refused with its cause', async () => {
    const dap = await adapterIn(FILES);
    const program = 'a.lua';
    for (const [config, cause] of [
      [{}, /needs "program"/],
      [{ program: 'none.lua' }, /cannot read .*none.lua: no such file/],
      [{ program, cwd: 'nowhere' }, /"cwd" is not a folder/],
      [{ program, arg: ['x'] }, /"arg" has no effect in a launch/],
      [{ program, port: 6390 }, /"port" has no effect/],
      [{ program, line: 1 }, /"line" has no effect/],
      [{ program, case: 'one', line: 1 }, /"line" has no effect in a launch that runs a case/],
      [{ program, keys: 'k' }, /"keys" .* must be a list of strings/],
      [{ program, args: [2 ** 60] }, /"args" holds a number that has lost digits/],
      [{ program, now: 'noon' }, /"now" .* must be a whole number/],
      [{ program, setup: ['PING', 'NOPE'] }, /^setup:2: the setup command failed: ERR unknown command 'NOPE'/],
      [{ program, setup: 'bad.setup' }, /bad.setup:2: the setup command failed: .*wrong number of arguments/],
      [{ program: 'broken.lua' }, /part.lua:3: ERR Error compiling script .*'<name>' expected/],
      [{ program: 'lib.lua' }, /"function" must name one of its functions: f$/],
      [{ program: 'lib.lua', function: 'g' }, /no function named g. It has: f$/],
      [{ program: 'holes.js' }, /holes.js:1: the program fills in n/],
      [{ program, case: 'two' }, /has no case "two". It has "one"/],
      [{ program, target: 'staging' }, /the target staging is not known here/],
      [{ program, url: `redis://:secret@127.0.0.1:${await freePort()}` }, /^(?!.*secret).*refused/],
    ]) {
      const message = await dap.refusal('launch', config);
      expect(message).toMatch(cause);
      expect(await dap.rest()).toBe('terminated');
      expect(dap.console.at(-1)).toContain(message);
    }
  });
});

describe.skipIf(lacks('redis'))('on live data', () => {
  test('keys are copied in, and neither setup, script nor console writes to the server', async () => {
    const redis = await startRedis();
    onTestFinished(() => redis.stop());
    await ask(redis, 'SELECT 2', 'SET stock 5 EX 100', 'HSET other f v', 'CONFIG RESETSTAT');
    const source = [
      "local left = redis.call('DECR', KEYS[1])",
      "local f = redis.call('HGET', 'other', 'f')",
      'return left',
    ];
    const dap = await stopAt(1, source, { url: `${redis.url}/2`, keys: ['stock'], setup: ['SET mine 1'] });
    expect(await dap.values('Keyspace')).toEqual({ stock: '"5"', mine: '"1"' });
    await dap.evaluate('INCRBY stock 10');
    for (const movement of ['next', 'next', 'stepBack', 'stepBack']) await dap.go(movement);
    expect(await dap.values('Keyspace')).toEqual({ stock: '"15"', mine: '"1"', other: 'hash {f: "v"}' });
    expect(await dap.evaluate('KEYS *')).toMatch(/^refused: a dry run copies only/);
    await dap.go('continue');
    expect([dap.console[0], dap.console.at(-1)]).toEqual([expect.stringMatching(/^Dry run on redis:/), '(integer) 14']);
    expect(Object.keys(await commandCounts(redis)).filter((name) => /^(set|incr|decr|eval|script)/.test(name))).toEqual(
      [],
    );
    expect(await ask(redis, 'SELECT 2', 'MGET stock mine')).toBe('*2\r\n$1\r\n5\r\n$-1\r\n');
  });
});

test('a disconnect is answered though the input ends with it', async () => {
  const dap = await launch('redis.breakpoint()');
  await dap.run();
  dap.ask('disconnect');
  await Promise.all([dap.close(), once(dap.adapter.stdout, 'end')]);
  expect(dap.log).toContain('disconnect');
});

test('a completion with no column is for the end of the text', async () => {
  const dap = await launch('redis.breakpoint()');
  await dap.run();
  const { targets } = await dap.ask('completions', { text: 'redis.pca' });
  expect(targets).toContainEqual(expect.objectContaining({ label: 'pcall', start: 7, length: 3 }));
});
