import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Writer } from '../../../engine/rdb/payload';
import { anyCall, commandsOf } from '../../support/command-generator';
import { useDifferential } from '../../support/differential';
import { connectEngine } from '../../support/engine';
import { lacks } from '../../support/programs';
import { runs } from '../../support/runs';
import { useRedis } from '../../support/suite-redis';

const many = (count: number, item: (at: number) => string) =>
  Array.from({ length: count }, (_, at) => item(at)).join(' ');
const bulk = (raw: string) => raw.slice(raw.indexOf('\n') + 1, -2);
const WORDS = '0 -1 127 128 -4096 4096 32768 8388608 2147483648 -9223372036854775808 1.5 text 007';

/** Commands that build the key `k`, and one that reads it back in a fixed order. */
const OF_ALL_RELEASES: Record<string, [build: string[], read: string]> = {
  integer: [['SET k -70000'], 'GET k'],
  'repetitive string': [[`SET k ${'abcab'.repeat(300)}`], 'GET k'],
  list: [[`RPUSH k ${WORDS} ${'x'.repeat(5000)}`], 'LRANGE k 0 -1'],
  'long list': [[`RPUSH k ${many(3000, (at) => `item${at}`)}`], 'LRANGE k 0 -1'],
  intset: [['SADD k 3 1 70000'], 'SMEMBERS k'],
  set: [[`SADD k ${WORDS}`], 'SORT k ALPHA'],
  'large set': [[`SADD k ${many(600, String)}`], 'SORT k'],
  hash: [['HSET k a 1 b two'], 'HGETALL k'],
  'large hash': [[`HSET k ${many(600, (at) => `f${at} ${at}`)}`], `HMGET k ${many(600, (at) => `f${at}`)}`],
  'sorted set': [['ZADD k 1 a 2.5 b -inf c 1e15 d'], 'ZRANGE k 0 -1 WITHSCORES'],
  'large sorted set': [[`ZADD k ${many(200, (at) => `${at / 4} m${at}`)}`], 'ZRANGE k 0 -1 WITHSCORES'],
  stream: [
    [
      ...Array.from({ length: 150 }, (_, at) => `XADD k ${at + 1}-${at % 3} ${at % 7 ? 'f' : 'g'} ${at}`),
      ...['XDEL k 2-1', 'XGROUP CREATE k g 0', 'XREADGROUP GROUP g c COUNT 3 STREAMS k >'],
    ],
    'XREADGROUP GROUP g c STREAMS k 0',
  ],
};
const OF_NEW_RELEASES: typeof OF_ALL_RELEASES = {
  'hash with expiries': [['HSET k a 1 b 2', 'HPEXPIREAT k 4000000000000 FIELDS 1 b'], 'HPEXPIRETIME k FIELDS 2 a b'],
  'large hash with expiries': [
    [`HSET k a ${'x'.repeat(99)} b 2`, 'HPEXPIREAT k 4000000000000 FIELDS 1 b'],
    'HPEXPIRETIME k FIELDS 2 a b',
  ],
};
const OF_REDIS_8: typeof OF_ALL_RELEASES = {
  array: [[`ARSET k 5 ${WORDS} 3.0 0.1 -0.0`, 'ARSEEK k 9'], 'ARLASTITEMS k 30'],
  'stream with released entries': [
    [
      ...['XADD k IDMP p m * f v', 'XADD k 4000000000000-0 f v', 'XGROUP CREATE k g 0'],
      ...['XREADGROUP GROUP g c STREAMS k >', 'XNACK k g FAIL IDS 1 4000000000000-0'],
    ],
    'XINFO STREAM k FULL',
  ],
};

function built(commands: string[], target?: string) {
  const ours = connectEngine({ serverKind: { target } });
  for (const line of commands) expect(ours.send(...line.split(' '))).not.toMatch(/^-/);
  return ours;
}

