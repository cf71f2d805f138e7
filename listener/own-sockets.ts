// Sockets on the engine's own thread, as two thread hops were most of a small request's time. While a script is busy,
// Node's event loop stands still there. Open sockets are then read by their descriptors, and a helper accepts new ones.
// Node has no public way to read a socket without its event loop. Where it gives no descriptor, as on Windows, none of
// this is used, and all sockets go through a `Relay`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readSync } from 'node:fs';
import type { Server, Socket } from 'node:net';
import { addressOf, openPort } from './listener';
import type { Link, OpenLink, SocketHandlers } from './wire';

const READ_BYTES = 64 * 1024;

/** Node takes a descriptor in its public API, but gives one only in this field. */
function descriptorOf(owner: Socket | Server): number | undefined {
  const descriptor = (owner as { _handle?: { fd?: number } })._handle?.fd ?? -1;
  return descriptor >= 0 ? descriptor : undefined;
}

class SocketLink implements Link {
  constructor(private readonly socket: Socket) {}

  get backlog(): number {
    return this.socket.destroyed ? 0 : this.socket.writableLength;
  }

  write(bytes: string): void {
    this.socket.write(bytes, 'latin1');
  }

  close(): void {
    this.socket.destroySoon();
  }
}

export class OwnSockets {
  /** The file descriptor of the listening socket. */
  descriptor?: number;
  private readonly sockets = new Map<Socket, SocketHandlers>();
  private buffer = Buffer.allocUnsafe(READ_BYTES);

  constructor(private readonly open: OpenLink) {}

  /** Gives the port, or nothing where sockets have no descriptors. */
  async listen(wanted: number): Promise<number | undefined> {
    const { server, port } = await openPort(wanted, (socket) => this.add(socket));
    this.descriptor = descriptorOf(server);
    if (this.descriptor !== undefined) return port;
    await once(server.close(), 'close');
    return undefined;
  }

  /** Reads what has come in, from the middle of a script. The event loop will see an end or a failure later. */
  takeWaiting(): void {
    for (const [socket, handlers] of this.sockets) {
      const length = this.read(socket);
      if (length === 0) continue;
      const chunk = this.buffer.subarray(0, length);
      this.buffer = Buffer.allocUnsafe(READ_BYTES);
      handlers.data(chunk);
    }
  }

  private read(socket: Socket): number {
    const descriptor = descriptorOf(socket);
    try {
      return descriptor === undefined ? 0 : readSync(descriptor, this.buffer);
    } catch {
      // Mostly EAGAIN: there is nothing to read.
      return 0;
    }
  }

  private add(socket: Socket): void {
    const handlers = this.open(new SocketLink(socket), addressOf(socket));
    this.sockets.set(socket, handlers);
    socket.on('data', handlers.data).on('drain', handlers.drained).on('end', handlers.end);
    socket.on('error', () => socket.destroy());
    socket.on('close', () => {
      this.sockets.delete(socket);
      handlers.end();
    });
  }
}

/** A thread cannot share a socket with another and then let go of it, but a process can. */
const ACCEPTING_PROGRAM = `
const server = require('net').createServer({ pauseOnConnect: true }, (socket) => process.send('', socket));
server.listen({ fd: 3 });
process.on('message', () => server.close(() => process.disconnect()));
process.on('disconnect', () => process.exit());`;

/** Accepts a busy thread's new connections on this one, until the returned function is called. */
export function acceptMeanwhile(descriptor: number, accept: (socket: Socket) => void): () => void {
  const helper = spawn(process.execPath, ['-e', ACCEPTING_PROGRAM], {
    stdio: ['ignore', 'ignore', 'ignore', descriptor, 'ipc'],
    // NODE_OPTIONS may load code or open a port. The rest may be needed to start Node, as ELECTRON_RUN_AS_NODE is.
    env: { ...process.env, NODE_OPTIONS: undefined },
  });
  // With no helper, new clients only wait for the script to end.
  helper.on('error', () => {});
  helper.on('message', (_, socket) => socket && accept(Object.assign(socket as Socket, { allowHalfOpen: true })));
  return () => helper.send('stop', () => {});
}
