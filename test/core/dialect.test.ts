import { expect, test } from 'vitest';
import { dialectOf } from '../../core/dialect/dialect';
import { checkTarget, describeTarget, TARGETS, targetOf, versionNumber } from '../../core/dialect/releases';
import { TABLE } from '../../core/dialect/table';

test.each([
  ['redis-7', 'Redis 7.0'],
  ['Valkey-9', 'Valkey 9.0'],
  ['redis-7.1', 'Redis 7.1'],
  ['redis-6.2.14', 'Redis 6.2'],
])('%s is %s', (target, name) => {
  expect(describeTarget(checkTarget(target))).toBe(name);
});

test.each(['redis', '7.2', 'redis-5', 'redis-99', 'valkey-6', 'memcached-1.6'])('%s is unknown', (target) => {
  expect(() => checkTarget(target)).toThrow(TARGETS.join(', '));
});

test('a project file may name a Redis before 6.2, which lacks the newer commands', () => {
  const dialect = dialectOf(checkTarget('redis-5', true));
  expect(['xadd', 'getex'].map((name) => dialect.commands.has(name))).toEqual([true, false]);
});

test('Valkey has what Redis 7.2.4 had, and not what Redis added later', () => {
  expect(dialectOf('valkey-7.2')).toMatchObject({ setListpacks: true, osLibrary: false, redisVersion: '7.2.4' });
  expect(dialectOf('valkey-9.1')).toMatchObject({ jsonArrayMarks: false, osLibrary: true });
});

test("a server that is newer than the table gets its product's last column", () => {
  expect(dialectOf(targetOf('valkey', '10.0.0-rc1'))).toMatchObject({ version: '10.0.0', errorNamesScript: false });
  expect(targetOf(undefined, undefined)).toBeUndefined();
});

test("each row lists Redis's releases in order, and then Valkey's", () => {
  for (const [name, { oldest: _, ...changes }] of Object.entries(TABLE)) {
    const ranks = Object.keys(changes).map(
      (release) => versionNumber(release.split('-')[1]) + (release[0] === 'v' ? 2 ** 30 : 0),
    );
    expect(ranks, name).toEqual(ranks.toSorted((a, b) => a - b));
  }
});
