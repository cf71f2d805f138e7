import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import type { MessagePort } from 'node:worker_threads';
import { UserError } from '../core/user-error';
import { Backlog, type WireMessage } from './wire';

export interface Listener {
  port: number;
  /** Settles once the port is free again, after `close` or a client's SHUTDOWN. */
  closed: Promise<unknown>;
  close(): void;
}

/** Listens on 127.0.0.1, and only carries bytes to and from the `Host` at the other end of `wire`. */
export async function listen(port: number, wire: MessagePort): Promise<Listener> {
  const sockets = new Map<number, { socket: Socket; backlog: Backlog }>();
  const post = (...message: WireMessage): void => wire.postMessage(message);
  let lastId = 0;

  // Half open, as a client may end its side and still wait for replies.
  const server = createServer({ noDelay: true, allowHalfOpen: true }, (socket) => {
    const id = ++lastId;
    const backlog = new Backlog();
    sockets.set(id, { socket, backlog });
    post('open', id, `${socket.remoteAddress}:${socket.remotePort}`);
    socket.on('data', (chunk) => {
      post('data', id, chunk.toString('latin1'));
      if (backlog.add(chunk.length)) post('mark', id);
      if (backlog.full) socket.pause();
    });
    socket.on('end', () => post('close', id));
    socket.on('error', () => socket.destroy());
    socket.on('close', () => {
      sockets.delete(id);
      post('close', id);
    });
  });

  function close(): void {
    server.close();
    for (const { socket } of sockets.values()) socket.destroy();
    wire.close();
  }

  try {
    await once(server.listen(port, '127.0.0.1'), 'listening');
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw new UserError(
      `cannot listen on 127.0.0.1:${port}: ${code === 'EADDRINUSE' ? 'the port is in use' : message}`,
    );
  }

  wire.on('message', ([kind, id, bytes = '']: WireMessage) => {
    if (kind === 'shutdown') return close();
    const open = sockets.get(id);
    if (!open) return;
    const { socket, backlog } = open;
    if (kind === 'data') socket.write(bytes, 'latin1');
    else if (kind === 'mark') socket.write('', () => post('taken', id));
    else if (kind === 'close') socket.destroySoon();
    else {
      backlog.taken();
      if (!backlog.full) socket.resume();
    }
  });
  return { port: (server.address() as AddressInfo).port, closed: once(server, 'close'), close };
}
