import { describe, expect, test } from 'vitest';
import { adapterIn, launch, stopAt } from './sessions';

describe('variables', () => {
  test('the scopes of each frame, with shadowed names hidden', async () => {
    const dap = await stopAt(
      5,
      [
        "local x, up = 'outer', 1",
        'local function f(x, ...)',
        '  local y = up',
        "  local x = 'inner'",
        '  return x, ...',
        'end',
        'f(1, 2, 3)',
      ],
      { keys: ['k'], args: ['é', 1.5] },
    );
    const { scopes } = await dap.ask('scopes', { frameId: 1 });
    expect(scopes.map(({ name }) => name)).toEqual(['Locals', 'Upvalues', 'Inputs', 'Keyspace']);
    expect(await dap.values('Locals')).toEqual({ y: '1', x: '"inner"', '...': '{2, 3}' });
    expect(await dap.values('Upvalues')).toEqual({ up: '1' });
    expect(await dap.values('Inputs', 'ARGV')).toEqual({ '[1]': '"é"', '[2]': '"1.5"' });
    const [, outer] = await dap.frames();
    expect(await dap.evaluate('x', 'hover', outer.id)).toBe('"outer"');
    expect(await dap.ask('stackTrace', { threadId: 1, startFrame: 1, levels: 5 })).toEqual({
      stackFrames: [outer],
      totalFrames: 2,
    });
  });

  test('values are shown plainly, with remarks in their type', async () => {
    const dap = await stopAt(4, [
      "local missing, binary, null = redis.call('GET', 'none'), '\\255\\0\\n', cjson.null",
      'local ms, big, third, inf = 1700000000123456, 2^63, 1 / 3, 1 / 0',
      "local loop = setmetatable({ ['a b'] = 1 }, { __index = function() error('no') end }) loop.self = loop",
      'return 1',
    ]);
    expect(await dap.values('Locals')).toEqual({
      missing: 'false',
      binary: '"\\xff\\x00\\n"',
      null: 'cjson.null',
      ms: '1700000000123456',
      big: '9223372036854775808',
      third: '0.3333333333333333',
      inf: 'inf',
      loop: expect.stringContaining('self = <cycle>'),
    });
    expect((await dap.variable('Locals', 'missing')).type).toMatch(/^boolean .*missing key/);
    expect((await dap.variable('Locals', 'loop', 'self')).type).toBe('table (a cycle: this is loop)');
    expect((await dap.variable('Locals', 'loop', '["a b"]')).evaluateName).toBe('loop["a b"]');
    expect(await dap.values('Locals', 'loop', '(metatable)')).toEqual({ __index: 'function' });
  });

  test('the keyspace has types, TTLs and contents, and marks what the script changed', async () => {
    const setup = ['SET s hello EX 60', 'HSET h f 1', 'RPUSH l a b', 'ZADD z 1.5 m', 'SADD set x', 'XADD x 1-1 f v'];
    const source =
      "redis.call('HSET', 'h', 'g', 2) redis.call('DEL', 'set') redis.call('COPY', 's', 's', 'DB', 2)\nreturn";
    const dap = await stopAt(2, source, { setup });
    const keys = await dap.children(await dap.scope('Keyspace'));
    expect(keys.map(({ name, value, type }) => `${name} = ${value} | ${type}`)).toEqual([
      'h = hash {f: "1", g: "2"} | hash, 2 fields, no expiry, changed by this script',
      'set (deleted) = (nil) | deleted by this script',
      'l = list ["a", "b"] | list, 2 elements, no expiry',
      's = "hello" | string, 5 bytes, TTL 60 s',
      expect.stringMatching(/^x = stream \{1-1: .*f.*v.*\} \| stream, 1 entry/),
      'z = zset {m: 1.5} | zset, 1 member, no expiry',
      'database 2 =  | ',
    ]);
    expect(await dap.values('Keyspace', 'l')).toEqual({ '[0]': '"a"', '[1]': '"b"' });
    expect((await dap.variable('Keyspace', 'database 2', 's')).type).toMatch(/created by this script/);
  });

  test('large tables, strings, keys and keyspaces come in pages', async () => {
    const dap = await stopAt(3, [
      "local list, map, text = { name = 'x' }, {}, string.rep('ab', 1e5)",
      "for i = 1, 12000 do list[i], map['f' .. i] = i, i redis.call('SET', 'k' .. i, i) redis.call('RPUSH', 'l', i) end",
      'return',
    ]);
    const page = async (parent, start) =>
      (await dap.children(parent, { filter: 'indexed', start, count: 2 })).map(({ name, value }) => `${name} ${value}`);
    const list = await dap.variable('Locals', 'list');
    expect(list).toMatchObject({ indexedVariables: 12000, namedVariables: 1, value: expect.stringMatching(/…\}$/) });
    expect(await page(list, 11999)).toEqual(['[12000] 12000']);
    expect(await dap.children(list, { filter: 'named' })).toMatchObject([{ name: 'name' }]);
    const rest = (await dap.children(list)).at(-1);
    expect([rest.value, await page(rest, 0)]).toEqual(['2001 more', ['[10000] 10000', '[10001] 10001']]);
    expect((await dap.variable('Locals', 'map')).indexedVariables).toBe(12000);
    expect(await dap.variable('Locals', 'text')).toMatchObject({ indexedVariables: 200, value: /200,000 bytes/ });
    const keyspace = await dap.scope('Keyspace');
    expect(keyspace.namedVariables + keyspace.indexedVariables).toBe(12001);
    expect(await page(keyspace, keyspace.indexedVariables - 1)).toEqual(['k12000 "12000"']);
    const [, key] = await dap.children(keyspace, { filter: 'named' });
    expect(await page(key, 500)).toEqual(['[500] "501"', '[501] "502"']);
  });

  test('locals, upvalues, inputs and keys can be set', async () => {
    const source = [
      'local up = 1',
      'local function f(n)',
      "  return { n, up, ARGV[1], redis.call('GET', 's'), redis.call('TTL', 's'), redis.call('HGET', 'h', 'f') }",
      'end',
      'return cjson.encode(f(0))',
    ];
    const dap = await stopAt(3, source, { args: ['a'], setup: ['SET s 1 EX 9', 'HSET h f 1'] });
    expect(await dap.set(['Locals'], 'n', 'up + 41')).toBe('42');
    await dap.set(['Upvalues'], 'up', '{ true }');
    await dap.set(['Inputs', 'ARGV'], '[1]', '"b"');
    expect(await dap.set(['Keyspace'], 's', '"new"')).toBe('"new"');
    await dap.set(['Keyspace', 'h'], 'f', '2');
    await expect(dap.set(['Locals'], 'n', '1 +')).rejects.toThrow(/unexpected symbol/);
    await expect(dap.set(['Keyspace'], 'h', '1')).rejects.toThrow('h cannot be changed here');
    await expect(dap.set(['Keyspace'], 's', '{}')).rejects.toThrow('a key holds strings and numbers');
    await dap.go('continue');
    expect(JSON.parse(JSON.parse(dap.console.at(-1)))).toEqual([42, [true], 'b', 'new', 9, '2']);
  });

  test('a reference from an earlier stop is refused', async () => {
    const dap = await stopAt(1, 'local a = 1\nreturn a');
    const { variablesReference } = await dap.scope('Inputs');
    await dap.go('next');
    expect(await dap.refusal('variables', { variablesReference })).toMatch(/moved on/);
  });
});

