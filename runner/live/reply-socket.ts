import { once } from 'node:events';
import { connect } from 'node:net';
import { type ConnectionOptions, connect as connectTls } from 'node:tls';
import type { Bytes } from '../../core/bytes';
import type { Reply } from '../../core/reply';
import { encodeReply } from '../../core/resp';
import { ReplyReader } from './reply-reader';
import type { Endpoint, TcpEndpoint } from './server-address';

/** One socket that takes commands and gives replies. It never reconnects, and never sends a command again. */
export interface ReplySocket {
  readonly usable: boolean;
  /** The IP address and port of each end. A unix socket has none. */
  readonly ends?: { local: TcpEndpoint; remote: TcpEndpoint };
  /** Rejects if the reply is lost or late; the error's `code` is then ETIMEDOUT. Calls are pipelined in order. */
  call(argv: readonly Bytes[], timeoutMs: number): Promise<Reply>;
  close(): void;
}

const timedOut = (): Error => Object.assign(new Error('timed out'), { code: 'ETIMEDOUT' });

/** Whether the other side ended the connection. */
export function wasClosed(error: unknown): boolean {
  return /^(ECONNRESET|EPIPE)$/.test(`${(error as NodeJS.ErrnoException).code}`);
}

export async function openSocket(
  endpoint: Endpoint,
  tls: ConnectionOptions | undefined,
  connectTimeoutMs: number,
): Promise<ReplySocket> {
  const socket = tls ? connectTls({ ...endpoint, ...tls }) : connect(endpoint);
  socket.setNoDelay().setKeepAlive(true, 5000);
  /** By the number of the call, counted from 0. */
  const waiting = new Map<number, { resolve(reply: Reply): void; reject(error: Error): void }>();
  let sent = 0;
  let answered = 0;
  const reader = new ReplyReader((reply) => {
    const call = waiting.get(answered);
    if (!call) throw new Error('the server sent a reply to no command');
    waiting.delete(answered++);
    call.resolve(reply);
  });
  let failure: Error | undefined;
  const fail = (error: Error): void => {
    failure ??= error;
    socket.destroy();
    for (const { reject } of waiting.values()) reject(failure);
    waiting.clear();
  };
  socket.on('error', fail);
  socket.on('close', () => fail(Object.assign(new Error('the server closed it'), { code: 'ECONNRESET' })));
  socket.on('data', (chunk: Buffer) => {
    try {
      reader.push(chunk);
    } catch (error) {
      fail(error as Error);
    }
  });
  const connectTimer = setTimeout(() => socket.destroy(timedOut()), connectTimeoutMs);
  await once(socket, tls ? 'secureConnect' : 'connect').finally(() => clearTimeout(connectTimer));

  const local = { host: `${socket.localAddress}`, port: Number(socket.localPort) };
  const remote = { host: `${socket.remoteAddress}`, port: Number(socket.remotePort) };
  let running = 0;
  let overdue = false;
  return {
    ends: 'path' in endpoint ? undefined : { local, remote },
    get usable(): boolean {
      return !failure && !overdue;
    },
    async call(argv: readonly Bytes[], timeoutMs: number): Promise<Reply> {
      if (failure) throw failure;
      let timer: NodeJS.Timeout | undefined;
      running++;
      try {
        return await new Promise<Reply>((resolve, reject) => {
          waiting.set(sent++, { resolve, reject });
          timer = setTimeout(() => {
            overdue = true;
            reject(timedOut());
          }, timeoutMs);
          // The commands of one turn of the event loop go out together.
          socket.cork();
          socket.write(encodeReply([...argv], 2), 'latin1');
          process.nextTick(() => socket.uncork());
        });
      } finally {
        clearTimeout(timer);
        // Other calls keep their own time limits.
        if (--running === 0 && overdue) fail(timedOut());
      }
    },
    close: () => fail(new Error('it was closed from this side')),
  };
}
