import fc from 'fast-check';
import { describe, test } from 'vitest';
import { anyCall, commandsOf } from '../../support/command-generator';
import { sorted, useDifferential } from '../../support/differential';
import { lacks } from '../../support/programs';

const SLOW = 600_000;

/** Left out: what the engine does not implement, and what depends on chance or on other servers. */
const NEVER = Object.fromEntries(
  'dump restore migrate wait waitaof randomkey scan spop srandmember hrandfield'.split(' ').map((name) => [name, 0]),
);

const LONG = 'x'.repeat(65);
const EDGES = '9223372036854775807 -9223372036854775808 9007199254740991 -9007199254740993';
const TIMES = {
  seconds: '100 200 0 -1 9223372036854775 70368744177',
  milliseconds: '100000 200000 0 -1 9223372036854775807',
  'unix-time': '1 4000000000 5000000000 4000000000499 4000000000500 9223372036854775807',
};
const SMALL_ENCODINGS = {
  'hash-max-listpack-entries': 3,
  'hash-max-listpack-value': 8,
  'set-max-intset-entries': 4,
  'set-max-listpack-entries': 3,
  'set-max-listpack-value': 8,
};

/** Redis orders what it takes from a hash table by chance. */
function normalize(reply, [name, ...args], engine) {
  const encodings = args.map((key) => engine.keyspace.databases[0].getRaw(key)?.value.encoding);
  if (name === 'sunion' || name === 'sdiff') {
    const integers = encodings.every((encoding) => !encoding || encoding === 'intset');
    return integers && reply.length - 1 <= engine.settings['set-max-intset-entries'] ? reply : sorted(reply);
  }
  return /^[hs]scan$/.test(name) && encodings[0] === 'hashtable' && Array.isArray(reply) ? 'a page' : reply;
}

