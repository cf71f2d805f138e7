import { expect, onTestFinished, test } from 'vitest';
import { folderWith } from '../support/cli';
import { lacks } from '../support/programs';
import { startRedis } from '../support/redis-server';

const FILES = {
  'unlock.lua': "redis.call('SET', KEYS[1], 'x')\nreturn redis.call('DELEX', KEYS[1])",
  'unlock.test.yaml': 'cases:\n  - name: unlocks\n    keys: [k]\n    reply: 1\n',
  'other.lua': "return redis.call('GET', 'other')",
};

test("run and test heed the project's target, and --target takes its place", async () => {
  const { cli } = folderWith({ ...FILES, '.redis-lua.json': '{ "target": "redis-7.2" }' });
  expect((await cli('run', 'unlock.lua', 'k')).stdout).toContain('Unknown Redis command');
  expect((await cli('run', '--target', 'redis-8.4', 'unlock.lua', 'k')).stdout).toBe('(integer) 1\n');
  expect((await cli('test')).code).toBe(1);
  expect((await cli('test', '--target', 'Redis-8.8')).code).toBe(0);
});

test('lint takes --target', async () => {
  const { cli } = folderWith(FILES);
  expect((await cli('lint', 'unlock.lua')).stdout).not.toContain('newer-than-target');
  expect((await cli('lint', 'unlock.lua', '--target', 'valkey-9')).stdout).toContain('newer-than-target');
});

test('--cluster and the project file apply the rules of a cluster', async () => {
  expect((await folderWith(FILES).cli('run', '--cluster', 'other.lua', 'k')).stdout).toContain('non local key');
  const { cli } = folderWith({ ...FILES, '.redis-lua.json': '{ "cluster": true }' });
  expect((await cli('run', 'other.lua', 'a', 'b')).stdout).toContain('CROSSSLOT');
});

test.each(['run unlock.lua', 'test', 'serve', 'lint'])(
  '%s lists the known targets for an unknown one',
  async (line) => {
    const { code, stderr } = await folderWith(FILES).cli(...line.split(' '), '--target', 'redis-5');
    expect(stderr).toMatch(/unknown target "redis-5"\. The known targets are redis-6\.2, .*valkey-9\.1/);
    expect(code).toBe(2);
  },
);

test.skipIf(lacks('valkey'))("a dry run takes on its server's version", async () => {
  const server = await startRedis({ program: 'valkey' });
  onTestFinished(() => server.stop());
  const { cli } = folderWith({ ...FILES, '.redis-lua.json': '{ "target": "redis-8.8" }' });
  const dry = await cli('run', 'unlock.lua', '--url', server.url, '--dry-run', 'k');
  const real = await cli('run', 'unlock.lua', '--url', server.url, 'k');
  expect(real.stdout).toContain('Unknown command called from script');
  expect(dry.stdout).toBe(real.stdout);
});
