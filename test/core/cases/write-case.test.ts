import fc from 'fast-check';
import { expect, test } from 'vitest';
import { toBytes } from '../../../core/bytes';
import { appendCase } from '../../../core/cases/append-case';
import { matches } from '../../../core/cases/match';
import { writeCase } from '../../../core/cases/write-case';
import { scriptFromBytes } from '../../../core/script/load';
import { Engine } from '../../../engine/engine';
import { judge } from '../../../runner/cases/judge';
import { play } from '../../../runner/cases/play';
import { runOnEngine } from '../../../runner/embedded/execute';
import { Limits } from '../../../runner/embedded/limits';
import { parseSetup } from '../../../runner/setup';

const append = (text, lines) => appendCase({ path: 'a.test.yaml', text }, lines);

test('any bytes are read back as they were written', () => {
  const awkward = [
    'null',
    '~',
    ': ',
    ' #',
    '007',
    "'",
    '"',
    '\\',
    '-',
    '<<',
    '{',
    ',',
    ' ',
    '\n',
    '\u0085',
    '\ufffd',
    '\ufeff',
    '\u2028',
    '😀',
    'a',
  ];
  const bytes = fc.oneof(
    fc.uint8Array({ maxLength: 6 }).map((array) => Buffer.from(array).toString('latin1')),
    fc.array(fc.constantFrom(...awkward), { maxLength: 3 }).map((parts) => toBytes(parts.join(''))),
  );
  fc.assert(
    fc.property(fc.array(bytes, { minLength: 2, maxLength: 4 }), (words) => {
      const [key, label] = words;
      const run = {
        name: 'n',
        setup: [['DEL', ...words]],
        keys: words,
        args: words,
        reply: words,
        checks: [{ db: 0, argv: ['HGETALL', key], reply: [label, key], order: 'pairs' }],
      };
      const [setup, call, check] = append('', writeCase(run)).added.steps;
      expect([setup.argv, call.keys, check.argv]).toEqual([['DEL', ...words], words, ['HGETALL', key]]);
      expect([matches(call.check.expected, words), matches(check.check.expected, [label, key])]).toEqual([true, true]);
    }),
    { numRuns: 1500 },
  );
});

test.each([
  ['# mine', '# mine\ncases:\n  - name: new\n'],
  ['cases: [] # none yet\n', 'cases:  # none yet\n  - name: new\n'],
  ['cases: # none yet\nscript: a.lua', 'cases: # none yet\n  - name: new\nscript: a.lua'],
  ['cases:\r\n- name: a # why\r\n  # more', 'cases:\r\n- name: a # why\r\n  # more\r\n\r\n- name: new'],
  [
    'cases:\n    -   name: a\n\n# next\nscript: b.lua\n',
    'cases:\n    -   name: a\n\n    - name: new\n\n# next\nscript: b.lua\n',
  ],
])('a case is added to %j, and the rest stays', (text, expected) => {
  const { insertion } = append(text, ['- name: new']);
  expect(text.slice(0, insertion.start) + insertion.text + text.slice(insertion.end)).toBe(expected);
});

test.each([
  ['cases: [{name: a}]', 'not in [ ]'],
  ['cases:\n- name: new', 'duplicate name'],
  ['cases:\n- nome: a', 'unknown field'],
])('%j cannot take the case', (text, message) => {
  expect(() => append(text, ['- name: new'])).toThrow(message);
});

function save(code, setup) {
  const script = scriptFromBytes(code, 'a.lua');
  const engine = new Engine({ clock: () => 1_800_000_000_000, seed: 1 });
  const request = { callee: { kind: 'script', script }, keys: [], args: [], setup: parseSetup(setup, 's') };
  const { reply, checks, start } = runOnEngine(engine, new Limits(), { ...request, trace: true, saveable: true });
  if (!start.setup || !checks) return undefined;
  const text = writeCase({ name: 'saved', ...start, keys: [], args: [], reply, checks }).join('\n');
  return { status: statusWith(code, text), text };
}

function statusWith(code, text) {
  const { added } = append('', text.split('\n'));
  const scripts = new Map([['a.lua', { script: scriptFromBytes(code, 'a.lua') }]]);
  return judge(added, play(added, { scripts, limits: new Limits(), timeoutMs: 50_000 }).results, scripts).status;
}

