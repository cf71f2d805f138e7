import dns from 'node:dns';
import path from 'node:path';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { connectLive } from '../../../runner/live/live-target';
import type { ServerAddress } from '../../../runner/live/server-address';
import { ask, makeCertificates, PRODUCTS, startListener, startTlsRedis, useCleanup } from '../../support/deployments';
import { lacks } from '../../support/programs';
import { freePort, type RedisServer, startRedis } from '../../support/redis-server';
import { address, evaluate, INCR } from './requests';

const keep = useCleanup();

async function replyOf(server: ServerAddress, source = 'return 1') {
  const target = await keep(connectLive(server));
  return (await target.run(evaluate(source, ['n']))).reply;
}

/** Makes every name resolve as given, so that no test asks a real name server. */
async function withLookup(answer: (callback: (...result: unknown[]) => void) => void, work: () => Promise<unknown>) {
  const lookup = vi.spyOn(dns, 'lookup').mockImplementation((...args: unknown[]) => {
    setImmediate(answer, args.at(-1) as never);
  });
  await work().finally(() => lookup.mockRestore());
}

describe('with no Redis there', () => {
  test('says that the connection was refused', async () => {
    const port = await freePort();
    await expect(connectLive(address(`redis://:hunter2@127.0.0.1:${port}`))).rejects.toThrow(
      `cannot connect to 127.0.0.1:${port}: the connection was refused`,
    );
  });

  test('says that the host is unknown', () =>
    withLookup(
      (callback) => callback(Object.assign(new Error('getaddrinfo'), { code: 'ENOTFOUND' })),
      () => expect(connectLive(address('redis://cache.test:1'))).rejects.toThrow(/host name is unknown/),
    ));

  test('says that the socket is missing', async () => {
    const endpoints = [{ path: path.join(__dirname, 'missing.sock') }];
    await expect(connectLive({ endpoints, db: 0 })).rejects.toThrow(/no such socket/);
  });

  test.each(['redis', 'rediss'])('gives up on a silent listener, over %s', async (scheme) => {
    const { port } = await keep(startListener(() => {}));
    await expect(connectLive(address(`${scheme}://127.0.0.1:${port}`), 50)).rejects.toThrow(
      scheme === 'redis' ? /no answer within 50 ms.*use rediss:/ : /no answer within 50 ms.*use redis:/,
    );
  });

  test('says that another kind of server answered', async () => {
    const { url, port } = await keep(
      startListener((socket) => socket.on('data', () => socket.write('HTTP/1.1 400\r\n'))),
    );
    await expect(connectLive(address(url))).rejects.toThrow(/does not answer as a Redis server/);
    await expect(connectLive(address(`rediss://127.0.0.1:${port}`))).rejects.toThrow(/does not use TLS/);
  });
});

describe.skipIf(lacks(...PRODUCTS, 'openssl')).each(PRODUCTS)('on %s', (program) => {
  let server: RedisServer;
  const as = (credentials: string) => address(server.url.replace('//', `//${credentials}@`));
  beforeAll(async () => {
    const users = ['user ann on >pä@ss ~* +@all', 'user reader on >hunter2 ~n +@read', 'user open on nopass ~* +@all'];
    server = await keep(startRedis({ program, config: ['requirepass hunter2', 'unixsocket redis.sock', ...users] }));
  });

  test('signs in by password, or as a user, and keeps the password out of the label', async () => {
    for (const credentials of [':hunter2', 'ann:p%C3%A4%40ss', 'open:']) expect(await replyOf(as(credentials))).toBe(1);
    expect((await keep(connectLive(as(':hunter2')))).label).toBe(server.url);
  });

  test('tells a missing password from a wrong one, and from a missing permission', async () => {
    await expect(replyOf(address(server.url))).rejects.toThrow(/needs a password/);
    await expect(replyOf(as('ann:'))).rejects.toThrow(/needs a password/);
    await expect(replyOf(as('ann:hunter2'))).rejects.toThrow(/authentication failed/);
    await expect(replyOf(as('reader:hunter2'))).rejects.toThrow(/ACL does not let this user.*'eval'/);
  });

  test('uses a unix socket and a database', async () => {
    expect(await replyOf(address(`unix://:hunter2@${server.folder}/redis.sock?db=5`), INCR)).toBe(1);
    expect(await ask(server, 'AUTH hunter2', 'SELECT 5', 'GET n')).toBe('$1\r\n1\r\n');
    await expect(replyOf({ ...as(':hunter2'), db: 99 })).rejects.toThrow(/cannot select database 99/);
  });

  test('does not repeat a password that the server repeats', async () => {
    const { url } = await keep(startRedis({ program, config: ['rename-command AUTH ""'] }));
    const failure = await replyOf(address(url, { password: 'hunter2' })).catch(String);
    expect(failure).toMatch(/authentication failed/);
    expect(failure).not.toContain('hunter2');
  });

  test('verifies TLS, and presents a client certificate', async () => {
    const certificates = await keep(makeCertificates());
    const { ca, client, stranger } = certificates;
    const { tlsUrl, tlsPort } = await keep(startTlsRedis(certificates, { program }));
    const tls = { caFile: ca.cert, certFile: client.cert, keyFile: client.key };
    const over = (files: object, url = tlsUrl) => replyOf(address(url, { tls: { ...tls, ...files } }));
    expect(await over({})).toBe(1);
    await expect(over({ caFile: undefined })).rejects.toThrow(/not signed by a trusted authority/);
    expect(await over({ caFile: undefined, insecure: true })).toBe(1);
    const named = await keep(startTlsRedis(certificates, { program, identity: client }));
    await expect(over({}, named.tlsUrl)).rejects.toThrow(/for another host.*--sni/);
    expect(await over({ sni: 'client.test' }, named.tlsUrl)).toBe(1);
    await expect(over({ sni: 'other.test' }, named.tlsUrl)).rejects.toThrow(/for another host/);
    await expect(over({ caFile: stranger.cert })).rejects.toThrow(/not signed by a trusted authority/);
    await expect(over({ certFile: undefined, keyFile: undefined })).rejects.toThrow(/client certificate/);
    await expect(over({ certFile: stranger.cert, keyFile: stranger.key })).rejects.toThrow(/client certificate/);
    await expect(over({ keyFile: stranger.key })).rejects.toThrow(/cannot use the client certificate and its key/);
    await expect(over({ caFile: ca.key })).rejects.toThrow(/holds no certificate/);
    await expect(over({ caFile: `${ca.cert}.missing` })).rejects.toThrow(/cannot read the TLS file .*no such file/);
    await expect(replyOf(address(`redis://127.0.0.1:${tlsPort}`))).rejects.toThrow(/use rediss:/);
    await withLookup(
      (callback) => callback(null, [{ address: '127.0.0.1', family: 4 }]),
      () => expect(over({}, `rediss://cache.test:${tlsPort}`)).rejects.toThrow(/certificate is for another host/),
    );
  });
});
