import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { bundlePath } from '../core/bundle-path';
import { lacks, programPath } from './support/programs';
import { type RedisServer, startRedis } from './support/redis-server';

const REPLIES = {
  'add-if-exists': '(integer) 1\n',
  'add-if-exists-buggy': '(integer) 0\n',
  'decrease-score': '"7.5"\n',
  leaderboard: '1) (integer) 3\n2) 1) "hare"\n   2) "61.5"\n   3) "otter"\n   4) "63"\n   5) "badger"\n   6) "64.75"\n',
  'pay-debt': '1) (integer) 70\n2) (integer) 15\n',
  'queue-url': '(integer) 1\n',
  'queue-url-buggy': '(integer) 0\n',
  'rate-limit': '1) (integer) 1\n2) (integer) 2\n',
  'remove-evens': '(integer) 4\n',
};

const cli = (...args: string[]) =>
  spawnSync(process.execPath, [bundlePath('cli'), ...args], { cwd: 'examples', encoding: 'utf8' });

/** A setup file starts with the command line that runs its example. */
function example(name: string) {
  const [heading, ...lines] = readFileSync(`examples/${name}.setup`, 'utf8').split('\n');
  return { args: heading.split(' ').slice(2), setup: lines.filter((line) => !line.startsWith('#')).join('\n') };
}

test('every example is listed here', () => {
  const scripts = readdirSync('examples').filter((file) => file.endsWith('.lua'));
  expect(scripts.sort()).toEqual(
    Object.keys(REPLIES)
      .map((name) => `${name}.lua`)
      .sort(),
  );
});

test.each(Object.entries(REPLIES))('%s runs on the engine', (name, reply) => {
  expect(cli(...example(name).args)).toMatchObject({ status: 0, stdout: reply, stderr: '' });
});

test('only the examples of bugs have findings', () => {
  const findings = JSON.parse(cli('lint', '--format', 'json').stdout);
  expect(findings.map(({ file, rule }) => [file, rule])).toEqual([
    ['add-if-exists-buggy.lua', 'status-reply'],
    ['queue-url-buggy.lua', 'integer-truthiness'],
    ['shop/coupons.mjs', 'integer-truthiness'],
  ]);
});

describe.skipIf(lacks('redis', 'redis-cli'))('real Redis', () => {
  let redis: RedisServer;
  beforeAll(async () => {
    redis = await startRedis();
  });
  afterAll(() => redis.stop());

  test.each(Object.entries(REPLIES))('gives the same reply for %s', (name, reply) => {
    const { args, setup } = example(name);
    const redisCli = (more: string[], input?: string) =>
      execFileSync(programPath('redis-cli'), ['-p', `${redis.port}`, '--no-raw', ...more], {
        cwd: 'examples',
        input,
        encoding: 'utf8',
      });
    redisCli([], `FLUSHALL\n${setup}`);
    expect(redisCli(['--eval', ...args.slice(1, args.indexOf('--setup'))])).toBe(reply);
  });
});
