import fc from 'fast-check';
import { describe, test } from 'vitest';
import { anyCall, commandsOf } from '../../support/command-generator';
import { type Tree, useDifferential } from '../../support/differential';
import { lacks } from '../../support/programs';
import { GEO_WORDS } from '../../support/vocabularies';

describe.skipIf(lacks('redis'))('geo commands answer as Redis does', () => {
  const { compare, fuzz } = useDifferential();
  const points = fc.sample(fc.tuple(GEO_WORDS.longitude, GEO_WORDS.latitude), 200);
  const world = points.map((point, at) => `GEOADD k1 ${point.join(' ')} ${at.toString(36)}`);
  const calls = anyCall(commandsOf('geo'), GEO_WORDS, { geoadd: 3 });
  // The last digit of a stored distance is up to the server's C library.
  const withoutStoredDistances = calls.filter((argv) => !argv.includes('STOREDIST'));

  test('to random commands', () =>
    fuzz(withoutStoredDistances, { setup: ['SET text 1', 'GEOADD k1 13 38 a 14 38 b'] }));

  test('in the same order among many points, tied or unsorted', () =>
    fuzz(withoutStoredDistances, { setup: world, runs: 10 }));

  test('with stored distances to fourteen digits', () => {
    const rounded = (reply: Tree): Tree =>
      Array.isArray(reply)
        ? reply.map(rounded)
        : reply.replace(/^(?:\$\d+\r\n|,)(\d+\.\d+)$/, (_, n) => Number(n).toPrecision(14));
    return compare([...world, 'GEOSEARCHSTORE k2 k1 FROMLONLAT 12.5 37.5 BYRADIUS 300 km STOREDIST'], {
      normalize: rounded,
    });
  });

  test('with every digit of the distances between well-known places', () =>
    compare([
      'GEOADD Sicily 13.361389 38.115556 Palermo 15.087269 37.502669 Catania 12.758489 38.788135 edge',
      'GEORADIUS Sicily 15 37 400 km STOREDIST distances',
    ]));

  test('with scores that are not geohashes', () =>
    compare([
      'ZADD k -5 a 1e30 b 0.5 c inf d -inf e 1e19 f 123456789012345678 g',
      'GEOPOS k a b c d e f g',
      'GEOHASH k a b c d e f g',
    ]));
});
