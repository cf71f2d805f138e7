// Servers as hosts offer them: behind a proxy, or with commands turned off.
import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { connectDryRun } from '../../../runner/dry-run/dry-run-target';
import { connectLive } from '../../../runner/live/live-target';
import { ask, startCluster, useCleanup } from '../../support/deployments';
import { lacks, programPath } from '../../support/programs';
import { freePort, startRedis } from '../../support/redis-server';
import { address, bySha, evaluate, fcall, INCR, script } from './requests';

const keep = useCleanup();

test.skipIf(lacks('redis', 'nutcracker'))('runs and dry-runs through twemproxy, which closes on HELLO', async () => {
  const server = await keep(startRedis({ config: ['requirepass hunter2'] }));
  const port = await freePort();
  const file = path.join(server.folder, 'proxy.yml');
  const pool = [`listen: 127.0.0.1:${port}`, 'redis: true', 'redis_auth: hunter2', 'servers:'];
  writeFileSync(file, `pool:\n  ${pool.join('\n  ')}\n    - 127.0.0.1:${server.port}:1\n`);
  const options = ['-c', file, '-a', '127.0.0.1', '-s', `${await freePort()}`];
  const proxy = spawn(programPath('nutcracker'), options, { stdio: 'ignore' });
  await keep({ stop: () => proxy.kill('SIGKILL') });
  const url = `redis://:hunter2@127.0.0.1:${port}`;
  const target = await keep(vi.waitFor(() => connectLive(address(url)), { timeout: 50_000 }));

  expect((await target.run(bySha(INCR, ['n']))).reply).toBe(1);
  expect((await target.run(evaluate(INCR, ['n']))).reply).toBe(2);
  await expect(target.run(evaluate('return 1'))).rejects.toThrow(/It is a proxy.*script with no keys/);
  await expect(target.run(fcall('return 1', ['n']))).rejects.toThrow(/proxy/);
  expect((await (await keep(connectDryRun(address(url)))).run(evaluate(INCR, ['n']))).reply).toBe(3);
  expect(await ask(server, 'AUTH hunter2', 'GET n')).toBe('$1\r\n2\r\n');
  await expect(connectLive(address(`${url}/1`))).rejects.toThrow(/only database 0/);
  await expect(connectLive(address(url.replace('hunter2', 'wrong')))).rejects.toThrow(/authentication failed/);
  await expect(connectLive(address(url.replace(':hunter2@', '')))).rejects.toThrow(/needs a password/);
});

describe.skipIf(lacks('redis', 'redis-6.2'))('with commands turned off', () => {
  test('finds a cluster with no HELLO, also by MOVED alone', async () => {
    const { nodes, url } = await keep(startCluster('redis', undefined, ['rename-command HELLO ""']));
    await (await keep(connectLive(address(url)))).load(script(INCR));
    for (const node of nodes) await ask(node, 'ACL SETUSER app on >pw ~* +evalsha +incr');
    const limited = await keep(connectLive(address(`${url}?announced=trust`, { username: 'app', password: 'pw' })));
    for (const key of ['b', 'c', 'a']) expect((await limited.run(bySha(INCR, [key], false))).reply).toBe(1);
  });

  test.each([
    ['redis', ['rename-command FUNCTION ""'], /its host has turned them off$/],
    ['redis-6.2', [], /they need Redis 7/],
  ] as const)('says why %s has no Functions', async (program, config, reason) => {
    const target = await keep(connectLive(address((await keep(startRedis({ program, config: [...config] }))).url)));
    await expect(target.run(fcall('return 1'))).rejects.toThrow(reason);
  });
});