test('a saved case fails without any one of the writes', () => {
  const setup = `SET limit 1 PX 59900\nSET lasting 1 EX 9\nSET gone 1\nHSET h a 1 b 2\nHEXPIRE h 9 FIELDS 1 b
    XADD x 1-1 a b\nXADD x 1-2 a b\nXGROUP CREATE x g 0\nXREADGROUP GROUP g me COUNT 1 STREAMS x >\nXADD y 1-1 a b`;
  const writes = [
    "c('INCR', 'limit')",
    "c('EXPIRE', 'limit', 60)",
    "c('PERSIST', 'lasting')",
    "c('DEL', 'gone')",
    "c('HPEXPIRE', 'h', 70, 'FIELDS', 1, 'a')",
    "c('HPERSIST', 'h', 'FIELDS', 1, 'b')",
    "c('XADD', 'x', '*', 'field', 'value')",
    "c('XREADGROUP', 'GROUP', 'g', 'me', 'COUNT', 1, 'STREAMS', 'x', '>')",
    "c('XACK', 'x', 'g', '1-1')",
    "c('XCLAIM', 'x', 'g', 'you', 0, '1-2')",
    "c('XGROUP', 'CREATE', 'y', 'g', '$')",
    "for i = 1, 300 do c('ZADD', 'z', i, i) end",
    "c('ZINCRBY', 'z', 0.5, 300)",
    "for i = 1, 30 do c('SET', 'k' .. i, i) end",
    "c('SETRANGE', 'k30', 5000, 'x')",
    "c('SET', string.rep('long', 400), 1)",
    "c('JSON.SET', 'j', '$', '{\"a\":1}')",
    "c('ARSET', 'ar', 5, 'v')",
    "c('ARSEEK', 'ar', 9)",
    "c('SELECT', 2) c('SET', 'limit', 5)",
  ];
  const code = (lines) => `local c = redis.call\n${lines.join('\n')}`;
  const { status, text } = save(code(writes), setup);
  expect(status).toBe('passed');
  expect(writes.filter((_, at) => statusWith(code(writes.toSpliced(at, 1)), text) !== 'failed')).toEqual([]);
  expect(statusWith(code(writes).replace("'value'", "'other'"), text)).toBe('failed');
});

test.each([
  ['return (', 'error: ERR', 'failed'],
  ['#!lua flags=nope\nreturn 1', 'error: ERR', 'failed'],
  ['#!lua name=lib\nreturn (', 'function: f\n  error: ERR', 'failed'],
  ["#!lua name=lib\nredis.register_function('g', function() end)", 'function: f\n  error: ERR', 'failed'],
  ["#!lua name=lib\nredis.register_function('F', function() error('x') end)", 'function: f\n  error: ERR', 'passed'],
  ["return redis.error_reply('ERR Error compiling script')", 'error: ERR', 'passed'],
])('%j, with %j, has %s', (code, fields, status) => {
  expect(statusWith(code, `- name: n\n  ${fields}`)).toBe(status);
});

test('a saved run holds the keys that it read, as they were, and passes', () => {
  const { status, text } = save(
    `local c = redis.call
    return { c('INCR', 's'), c('PTTL', 's'), c('LPOP', 'l'), c('SADD', 'set', 'c'), c('ZINCRBY', 'z', 1, 'm'), c('HSET', 'h', 'g', 2),
      c('HPTTL', 'h', 'FIELDS', 1, 'f'), c('XREADGROUP', 'GROUP', 'g', 'me', 'STREAMS', 'x', '0'), c('SELECT', 3), c('GET', 'far') }`,
    `SET s 1 PX 5000\nRPUSH l a\nSADD set a b\nZADD z 0.1 m\nHSET h f 1\nHPEXPIRE h 70 FIELDS 1 f\nSET unread 1
    XADD x 1-1 a b\nXGROUP CREATE x g 0\nXREADGROUP GROUP g me STREAMS x >\nSELECT 3\nSET far away\nSELECT 0`,
  );
  expect(text).toContain('setup:\n    - SET s 1\n    - PEXPIRE s 5000\n    - RPUSH l a\n');
  expect(text).toContain(
    'GET s: "2"\n    PTTL s: 5000\n    EXISTS l: 0\n    SMEMBERS set: { unordered: ["a", "b", "c"] }',
  );
  expect(text).not.toContain('unread');
  expect(status).toBe('passed');
});

test('a saved error leaves out the SHA1 and the line', () => {
  expect(save("error('boom')", '')).toEqual({ status: 'passed', text: expect.stringMatching(/error: "boom"$/) });
});

test('a run that read or wrote too much cannot be saved', () => {
  expect(save("return redis.call('SETRANGE', 'big', 300000, 'x')", '')).toBeUndefined();
  expect(save("return redis.call('STRLEN', 'big')", 'SETRANGE big 300000 x')).toBeUndefined();
});
