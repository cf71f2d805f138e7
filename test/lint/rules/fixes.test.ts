import { describe, expect, test } from 'vitest';
import { toBytes } from '../../../core/bytes';
import { connectEngine } from '../../support/engine';
import { readCases } from '../../support/recordings';
import { FIXTURES } from './fixtures';
import { applyFix, lint } from './linting';

/** The reply on a keyspace with the string `s`, the list `l` and the hash `h`, as RESP on one line. */
function run(source: string) {
  const { send } = connectEngine({ clock: () => 1_700_000_000_123.456 });
  send('SET', 's', '7');
  send('RPUSH', 'l', 'a', 'b');
  send('HSET', 'h', 'f', 'v');
  return send('EVAL', toBytes(source), '4', 's', 'l', 'h', 'none', '10', '9').replaceAll('\r\n', ' ').trim();
}

// The rule, a script, whether its fix is certain, the reply once fixed, and which of its fixes.
const FIXES: [string, string, boolean, string, number?][] = [
  ['syntax', 'return 1 != 2', true, ':1'],
  ['syntax', 'return 1&&2', true, ':2'],
  ['syntax', 'if false then return 1 elif true then return 2 end', true, ':2'],
  ['syntax', '#!lua flags=no-write\nreturn 1', false, ':1'],
  ['unknown-command', "return redis.call('GTE', KEYS[1])", false, '$1 7'],
  ['unknown-command', "return redis.call('OBJECT ENCODING', KEYS[1])", true, '$3 int'],
  ['invalid-argument', "return redis.call('RPUSH', KEYS[2], ARGV)", false, ':4'],
  ['invalid-argument', "return redis.call('RPUSH', KEYS[2], ARGV)", false, ':3', 1],
  ['invalid-argument', "return redis.call('SET', KEYS[1], 1, 'KEEPTL')", false, '+OK'],
  ['undeclared-key', "return redis.call('EXISTS', 'other') + redis.call('STRLEN', 'other')", false, ':2'],
  ['keys-index', "return ARGV['1']", true, '$2 10'],
  ['keys-index', 'return ARGV[-1]', false, '$1 9'],
  ['status-reply', "return redis.call('TYPE', KEYS[2]) == 'list'", true, ':1'],
  ['status-reply', "return redis.call('TYPE', KEYS[1]) == redis.call('TYPE', KEYS[1])", true, ':1'],
  ['status-reply', "return redis.call('SET', KEYS[4], 1, 'NX') == 'OK'", true, ':1'],
  [
    'status-reply',
    "return redis.call('SET', KEYS[1], 1, 'NX') == 'OK' and redis.call('SET', KEYS[4], 1) or 0",
    true,
    ':0',
  ],
  ['integer-truthiness', "if redis.call('EXISTS', KEYS[4]) then return 1 end return 0", true, ':0'],
  ['integer-truthiness', "if not (redis.call('EXISTS', KEYS[4])) then return 1 end return 0", true, ':1'],
  ['integer-truthiness', "return not not redis.call('EXISTS', KEYS[4])", true, '$-1'],
  ['integer-truthiness', "return redis.call('EXISTS', KEYS[4]) == false", true, ':1'],
  ['empty-reply', "if not redis.call('HGETALL', KEYS[4]) then return 1 end return 0", false, ':1'],
  ['empty-reply', "local t = redis.call('HGETALL', KEYS[4]) return t and 1 or 0", false, ':0'],
  ['empty-reply', "return redis.call('HGETALL', KEYS[4]) == {}", true, ':1'],
  ['nil-reply', "return redis.call('GET', KEYS[4]) == nil", true, ':1'],
  ['nil-reply', "redis.setresp(3) if redis.call('GET', KEYS[4]) == false then return 1 end", true, ':1'],
  ['maybe-false', "return redis.call('GET', KEYS[4]) + 1", false, ':1'],
  ['maybe-false', "return 'a' .. redis.call('GET', KEYS[4])", false, '$1 a'],
  ['string-number', 'return ARGV[1] > 9', true, ':1'],
  ['string-number', "return redis.call('LLEN', KEYS[2]) == '2'", true, ':1'],
  ['string-number', 'local limit, count = ARGV[1], ARGV[2] return limit > count', false, ':1'],
  ['float-return', 'return ARGV[2] / 2', false, '$3 4.5'],
  ['float-return', 'return -ARGV[2] / 2', false, ':-5', 1],
  ['lossy-return', 'return 1, 2', false, '*2 :1 :2'],
  ['lossy-return', 'return { 1, nil, 2 }', true, '*3 :1 $-1 :2'],
  ['lossy-return', "return { tonumber(redis.call('GET', KEYS[4])), 2 }", true, '*2 $-1 :2'],
  ['lossy-return', 'return { a = 1 }', false, '$7 {"a":1}'],
  ['flat-reply', "redis.setresp(3) return redis.call('HGETALL', KEYS[3]).f", true, '$1 v'],
  ['unchecked-pcall', "redis.pcall('INCR', KEYS[2]) return 1", false, '-WRONGTYPE'],
  ['global-write', 'n = 1 return n', true, ':1'],
  ['global-write', 'function f() return 1 end return f()', true, ':1'],
  ['undefined-global', 'local count = 3 return cuont', false, ':3'],
  ['unavailable-api', 'return { table.unpack(ARGV) }', true, '*2 $2 10 $1 9'],
  ['unavailable-api', 'return os.time() + 1', true, ':1700000001'],
  ['newer-than-target', "return server.call('GET', KEYS[1])", true, '$1 7'],
  ['lossy-number', "return redis.call('TIME')[1] * 1e6 .. ''", false, '$16 1700000000000000'],
  ['integer-truthiness', "if redis.call('EXISTS', KEYS[4])then return 1 end return 0", true, ':0'],
  ['integer-truthiness', "return false == not redis.call('EXISTS', KEYS[1])", true, ':1'],
  ['integer-truthiness', "local n = redis.call('EXISTS', KEYS[4]) if n then return 1 end return 0", true, ':0'],
  ['integer-truthiness', "if not redis.call('PTTL', KEYS[4]) then return 1 end return 0", false, ':1'],
  ['string-number', "return string.gsub(ARGV[1], '0', '2') > 11", true, ':1'],
  ['string-number', 'local tonumber = tonumber return ARGV[1] > 9', true, ':1'],
  ['unavailable-api', 'local unpack = table.unpack return unpack({ 4 })', true, ':4'],
  ['time-unit', "local ms = 9000 redis.call('expire', KEYS[1], ms) return redis.call('TTL', KEYS[1])", false, ':9'],
  [
    'time-unit',
    "redis.call('SET', KEYS[1], 1, 'PX', redis.call('TIME')[1] + 60) return redis.call('TTL', KEYS[1])",
    false,
    ':60',
  ],
  [
    'lost-expiry',
    "redis.call('EXPIRE', KEYS[1], 9) redis.call('SET', KEYS[1], 1) return redis.call('TTL', KEYS[1])",
    false,
    ':9',
  ],
  [
    'lost-expiry',
    "redis.call('EXPIRE', KEYS[1], math.floor(ARGV[2] / ARGV[1])) return redis.call('TTL', KEYS[1])",
    false,
    ':1',
  ],
  ['float-argument', "return redis.call('INCRBY', KEYS[1], ARGV[2] / 2)", false, ':11'],
  ['unescaped-pattern', "return ('10x'):match('^' .. ARGV[1] .. '(.)')", false, '$1 x'],
  ['string-escape', "return #'x\\1\\z 2'", true, ':3'],
  ['string-escape', "return '\\u0041'", false, '$1 A'],
  ['string-escape', "return '\\x411\\z  b\\u{41}'", true, '$4 A1bA'],
];

