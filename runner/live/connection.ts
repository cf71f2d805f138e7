// The one user of @redis/client's connections. It is a bundle of its own, loaded only for a live server.
import type { ConnectionOptions } from 'node:tls';
import { createClient, ErrorReply } from '@redis/client';
import { type Bytes, toBuffer } from '../../core/bytes';
import type { Reply } from '../../core/reply';
import { replyDecoder } from './decode-reply';
import type { Endpoint } from './server-address';

/** One socket. It never reconnects, and never sends a command again. */
export interface Connection {
  readonly usable: boolean;
  /** Rejects if the reply is lost or late; the error's `code` is then ETIMEDOUT. Calls are pipelined in order. */
  call(argv: readonly Bytes[], timeoutMs: number): Promise<Reply>;
  close(): void;
}

export async function openConnection(
  endpoint: Endpoint,
  tls: ConnectionOptions | undefined,
  connectTimeout: number,
): Promise<Connection> {
  const socket = { ...endpoint, connectTimeout, reconnectStrategy: false as const };
  // With these options the client sends nothing of its own, and holds nothing back for a later connection.
  const client = createClient({
    socket: tls ? { ...socket, ...tls, tls: true } : socket,
    RESP: 2,
    disableOfflineQueue: true,
    disableClientInfo: true,
    maintNotifications: 'disabled',
    commandOptions: { timeout: undefined },
  });
  // Each failure also rejects the calls that it concerns, but one that comes between calls would be forgotten.
  let failure: Error | undefined;
  client.on('error', (error: Error) => {
    failure ??= error;
  });
  await client.connect();

  let waiting = 0;
  let overdue = false;
  return {
    get usable(): boolean {
      return client.isReady && !overdue;
    },
    async call(argv: readonly Bytes[], timeoutMs: number): Promise<Reply> {
      const { typeMapping, decode } = replyDecoder();
      let timer: NodeJS.Timeout | undefined;
      const late = new Promise<never>((_, reject) => {
        timer = setTimeout(() => {
          overdue = true;
          reject(Object.assign(new Error('timed out'), { code: 'ETIMEDOUT' }));
        }, timeoutMs);
      });
      waiting++;
      try {
        return decode(await Promise.race([client.sendCommand(argv.map(toBuffer), { typeMapping }), late]));
      } catch (error) {
        if (error instanceof ErrorReply) return decode(error);
        throw failure ?? error;
      } finally {
        clearTimeout(timer);
        // Other calls keep their own time limits.
        if (--waiting === 0 && overdue) client.destroy();
      }
    },
    close(): void {
      failure ??= new Error('it was closed from this side');
      client.destroy();
    },
  };
}