describe('evaluation', () => {
  const SOURCE = [
    'local n, list, keys = 0, { 3, 1, 2 }, { first = 1 }',
    'local function bump() n = n + 1 return n end',
    "local co, words = coroutine.wrap(function() coroutine.yield(1) return 2 end), string.gmatch('a b', '%a')",
    "return { n, list, co(), words(), redis.call('GET', 'k') }",
  ];
  const UNTOUCHED = /^1\) \(integer\) 0\n2\) 1\) \(integer\) 3\n.*\n.*\n3\) \(integer\) 1\n4\) "a"\n5\) "v"$/;
  const config = { keys: ['k'], setup: ['SET k v'] };
  const MISCHIEF = [
    "redis.call('SET', 'k', 'x')",
    "pcall(redis.pcall, 'DEL', 'k')",
    "redis.call('PUBLISH', 'c', 'm')",
    '(function() while true do pcall(bump) end end)()',
    "string.find(string.rep('a', 40), string.rep('a*', 40) .. 'b')",
    'co()',
    'words()',
  ];

  test('the console takes Lua and bare commands', async () => {
    const dap = await stopAt(4, SOURCE, config);
    const transcript = {
      '#list + n': '3',
      'list[1], KEYS[1]': '3, "k"',
      keys: '{first = 1}',
      KEYS: '{"k"}',
      'keys *': '1) "k"',
      'type(n)': '"number"',
      'type k': 'string',
      'bump()': '1',
      n: '1',
      'RPUSH l "a b" c': '(integer) 2',
      "redis.call('LRANGE', 'l', 0, -1)": '{"a b", "c"}',
      "redis.call('SET', 'k', n)": '{ok = "OK"}',
      'get k': '"1"',
      'incr l': expect.stringMatching(/^refused: \(error\) WRONGTYPE/),
      MULTI: expect.stringMatching(/^refused: .*not allowed/),
      'GETT k': 'refused: there is no Redis command GETT',
      'n +': "refused: unexpected symbol near '<eof>'",
      'while true do end': 'refused: the evaluation was stopped after 4000000 steps',
    };
    const seen = {};
    for (const input of Object.keys(transcript)) seen[input] = await dap.evaluate(input);
    expect(seen).toEqual(transcript);
  });

  test.each(['watch', 'hover'])('a %s changes nothing, and cannot hang', async (context) => {
    const dap = await stopAt(4, SOURCE, config);
    for (const input of [...MISCHIEF, 'DEL k']) expect(await dap.evaluate(input, context), input).toMatch(/^refused/);
    expect(await dap.evaluate('bump() + bump()', context)).toBe('3');
    expect(await dap.evaluate('{ sorted = table.sort(list), list[1] }', context)).toBe('{1}');
    expect(await dap.evaluate("redis.call('GET', KEYS[1])", context)).toBe('"v"');
    await dap.evaluate('n = 5', context);
    await dap.go('continue');
    expect(dap.console).toEqual(['a.lua:4 GET k -> "v"', expect.stringMatching(UNTOUCHED)]);
  });

  test('a condition or a logpoint changes nothing, and cannot hang', async () => {
    const dap = await launch(SOURCE, config);
    const inputs = [...MISCHIEF, 'bump()', 'table.remove(list)'];
    const conditions = inputs.map((condition) => ({ line: 4, condition }));
    await dap.breakAt('a.lua', ...conditions, { line: 4, logMessage: inputs.map((input) => `{${input}}`).join() });
    await dap.run();
    await dap.go('continue');
    expect(dap.console.at(-1)).toMatch(UNTOUCHED);
  });

  test('completion offers variables, fields, commands and keys', async () => {
    const dap = await stopAt(4, SOURCE, config);
    const offers = async (text) => {
      const { targets } = await dap.ask('completions', { text: `${text} rest`, column: text.length + 1, frameId: 1 });
      return targets.map(({ label }) => label);
    };
    expect(await offers('1 + li')).toEqual(['list']);
    expect(await offers('keys.')).toEqual(['first']);
    expect(await offers('redis.sh')).toEqual(['sha1hex']);
    expect(await offers('KEYS[1]:up')).toEqual(['upper']);
    expect(await offers('hgeta')).toEqual(['HGETALL']);
    expect(await offers("redis.call('zsco")).toEqual(['ZSCORE']);
    expect(await offers('GET ')).toEqual(['k']);
  });
});

