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

test('a client that ends its side still gets every reply, however large', async () => {
  const { port } = await serveForTest();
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
