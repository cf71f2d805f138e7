import { once } from 'node:events';
import { type AddressInfo, createServer, type Server, type Socket } from 'node:net';
import type { MessagePort } from 'node:worker_threads';
import { UserError } from '../core/user-error';
import { Backlog, MAX_BACKLOG, type WireMessage } from './wire';

export interface Listener {
  port: number;
  /** Settles once the port is free again, after `close` or a client's SHUTDOWN. */
  closed: Promise<unknown>;
  close(): void;
}

/** Listens on 127.0.0.1. Port 0 picks a free one. */
export async function openPort(
  port: number,
  accept: (socket: Socket) => void,
): Promise<{ server: Server; port: number }> {
  // Half open, as a client may end its side and still wait for replies.
  const server = createServer({ noDelay: true, allowHalfOpen: true }, accept);
  try {
    await once(server.listen(port, '127.0.0.1'), 'listening');
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw new UserError(
      `cannot listen on 127.0.0.1:${port}: ${code === 'EADDRINUSE' ? 'the port is in use' : message}`,
    );
  }
  return { server, port: (server.address() as AddressInfo).port };
}

export function addressOf(socket: Socket): string {
  return `${socket.remoteAddress}:${socket.remotePort}`;
}

/** Carries the bytes of sockets to and from the `Host` at the other end of a wire. */
export class Relay {
  private readonly sockets = new Map<number, { socket: Socket; backlog: Backlog }>();
  private lastId = 0;

  constructor(
    private readonly wire: MessagePort,
    private readonly onShutdown: () => void,
  ) {
    wire.on('message', (message: WireMessage) => this.receive(message));
  }

  add(socket: Socket): void {
    const id = ++this.lastId;
    const backlog = new Backlog();
    this.sockets.set(id, { socket, backlog });
    this.post('open', id, addressOf(socket));
    socket.on('data', (chunk) => {
      this.post('data', id, chunk.toString('latin1'));
      if (backlog.add(chunk.length)) this.post('mark', id);
      if (backlog.bytes > MAX_BACKLOG) socket.pause();
    });
    socket.on('end', () => this.post('close', id));
    socket.on('error', () => socket.destroy());
    socket.on('close', () => {
      this.sockets.delete(id);
      this.post('close', id);
    });
  }

  close(): void {
    for (const { socket } of this.sockets.values()) socket.destroy();
    this.wire.close();
  }

  private post(...message: WireMessage): void {
    this.wire.postMessage(message);
  }

  private receive([kind, id, bytes = '']: WireMessage): void {
    if (kind === 'shutdown') this.onShutdown();
    const open = this.sockets.get(id);
    if (!open) return;
    const { socket, backlog } = open;
    if (kind === 'data') socket.write(bytes, 'latin1');
    else if (kind === 'mark') socket.write('', () => this.post('taken', id));
    else if (kind === 'close') socket.destroySoon();
    else {
      backlog.taken();
      if (backlog.bytes <= MAX_BACKLOG) socket.resume();
    }
  }
}

/** Listens on this thread, and only carries bytes. So it also takes clients while the engine's thread is paused. */
export async function listen(wanted: number, wire: MessagePort): Promise<Listener> {
  const close = (): void => {
    server.close();
    relay.close();
  };
  const { server, port } = await openPort(wanted, (socket) => relay.add(socket));
  const relay = new Relay(wire, close);
  return { port, closed: once(server, 'close'), close };
}
