import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { findHostScripts } from '../../core/hosts/hosts';
import { loadScript } from '../../core/script/load';
import { lintScript } from '../../lint/lint-script';
import { applyFix, linesOf, lint } from './rules/linting';

const BUG = "if redis.call('EXISTS', KEYS[1]) then return 1 end";
const RULE = 'integer-truthiness';

describe('suppression', () => {
  test.each([
    [`-- redis-lua-ignore ${RULE}\n${BUG}\n${BUG}`, [3]],
    [`${BUG} -- redis-lua-ignore ${RULE}\n${BUG}`, [2]],
    [`-- redis-lua-ignore nil-reply, ${RULE} -- on purpose\r\n-- more\r\n${BUG}\r\n${BUG}`, [4]],
    [`-- redis-lua-ignore nil-reply\n${BUG}`, [2]],
    [`-- redis-lua-ignore\n${BUG}`, []],
    [`${BUG}\n-- redis-lua-ignore-file ${RULE}`, []],
    [`local _ = '-- redis-lua-ignore-file ${RULE}'\n${BUG}`, [2]],
  ])('%j', (source, lines) => expect(linesOf(RULE, source)).toEqual(lines));
});

test("the project's rules change a severity, or turn a rule off", () => {
  expect(lint(BUG, { rules: { [RULE]: 'error' } })).toMatchObject([{ rule: RULE, severity: 'error' }]);
  expect(lint(BUG, { rules: { [RULE]: 'off' } })).toEqual([]);
});

test('a range is right after text that is not ASCII', () => {
  const source = "return '😀é' .. nope";
  const [{ range }] = lint(source);
  expect(source.slice(range.start, range.end)).toBe('nope');
});

describe('newer-than-target', () => {
  const call = (words: string) => `return redis.call(${words})`;
  test.each([
    [call("'GETEX', KEYS[1]"), 'redis-6.0', 'redis-6.2'],
    [call("'EXPIRE', KEYS[1], 1, 'NX'"), 'redis-6.2', 'redis-7'],
    [call("'LPOP', KEYS[1], 2"), 'redis-6.0', 'valkey-8'],
    [call("'ZRANK', KEYS[1], 'a', 'withscore'"), 'redis-7.0', 'redis-7.2'],
    [call("'SET', KEYS[1], 1, 'NX', 'GET'"), 'redis-6.2', 'redis-7.0'],
    [call("'SET', KEYS[1], 1, 'IFEQ', 2"), 'redis-8.2', 'valkey-8.1'],
    [call("'HTTL', KEYS[1], 'FIELDS', 1, 'a'"), 'valkey-8', 'redis-7.4'],
    [call("'DELEX', KEYS[1]"), 'valkey-9', 'redis-8.4'],
    [call("'DELIFEQ', KEYS[1], 1"), 'redis-8.8', 'valkey-9'],
    [call("'ZSCAN', KEYS[1], 0, 'NOSCORES'"), 'redis-8.8', 'valkey-9'],
    ["return server.call('PING')", 'redis-8.8', 'valkey-8'],
    ["return redis.acl_check_cmd('PING')", 'redis-6.2', 'valkey-7.2'],
    ['#!lua\nreturn 1', 'redis-6.2', 'redis-7.0'],
  ])('%s is too new for %s, not for %s', (source, old, recent) => {
    expect(lint(source, { target: old })).toMatchObject([{ rule: 'newer-than-target', severity: 'error' }]);
    expect(lint(source, { target: recent })).toEqual([]);
  });

  test.each(["return server.call('PING')", call("'DELIFEQ', KEYS[1], 1"), '#!lua flags=allow-key-locking\nreturn 1'])(
    'with no target, %s is a hint',
    (source) => expect(lint(source)).toMatchObject([{ rule: 'newer-than-target', severity: 'hint' }]),
  );

  test('a script may test for an API', () => {
    const source = "if redis.acl_check_cmd then return redis.acl_check_cmd('PING') end";
    expect(lint(source, { target: 'redis-6.2' })).toEqual([]);
  });
});

describe('input-mismatch', () => {
  const header = '--[[ KEYS[1]: name, ARGV[1]: amount ]] ';
  const cases = [
    { source: 'the case "a"', keys: 1, args: 0 },
    { source: 'the case "b"', keys: 1, args: 1 },
  ];

  test('an index past the header, or past every case, is a warning', () => {
    for (const [start, options] of [
      [header, {}],
      ['', { cases }],
    ] as [string, object][]) {
      const findings = lint(`${start}local a = KEYS[1] .. ARGV[1]\nreturn a .. ARGV[2]`, options);
      expect(findings).toMatchObject([{ rule: 'input-mismatch', severity: 'warning', line: 2 }]);
    }
  });

  test('an input that is never read is a hint', () => {
    expect(lint(`${header}return KEYS[1]`)).toMatchObject([{ rule: 'input-mismatch', severity: 'hint' }]);
  });

  test.each(['return { KEYS[1], ARGV[1], tonumber(ARGV[2]) or 5 }', 'return { KEYS[1], unpack(ARGV) }'])(
    'optional and variadic inputs agree: %s',
    (source) => expect(lint(source, { cases })).toEqual([]),
  );

  test("a function's cases are about that function", () => {
    const source = `#!lua name=lib
      redis.register_function('one', function(keys) return keys[1] end)
      redis.register_function('two', function(keys) return keys[1] .. keys[2] end)`;
    const passed = ['one', 'two'].map((functionName) => ({ source: 'the case', keys: 1, functionName }));
    expect(linesOf('input-mismatch', source, { cases: passed })).toEqual([3]);
  });
});