describe.skipIf(lacks('redis'))('random commands answer as on Redis', { timeout: SLOW }, () => {
  const { fuzz } = useDifferential();
  const calls = (groups, vocabulary, weights) =>
    anyCall(commandsOf(...groups.split(' ')), { ...TIMES, ...vocabulary }, { ...NEVER, ...weights });

  test('strings', () => {
    const digests = 'e6c632b61e964e1f E6C632B61E964E1F 0000000000000000 abc';
    const vocabulary = {
      string: `a a ab ohmytext mynewtext 1 10 -5 1.5 inf ${EDGES} ${'y'.repeat(39)} ${'y'.repeat(40)}`,
      'ifdeq-digest': digests,
      'ifdne-digest': digests,
    };
    // Redis answers twice to SET with GET and a digest of the wrong length.
    const answersOnce = (argv) =>
      !argv.includes('GET') || argv.every((word, at) => !/^IFD/.test(word) || argv[at + 1]?.length === 16);
    return fuzz(calls('string', vocabulary, { set: 8, lcs: 2 }).filter(answersOnce), {
      // MSETEX stores keys whose time has passed, and Redis counts them until it comes across them.
      normalize: (reply, [name]) => (name === 'DBSIZE' ? 'any' : reply),
      setup: ['RPUSH k3 a'],
    });
  });

  test('counters', () => {
    const numbers = `0 1 -1 5 -5 100 ${EDGES}`;
    const floats = `${numbers} 0.1 -2.5 1e4932 -1e4932 inf -inf`;
    const vocabulary = { integer: numbers, double: floats, value: floats, lowerbound: floats, upperbound: floats };
    const counters = commandsOf('string').filter(({ name }) => /^(incr|decr|getset)/.test(name));
    return fuzz(anyCall(counters, { ...TIMES, ...vocabulary }, { increx: 12 }));
  });

  test('keys', () => {
    const setup = ['SET k1 a', 'RPUSH k2 a b', 'HSET k3 a 1 b 2', 'HEXPIRE k3 100 FIELDS 1 b', 'SADD k4 1 2'];
    const vocabulary = { key: 'k1 k2 k3 k4 k5', pattern: '* k? k[1-3] [^a]*2 k\\1' };
    return fuzz(calls('generic', vocabulary, { sort: 0, sort_ro: 0, 'object|idletime': 0 }), { setup });
  });

  test('SORT', () => {
    const setup = ['RPUSH k1 3 1 2 1.0 10', 'SADD k2 b 2 a', 'ZADD k3 1 3 2 1 3 2', 'SADD k4 10 3 2'];
    setup.push('MSET w1 5 w2 -1 w3 5 w10 1e1 wa x', 'HSET h1 f 2', 'HSET h2 f b', 'HSET h3 f 1');
    const patterns = '# w* w* h*->f h*-> h* none k*';
    const vocabulary = { key: 'k1 k2 k3 k4 k5 w1', 'by-pattern': patterns, 'get-pattern': patterns, pattern: patterns };
    const sorts = commandsOf('generic').filter(({ name }) => name.startsWith('sort'));
    // Equal ALPHA weights keep the source's order, except under a LIMIT and from a sorted set's hash table.
    const ordered = (argv) =>
      !(argv.includes('BY') && argv.includes('ALPHA') && (argv.includes('LIMIT') || argv.includes('k3')));
    return fuzz(anyCall(sorts, vocabulary).filter(ordered), { setup });
  });

  test.each([{}, SMALL_ENCODINGS])('hashes, with settings %j', (settings) => {
    const vocabulary = { key: 'k1 k1 k1 k2 k3', field: 'a b c d 1', value: `a 1 2 0.5 -7 ${EDGES} ${LONG}` };
    const setup = ['HSET k1 a 1 b 2 c 3', 'SET k3 a'];
    return fuzz(calls('hash', vocabulary, { hset: 3, hsetex: 3, hexpire: 3 }), { setup, settings, normalize });
  });

  test('lists', () => {
    const vocabulary = { key: 'k1 k1 k2 k3 k4', string: 'a a b c 1', timeout: '0 0.5 1' };
    const setup = ['RPUSH k1 a b a c a 1', 'SET k4 a'];
    return fuzz(calls('list', vocabulary, { rpush: 5, lpush: 5, lrem: 2, lpos: 2, linsert: 2 }), { setup });
  });

  test.each([{}, SMALL_ENCODINGS])('sets, with settings %j', (settings) => {
    const vocabulary = { key: 'k1 k1 k2 k2 k3 k4', member: `a b 1 2 3 10 -1 -20 01 ${EDGES}` };
    // The order of a stored result follows that of its sources, so none of those may be a hash table.
    const stores = settings === SMALL_ENCODINGS ? 0 : 1;
    const weights = { sadd: 8, sinterstore: stores, sunionstore: stores, sdiffstore: stores };
    return fuzz(calls('set', vocabulary, weights), { setup: ['SET k4 a'], settings, normalize });
  });

  test('sums of long doubles', () => {
    const decimal = fc.stringMatching(/^[+-]?\d{0,22}(\.\d{0,25})?(e[+-]?\d{1,2})?$/);
    const extreme = fc.stringMatching(/^-?(\d\.\d{0,20}e-?49[2-5]\d|0x[\da-f]{0,18}\.?[\da-f]{0,3}(p-?\d{1,2})?)$/);
    const number = fc.oneof(decimal, extreme, fc.double().map(String));
    return fuzz(fc.tuple(fc.constant('incrbyfloat'), fc.constantFrom('a', 'b', 'c', 'd', 'e', 'f'), number));
  });

  test('glob patterns', () => {
    const word = (letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 7 });
    const set = word('aab-]^\\\xe9').map((key) => ['set', key, '1']);
    const keys = word('ab**?[[]]^-\\\xe9').map((pattern) => ['keys', pattern]);
    return fuzz(fc.oneof(set, keys), { setup: ['MSET a 1 b 1 ab 1 - 1 ] 1 ^ 1 \\ 1 [ 1 \xe9 1 \xff 1 _ 1'] });
  });
});
