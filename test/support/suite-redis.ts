import { afterAll, beforeAll } from 'vitest';
import { connectRaw, type RawClient } from './raw-client';
import { type RedisServer, startRedis } from './redis-server';

/** Starts a real Redis for the calling suite, and gives a client that works inside its tests. */
export function useRedis(options?: Parameters<typeof startRedis>[0]): Pick<RawClient, 'send'> {
  let server: RedisServer;
  let client: RawClient;
  beforeAll(async () => {
    server = await startRedis(options);
    client = await connectRaw(server.port);
  });
  afterAll(async () => {
    client.close();
    await server.stop();
  });
  return { send: (...argv) => client.send(...argv) };
}
