import { once } from 'node:events';
import { createConnection } from 'node:net';
import { expect, test, vi } from 'vitest';
import { encodeReply } from '../../core/resp';
import { startServer } from '../../listener/server';
import { clientsForTest, serveForTest } from '../support/serve';

test('a port in use is named', async () => {
  const { port } = await serveForTest();
  await expect(startServer(port)).rejects.toThrow(`cannot listen on 127.0.0.1:${port}: the port is in use`);
});

test('a script that wrote is UNKILLABLE, and SHUTDOWN NOSAVE ends the server', async () => {
  const server = await serveForTest();
  const [runner, other] = await clientsForTest(server.port, 2);
  await other.send('CONFIG', 'SET', 'busy-reply-threshold', '10');
  runner.write(encodeReply(['EVAL', "redis.call('SET', 'k', 1) while true do end", '0'], 2));
  await vi.waitFor(async () => expect(await other.send('SCRIPT', 'KILL')).toMatch(/^-UNKILLABLE/), 20_000);
  await expect(other.send('SHUTDOWN', 'NOSAVE')).rejects.toThrow('connection closed');
  await server.closed;
});

test.each([false, true])(
  'a client that connects during a busy script can kill it, and stays (relayed: %s)',
  async (relays) => {
    const { port } = await serveForTest({ relays });
    for (let round = 0; round < 2; round++) {
      const [runner, other] = await clientsForTest(port, 2);
      await other.send('CONFIG', 'SET', 'busy-reply-threshold', '10');
      const running = runner.send('EVAL', 'while true do end', '0');
      await vi.waitFor(async () => expect(await other.send('PING')).toMatch(/^-BUSY/), 20_000);
      const [late] = await clientsForTest(port, 1);
      expect(await late.send('GET', 'k')).toMatch(/^-BUSY/);
      expect(await late.send('SCRIPT', 'KILL')).toBe('+OK\r\n');
      expect(await running).toMatch(/killed by user/);
      expect(await late.send('INCR', 'n')).toBe(`:${round + 1}\r\n`);
    }
  },
);

test('CLOCK.ADVANCE moves a fixed clock, expires keys and wakes blocked clients', async () => {
  const [client, blocked, listener] = await clientsForTest((await serveForTest({ now: 1_000_000 })).port, 3);
  await client.send('CONFIG', 'SET', 'notify-keyspace-events', 'Ex');
  await listener.send('SUBSCRIBE', '__keyevent@0__:expired');
  await client.send('SET', 'k', 'v', 'PX', '500000');
  const popped = blocked.send('BLPOP', 'list', '600');
  const isBlocked = async () => (await client.send('INFO', 'clients')).includes('blocked_clients:1');
  await vi.waitFor(async () => expect(await isBlocked()).toBe(true), 20_000);

  expect(await client.send('clock.advance', '599999')).toBe('+OK\r\n');
  expect(await client.send('TIME')).toBe(encodeReply(['1599', '999000'], 2));
  expect(await listener.read()).toContain('$1\r\nk\r\n');
  expect(await isBlocked()).toBe(true);
  await client.send('CLOCK.ADVANCE', '1');
  expect(await popped).toBe('*-1\r\n');
});

test('CLOCK.ADVANCE moves a running clock too, but not backwards, and not from a script', async () => {
  const [client] = await clientsForTest((await serveForTest()).port, 1);
  await client.send('SET', 'k', 'v', 'EX', '3600');
  for (const words of [['-1'], ['1.5'], [], ['1', '2'], ['9'.repeat(20)]]) {
    expect(await client.send('CLOCK.ADVANCE', ...words)).toMatch(/^-ERR/);
  }
  expect(await client.send('EVAL', "redis.call('CLOCK.ADVANCE', 1e7)", '0')).toMatch(/Unknown Redis command/);
  expect(await client.send('EXISTS', 'k')).toBe(':1\r\n');
  await client.send('CLOCK.ADVANCE', '3600001');
  expect(await client.send('EXISTS', 'k')).toBe(':0\r\n');
});

test.each([false, true])('a client that ends its side still gets every large reply (relayed: %s)', async (relays) => {
  const { port } = await serveForTest({ relays });
  const value = 'x'.repeat(2 ** 20);
  const socket = createConnection({ host: '127.0.0.1', port });
  socket.end(encodeReply(['SET', 'k', value], 2).repeat(20) + 'GET k\r\n'.repeat(40));
  let received = 0;
  socket.on('data', (chunk) => {
    received += chunk.length;
  });
  await once(socket, 'close');
  expect(received).toBe(20 * '+OK\r\n'.length + 40 * encodeReply(value, 2).length);
});

test('settings that would promise what the engine lacks are refused', async () => {
  const [client] = await clientsForTest((await serveForTest()).port, 1);
  for (const setting of [
    ['appendonly', 'yes'],
    ['cluster-node-timeout', '100'],
    ['requirepass', 'x'],
  ]) {
    expect(await client.send('CONFIG', 'SET', ...setting)).toContain('not implemented by the embedded engine');
  }
  expect(await client.send('CONFIG', 'SET', 'maxmemory', '0')).toBe('+OK\r\n');
});

test('INFO tells of the process, and COMMAND DOCS has the summaries that redis-cli shows', async () => {
  const [client] = await clientsForTest((await serveForTest()).port, 1);
  const info = await client.send('INFO');
  expect(info).toContain(`process_id:${process.pid}\r\n`);
  expect(info).toMatch(/used_memory:\d{7,}\r\nused_memory_human:\d+\.\d\dM\r\n.*used_cpu_user:\d/s);
  expect(await client.send('COMMAND', 'DOCS', 'get')).toContain('summary');
});
