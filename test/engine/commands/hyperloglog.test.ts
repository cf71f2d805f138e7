import { describe, expect, test } from 'vitest';
import { anyCall, commandsOf } from '../../support/command-generator';
import { useDifferential } from '../../support/differential';
import { connectEngine } from '../../support/engine';
import { lacks } from '../../support/programs';
import { HYPERLOGLOG_WORDS } from '../../support/vocabularies';

const add = (key: string, from: number, count: number) => [
  'PFADD',
  key,
  ...Array.from({ length: count }, (_, at) => `visitor:${from + at}`),
];

test('the self-test passes', () => {
  expect(connectEngine().send('PFSELFTEST')).toBe('+OK\r\n');
});

describe.skipIf(lacks('redis'))('HyperLogLogs have the bytes and counts that Redis gives', () => {
  const { compare, fuzz } = useDifferential();

  test('after random commands', () => {
    const calls = anyCall(commandsOf('hyperloglog'), HYPERLOGLOG_WORDS, { pfadd: 5, pfselftest: 0 });
    return fuzz(calls, { setup: ['SET text 1', 'ZADD sorted 1 a'], settings: { 'hll-sparse-max-bytes': 50 } });
  });

  test.each([3000, 8000])('as they grow, with a sparse limit of %d bytes', (limit) => {
    const steps = [1, 10, 100, 500, 1000, 4000, 12_000].flatMap((count) => [
      add('k', count, count),
      add(`part${count}`, 0, count),
      ...['GET k', 'PFCOUNT k', `PFCOUNT k part${count}`, `PFMERGE union k part${count}`, 'GET union'],
    ]);
    return compare([...steps, 'PFDEBUG GETREG part100'], { settings: { 'hll-sparse-max-bytes': limit } });
  });

  test.each(['APPEND k hello', 'SETRANGE k 0 0123', 'SETRANGE k 4 x', 'SETRANGE k 4 \0', 'SETRANGE k 16 \x01\x01'])(
    'or the same errors, after %j',
    (damage) =>
      compare([
        'PFADD k a b c',
        damage,
        'PFCOUNT k',
        'PFCOUNT k k',
        'PFMERGE m k',
        'PFADD k d e f',
        'PFDEBUG TODENSE k',
      ]),
  );
});
