import { beforeAll, describe, expect, test } from 'vitest';
import { connectLive } from '../../../runner/live/live-target';
import { ask, useCleanup } from '../../support/deployments';
import { lacks } from '../../support/programs';
import { freePort, type RedisServer, startRedis } from '../../support/redis-server';
import { address, evaluate, INCR } from './requests';

describe.skipIf(lacks('redis'))('Sentinel', () => {
  const keep = useCleanup();
  let primary: RedisServer;
  let sentinel: RedisServer;
  const startPrimary = () => keep(startRedis({ config: ['requirepass hunter2'] }));
  const startSentinel = (...config: string[]) =>
    keep(
      startRedis({ args: ['--sentinel'], config: [`sentinel monitor main 127.0.0.1 ${primary.port} 1`, ...config] }),
    );
  const urlOf = ({ port }: { port: number }, name = 'main') => `redis+sentinel://:hunter2@127.0.0.1:${port}/${name}`;
  beforeAll(async () => {
    primary = await startPrimary();
    sentinel = await startSentinel();
  });

  test('finds the primary past a Sentinel that is down', async () => {
    const url = `redis+sentinel://:hunter2@127.0.0.1:${await freePort()},127.0.0.1:${sentinel.port}/main/1`;
    await (await keep(connectLive(address(url)))).run(evaluate(INCR, ['n']));
    expect(await ask(primary, 'AUTH hunter2', 'SELECT 1', 'GET n')).toBe('$1\r\n1\r\n');
  });

  test("signs in to a Sentinel with the primary's password, or with its own", async () => {
    const same = await keep(connectLive(address(urlOf(await startSentinel('requirepass hunter2')))));
    const url = urlOf(await startSentinel('requirepass other'));
    const own = await keep(connectLive(address(url, { sentinelPassword: 'other' })));
    for (const target of [same, own]) expect((await target.run(evaluate('return 1'))).reply).toBe(1);
    await expect(connectLive(address(url))).rejects.toThrow(/no Sentinel named the primary.*authentication failed/);
  });

  test('names each mix-up', async () => {
    await expect(connectLive(address(urlOf(sentinel, 'other')))).rejects.toThrow(/knows no primary named other/);
    await expect(connectLive(address(urlOf(primary)))).rejects.toThrow(/is not a Sentinel/);
    await expect(connectLive(address(sentinel.url))).rejects.toThrow(/is a Sentinel.*redis\+sentinel:/);
  });

  test('follows the primary to another server', async () => {
    const target = await keep(connectLive(address(urlOf(sentinel))));
    const successor = await startPrimary();
    // What a failover does, without its waits.
    await ask(primary, 'AUTH hunter2', `REPLICAOF 127.0.0.1 ${successor.port}`, 'CLIENT KILL TYPE normal');
    await expect(connectLive(address(urlOf(sentinel)))).rejects.toThrow(/failover is under way/);
    await ask(sentinel, 'SENTINEL REMOVE main', `SENTINEL MONITOR main 127.0.0.1 ${successor.port} 1`);
    await target.run(evaluate(INCR, ['n']));
    expect(await ask(successor, 'AUTH hunter2', 'GET n')).toBe('$1\r\n1\r\n');
  });
});
