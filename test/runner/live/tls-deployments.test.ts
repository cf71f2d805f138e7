import { beforeAll, describe, expect, test } from 'vitest';
import { connectDryRun } from '../../../runner/dry-run/dry-run-target';
import { connectLive } from '../../../runner/live/live-target';
import {
  ask,
  type Certificates,
  makeCertificates,
  startCluster,
  startTlsRedis,
  until,
  useCleanup,
} from '../../support/deployments';
import { lacks } from '../../support/programs';
import { address, evaluate, INCR, script } from './requests';

describe.skipIf(lacks('redis', 'openssl'))('over TLS', () => {
  const keep = useCleanup();
  let certificates: Certificates;
  const secured = (url = '', caFile = certificates.ca.cert) =>
    address(url, { tls: { caFile, certFile: certificates.client.cert, keyFile: certificates.client.key } });
  beforeAll(async () => {
    certificates = await keep(makeCertificates());
  });

  test('runs, loads and dry-runs on each node of a cluster', async () => {
    const { nodes } = await keep(startCluster('redis', certificates));
    const live = await keep(connectLive(secured(nodes[0].tlsUrl)));
    const dry = await keep(connectDryRun(secured(nodes[0].tlsUrl)));
    expect(await live.load(script(INCR))).toMatch(/^[\da-f]{40}$/);
    for (const key of ['b', 'c', 'a']) {
      expect((await live.run(evaluate(INCR, [key]))).reply).toBe(1);
      expect((await dry.run(evaluate(INCR, [key]))).reply).toBe(2);
    }
  });

  test('writes to the new primary at once after a Sentinel failover', async () => {
    const start = (config: string[], args?: string[]) =>
      keep(startTlsRedis(certificates, { config: ['tls-replication yes', ...config], args }));
    const primary = await start(['repl-diskless-sync-delay 0']);
    const replica = await start([`replicaof 127.0.0.1 ${primary.tlsPort}`]);
    await until(replica, 'INFO replication', /master_link_status:up/);
    const sentinel = await start([`sentinel monitor main 127.0.0.1 ${primary.tlsPort} 1`], ['--sentinel']);
    const url = `rediss+sentinel://127.0.0.1:${sentinel.tlsPort}/main`;
    await expect(connectLive(secured(url, certificates.stranger.cert))).rejects.toThrow(/trusted authority/);

    const live = await keep(connectLive(secured(url)));
    await live.run(evaluate(INCR, ['n']));
    await until(replica, 'GET n', /1\r\n1/);
    await until(sentinel, 'SENTINEL FAILOVER main', /^\+OK/);
    await until(sentinel, 'SENTINEL GET-MASTER-ADDR-BY-NAME main', new RegExp(`\n${replica.tlsPort}\r`));
    expect((await live.run(evaluate(INCR, ['n']))).reply).toBe(2);
    expect(await ask(replica, 'GET n')).toBe('$1\r\n2\r\n');

    await sentinel.stop();
    expect((await live.run(evaluate(INCR, ['n']))).reply).toBe(3);
  });
});
