import { onTestFinished } from 'vitest';
import { startServer } from '../../listener/server';
import { connectRaw, type RawClient } from './raw-client';

/** A fresh `serve` for the current test. */
export async function serveForTest(options = {}) {
  const server = await startServer(0, options);
  onTestFinished(async () => {
    server.close();
    await server.closed;
  });
  return server;
}

/** Clients that are closed when the current test ends. */
export async function clientsForTest(port: number, count: number): Promise<RawClient[]> {
  const clients = [];
  for (let made = 0; made < count; made++) clients.push(await connectRaw(port));
  onTestFinished(() => {
    for (const client of clients) client.close();
  });
  return clients;
}