describe.each([
  ['redis-8.8', 'redis', { ...OF_ALL_RELEASES, ...OF_NEW_RELEASES, ...OF_REDIS_8 }],
  ['redis-7.4', 'redis-7.4', { ...OF_ALL_RELEASES, ...OF_NEW_RELEASES }],
  ['redis-7.0', 'redis-7.0', OF_ALL_RELEASES],
  ['redis-6.2', 'redis-6.2', OF_ALL_RELEASES],
  ['valkey-9.1', 'valkey', { ...OF_ALL_RELEASES, ...OF_NEW_RELEASES }],
] as const)('beside %s', (target, program, keys) => {
  describe.skipIf(lacks(program))('a key', () => {
    const redis = useRedis({ program });

    test.each(Object.entries(keys))('of the server is restored in the engine: %s', async (_, [build, read]) => {
      for (const line of ['FLUSHALL', ...build]) await redis.send(...line.split(' '));
      const { send } = built([], target);
      expect(send('RESTORE', 'k', '0', bulk(await redis.send('DUMP', 'k')))).toBe('+OK\r\n');
      expect(send(...read.split(' '))).toBe(await redis.send(...read.split(' ')));
    });

    test.each(Object.entries(keys))('of the engine is restored on the server: %s', async (_, [build, read]) => {
      const { send } = built(build, target);
      expect(await redis.send('RESTORE', 'k', '0', bulk(send('DUMP', 'k')), 'REPLACE')).toBe('+OK\r\n');
      expect(await redis.send(...read.split(' '))).toBe(send(...read.split(' ')));
      expect(await redis.send('OBJECT', 'ENCODING', 'k')).toBe(send('OBJECT', 'ENCODING', 'k'));
    });

    if (program !== 'redis') return;

    test.each(Object.entries(keys))('has a MEMORY USAGE within a factor of 2: %s', async (_, [build]) => {
      for (const line of ['FLUSHALL', ...build]) await redis.send(...line.split(' '));
      const usage = ['MEMORY', 'USAGE', 'k', 'SAMPLES', '0'];
      const ratio =
        Number(
          built(build)
            .send(...usage)
            .slice(1),
        ) / Number((await redis.send(...usage)).slice(1));
      expect(Math.abs(Math.log2(ratio))).toBeLessThan(1);
    });
  });
});

describe.skipIf(lacks('redis'))('DUMP and RESTORE answer as Redis does', () => {
  const { compare, fuzz } = useDifferential();
  const ordered = Object.entries({ ...OF_ALL_RELEASES, ...OF_NEW_RELEASES, ...OF_REDIS_8 }).filter(
    ([name]) => !/^large (set|hash)|^stream$/.test(name),
  );

  test.each(ordered)('with the same bytes for a %s', (_, [build]) => compare([...build, 'DUMP k']));

  test('with the same compression', () => {
    const text = fc.string({ unit: fc.constantFrom('a', 'b', 'c', 'abcabc', '\xff', 'x'.repeat(40)), size: 'medium' });
    return fuzz(
      fc.oneof(
        text.map((more) => ['APPEND', 'k', more]),
        text.map((all) => ['SET', 'k', all]),
        fc.constant(['DUMP', 'k']),
      ),
      { runs: 15 },
    );
  });

  test('to random options', () => {
    const payload = bulk(built(['RPUSH k a 1']).send('DUMP', 'k'));
    const commands = commandsOf('generic').filter(({ name }) => /^(restore|dump|del)$/.test(name));
    const words = { 'serialized-value': fc.constant(payload), ttl: '0 0 1000000 4000000000000 -1' };
    return fuzz(
      anyCall(commands, words, { restore: 4 }).filter((argv) => !/^(1|9\d+)$/.test(argv[2])),
      { runs: 10 },
    );
  });
});

test('a JSON document is restored', () => {
  const { send } = built(['JSON.SET k $ {"a":[1,2.5,"é"]}'.replace('é', '\xc3\xa9')]);
  expect(send('RESTORE', 'copy', '0', bulk(send('DUMP', 'k')))).toBe('+OK\r\n');
  expect(send('JSON.GET', 'copy')).toBe(send('JSON.GET', 'k'));
});

test('a damaged payload gets an error and changes nothing, or gives a key that can be read', () => {
  const builds = Object.values({ ...OF_ALL_RELEASES, ...OF_NEW_RELEASES, ...OF_REDIS_8 }).map(([build]) =>
    build.slice(-5),
  );
  const bodies = [...builds.filter((build) => build.join().length < 300), ['JSON.SET k $ {"a":[1]}']].map((build) =>
    bulk(built(build).send('DUMP', 'k')).slice(0, -10),
  );
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(2), fc.array(fc.nat(255), { maxLength: 2 })), { maxLength: 3 });
  const { send } = connectEngine();
  fc.assert(
    fc.property(fc.constantFrom(...bodies), edits, (body, changes) => {
      const bytes = [...body];
      for (const [at, dropped, added] of changes)
        bytes.splice(at % body.length, dropped, String.fromCharCode(...added));
      const writer = new Writer();
      writer.raw(bytes.join(''));
      send('SET', 'k', 'old');
      const reply = send('RESTORE', 'k', '0', writer.finish(14), 'REPLACE');
      if (reply === '+OK\r\n') return void expect(send('DUMP', 'k')).toMatch(/^\$/);
      expect(reply).toMatch(/^-ERR (Bad data format|.* not implemented)/);
      expect(send('GET', 'k')).toBe('$3\r\nold\r\n');
    }),
    runs(3000),
  );
});

test('MEMORY USAGE judges a large key by a sample, unless it is told to read all', () => {
  const { send } = connectEngine();
  send('RPUSH', 'k', ...many(1000, () => 'item').split(' '));
  const usage = (...options: string[]) => Number(send('MEMORY', 'USAGE', 'k', ...options).slice(1));
  expect(usage()).toBe(usage('SAMPLES', '0'));
  send('RPUSH', 'k', 'x'.repeat(100_000));
  expect(usage('SAMPLES', '0') - usage()).toBeGreaterThan(99_000);
});