const options = { target: 'redis-8.8' };

test.each(FIXES)('%s fixes %s', (rule, source, certain, reply, which = 0) => {
  const fix = lint(source, options).find((finding) => finding.rule === rule)?.fixes[which];
  if (!fix) throw new Error('No fix is offered.');
  expect(fix.certain).toBe(certain);
  const fixed = applyFix(source, fix);
  expect(run(fixed).slice(0, reply.length)).toBe(reply);
  expect(lint(fixed, options).filter((finding) => finding.rule === rule)).toEqual([]);
});

test.each([
  ...['HSET', 'ZADD', 'SETBIT', 'HSETNX'].map(
    (command) =>
      `local ok = redis.call('${command}', KEYS[4], 1, 1) if not ok then return redis.error_reply('failed') end`,
  ),
  "if not redis.call('PUBLISH', ARGV[1], 'x') then return redis.error_reply('failed') end",
  "local items = redis.call('LRANGE', KEYS[4], 0, 9) if not items then return -1 end return items",
  "local items = redis.call('LRANGE', KEYS[4], 0, 9) if items == nil then return -1 end return items",
  "return redis.call('LRANGE', KEYS[2], 0, 9) == { 'a' }",
  "local n = redis.call('EXISTS', KEYS[4]) if not n then return -1 end return n",
  "local n = redis.call('EXISTS', KEYS[4]) if n == false or n == nil then return -1 end",
  "local v = redis.call('GET', KEYS[4]) if v == nil then return -1 end if not v then return 0 end",
  "if redis.call('GETSET', KEYS[4], 1) == nil then return redis.error_reply('failed') end",
  "local function first(t) return t['1'] end return { first({ ['1'] = 2 }), first(ARGV) }",
  "local function run(name, key) return redis.call(name, key) end return run('OBJECT ENCODING', KEYS[1])",
  "local redis = 1 return server.call('ECHO', redis)",
  'local redis = 1 return os.time() + redis',
  'local tonumber = 1 return os.time() + tonumber',
  'local function tonumber() end return ARGV[1] == 1',
  'local unpack = 1 return table.unpack(ARGV, unpack)',
  "redis.setresp(3) return (redis.call('HGETALL', KEYS[3]) or redis.call('HGETALL', KEYS[4])).f",
])('no fix is certain in %s', (source) => {
  expect(lint(source, options).flatMap(({ fixes }) => fixes.filter(({ certain }) => certain))).toEqual([]);
});

test('a helper that is also given a string gets no certain .ok', () => {
  const source = "local function is(a) return a == 'x' end return { is('x'), is(redis.call('PING')) }";
  expect(lint(source).flatMap(({ fixes }) => fixes)).toMatchObject([{ certain: false }]);
});

describe('on every labelled bug', () => {
  const bugs = [...FIXTURES, ...readCases('lint.jsonl')].filter(
    ({ rule, lines }) => rule !== 'syntax' && lines.length > 0,
  );

  test('each fix leaves valid Lua with fewer findings of its rule', () => {
    for (const { rule, source, project } of bugs) {
      const findings = lint(source, project).filter((finding) => finding.rule === rule);
      for (const fix of findings.flatMap(({ fixes }) => fixes)) {
        const fixed = applyFix(source, fix);
        const left = lint(fixed, project).filter((finding) => finding.rule === rule || finding.rule === 'syntax');
        expect(left.length, fixed).toBeLessThan(findings.length);
      }
    }
  });
});