describe('the console', () => {
  test('shows commands and logs with their lines, then the changed keys and the reply', async () => {
    const dap = await launch(
      [
        "redis.call('HSET', KEYS[1], 'f', 'a b')",
        "redis.log(redis.LOG_WARNING, 'careful')",
        'redis.debug({ 1 })',
        'return { 1, "x" }',
      ],
      { keys: ['h'] },
    );
    await dap.run();
    expect(dap.console).toEqual([
      'a.lua:1 HSET h f "a b" -> (integer) 1',
      'a.lua:2 log warning: careful',
      'a.lua:3 debug: {1}',
      'created h (hash)\n  + f: "a b"',
      '1) (integer) 1\n2) "x"',
    ]);
  });

  test('is not flooded by a loop or a huge reply', async () => {
    const dap = await launch("for i = 1, 5000 do redis.call('PING') end return { string.rep('x', 1e8) }");
    await dap.run();
    expect(dap.console.length).toBe(1002);
    expect(dap.console.at(-2)).toBe('After 1000 commands, no more are shown until the next stop.');
    expect(dap.console.at(-1).slice(-30)).toBe('x… (cut at 1000000 characters)');
  });
});

test('a value that is shown can be set again, byte for byte, and a hash field keeps its expiry', async () => {
  const setup = ['SET s "\\x92\\x01\\\\x41"', 'HSET h f v', 'HPEXPIRE h 5000 FIELDS 1 f'];
  const dap = await stopAt(2, ["local s = redis.call('GET', 's')", 'return s'], { setup });
  const { s } = await dap.values('Locals');
  expect([await dap.set(['Locals'], 's', s), await dap.set(['Keyspace'], 's', s)]).toEqual([s, s]);
  expect(await dap.evaluate(`#s, s == ${s}, #"\\x012"`)).toBe('6, true, 2');
  await dap.set(['Keyspace', 'h'], 'f', (await dap.values('Keyspace', 'h')).f.replace('"v"', '"w"'));
  expect([await dap.evaluate('HGET h f'), await dap.evaluate('HPTTL h FIELDS 1 f')]).toEqual([
    '"w"',
    '1) (integer) 5000',
  ]);
});

test('a local that is declared in the console is kept, and the script does not see it', async () => {
  const dap = await stopAt(2, ['local n = 1', 'n = n + 1', 'n = n + 1', 'return n']);
  await dap.evaluate('local z, t = 5, {} local function twice(x) return x * 2 end');
  await dap.evaluate('z = z + 1');
  for (const movement of ['next', 'next', 'stepBack'] as const) await dap.go(movement);
  expect([await dap.evaluate('twice(z) + n'), await dap.values('Locals')]).toEqual(['14', { n: '2' }]);
  expect(await dap.evaluate('local n = 9')).toMatch(/^refused: the script has its own n/);
  expect(await dap.evaluate('local n = 9 return n')).toBe('9');
});

test.each([
  ['vscode', 5],
  ['neovim', 4],
])('a completion starts where %s expects it', async (clientID, start) => {
  const dap = await adapterIn({ 'a.lua': 'local total = 1\nreturn total' }, { clientID, columnsStartAt1: true });
  await dap.ask('launch', { program: 'a.lua' });
  await dap.breakAt('a.lua', 2);
  await dap.run();
  const { targets } = await dap.ask('completions', { text: '1 + tot', column: 8, frameId: 1 });
  expect(targets).toMatchObject([{ label: 'total', start, length: 3 }]);
});