describe('assembled scripts', () => {
  const lintFiles = (files: Record<string, string>) =>
    lintScript(loadScript(path.resolve('/scripts/main.lua'), (file) => files[path.basename(file)])).map(
      ({ rule, range }) => `${path.basename(range.file)} ${rule}`,
    );

  test('a fragment is judged by what the script passes, but not for what the script leaves unused', () => {
    const findings = lintFiles({
      'main.lua': '--- @include "lib"\nreturn has(redis.call(\'EXISTS\', KEYS[1]))',
      'lib.lua': 'local function has(n) return n and 1 or 0 end\nlocal function spare() end',
    });
    expect(findings).toEqual([`lib.lua ${RULE}`]);
  });

  test('names may come from an include that is missing', () => {
    expect(lintFiles({ 'main.lua': '--- @include "gone"\nreturn helper()' })).toEqual(['main.lua syntax']);
  });

  test('a byte order mark is reported', () => {
    expect(lintFiles({ 'main.lua': '\ufeffreturn 1' })).toEqual(['main.lua byte-order-mark']);
  });

  test('an interpolation is a value that is not known', () => {
    const code = "const s = `redis.call('#{name}', KEYS[1]) return redis.call('EXPIRE', #{key}, '#{ttl}')`;";
    const scripts = findHostScripts('app.js', code.replaceAll('#', '$'));
    expect(scripts.map((script) => lintScript(script))).toEqual([[]]);
  });
});

test.each([
  ['maybe-false', `return 1${' + 1'.repeat(3000)}\n+ redis.call('GET', KEYS[1])`],
  ['maybe-false', `return (\nredis.call('GET', KEYS[1])) ${' + 1'.repeat(3000)}`],
  ['string-number', `return ${"ARGV[1] == 'a' or ".repeat(3000)}\nARGV[1] == 5`],
])('%s is found at either end of a long chain (%#)', (rule, source) => expect(linesOf(rule, source)).toEqual([2]));

test.each([
  ["redis.call('XINFO', 'STREAM', KEYS[1], 'FULL')", 'redis-5.0', 'redis-6.0'],
  ["redis.call('GEORADIUSBYMEMBER', KEYS[1], 'a', 1, 'km', 'COUNT', 1, 'ANY')", 'redis-6.0', 'redis-6.2'],
])('%s has an option that COMMAND DOCS leaves undated', (source, before, since) => {
  expect([before, since].map((target) => linesOf('newer-than-target', source, { target }))).toEqual([[1], []]);
});

test('a command joined to its key is split in two', () => {
  const source = "return redis.call('GET ' .. KEYS[1])";
  expect(applyFix(source, lint(source)[0].fixes[0])).toBe("return redis.call('GET', KEYS[1])");
});

test.each([
  ["'jobs'", 'warning', 'warning'],
  ['ARGV[1]', 'warning', 'warning'],
  ["'job:' .. ARGV[1]", 'hint', 'warning'],
  ["redis.call('LPOP', KEYS[1]) or ''", 'hint', 'warning'],
  ["KEYS[1] .. ':' .. ARGV[1]", 'hint', 'hint'],
  ["string.format('{%s}:n', KEYS[1])", 'hint', 'hint'],
])('the undeclared key %s is a %s, and in a cluster a %s', (key, ...levels) => {
  const levelOf = (cluster: boolean) =>
    lint(`return redis.call('GET', ${key})`, { cluster }).map(({ severity }) => severity);
  expect([...levelOf(false), ...levelOf(true)]).toEqual(levels);
});

test.each([
  ['for i = 0, #ARGV do redis.log(1, ARGV[i]) end', 'error', 'index is 0'],
  ['for i = 1, #ARGV do redis.log(1, ARGV[i - 1]) end', 'warning', 'index is 0'],
  ["if not redis.call('PTTL', KEYS[1]) then return 0 end", 'warning', '-2 for a missing key, and -1'],
  [
    "redis.call('HDEL', KEYS[1], 'a') redis.call('ZREM', KEYS[2], 'a') return #redis.call('HGET', KEYS[1], 'a')",
    'warning',
    'always missing, as HDEL',
  ],
])('%s gets a fitting level and advice', (source, severity, words) => {
  expect(lint(source)).toMatchObject([{ severity, message: expect.stringContaining(words) }]);
});

test.each(['BF.ADD', 'FT._LIST', 'TS.ADD', 'CL.THROTTLE', 'EXHSET', 'CAS'])(
  "a module's %s is never unknown",
  (name) => {
    for (const target of [undefined, 'redis-6.2', 'valkey-9'])
      expect(lint(`return redis.call('${name}', KEYS[1])`, { target })).toEqual([]);
  },
);

test('a StackExchange.Redis parameter may be a key', () => {
  const code = `class A { static LuaScript S = LuaScript.Prepare("redis.call('DEL', @key) return redis.call('GET', 'fixed')"); }`;
  const findings = findHostScripts('A.cs', code).flatMap((script) => lintScript(script));
  expect(findings.map(({ range }) => code.slice(range.start, range.end))).toEqual(["'fixed'"]);
});

test('a script that passes all its numbers in KEYS gets one warning', () => {
  const levels = (source: string) => lint(source).map(({ severity }) => severity);
  expect(levels('return KEYS[1] + KEYS[2]')).toEqual(['warning', 'warning']);
  expect(levels('return KEYS[1] + KEYS[2] + KEYS[3]')).toEqual(['warning', 'hint', 'hint']);
});
