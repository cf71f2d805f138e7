// The byte stream between a thread that holds sockets and the thread that holds the engine.
import { type MessagePort, receiveMessageOnPort } from 'node:worker_threads';
import { type Bytes, toBuffer } from '../core/bytes';

/** `taken` confirms the bytes up to the other side's last `mark`, so that neither side runs far ahead. */
export type WireMessage = [
  kind: 'open' | 'data' | 'mark' | 'taken' | 'close' | 'shutdown',
  socket: number,
  bytes?: Bytes,
];

const MARK_EVERY_BYTES = 2 ** 20;
/** A sender that is further ahead than this waits. */
export const MAX_BACKLOG = 8 * MARK_EVERY_BYTES;

/** Writes to a client's socket, which is on this thread or another. */
export interface Link {
  /** How many bytes were written, and not yet taken. */
  readonly backlog: number;
  write(bytes: Bytes): void;
  /** Closes the socket, once all is sent. */
  close(): void;
}

/** The host's handlers for the events of one socket. */
export interface SocketHandlers {
  data(chunk: Buffer): void;
  /** The link's backlog has shrunk. */
  drained(): void;
  end(): void;
}

export type OpenLink = (link: Link, address: string) => SocketHandlers;

/** Counts what one side has sent for one socket, and the other has not yet taken. */
export class Backlog {
  bytes = 0;
  private unmarked = 0;
  private readonly marks: number[] = [];

  /** Returns whether a `mark` is due. */
  add(bytes: number): boolean {
    this.bytes += bytes;
    this.unmarked += bytes;
    if (this.unmarked < MARK_EVERY_BYTES) return false;
    this.marks.push(this.unmarked);
    this.unmarked = 0;
    return true;
  }

  taken(): void {
    this.bytes -= this.marks.shift() ?? 0;
  }
}

/** The engine's end of a wire. */
export class WireLinks {
  private readonly sockets = new Map<number, { handlers: SocketHandlers; backlog: Backlog }>();

  constructor(
    private readonly wire: MessagePort,
    private readonly open: OpenLink,
  ) {
    wire.on('message', (message: WireMessage) => this.receive(message));
  }

  /** For the middle of a script. It takes only so much, so that a chatty client cannot starve the script. */
  takeWaiting(): void {
    for (let taken = 0; taken < 64; taken++) {
      const next = receiveMessageOnPort(this.wire);
      if (!next) return;
      this.receive(next.message);
    }
  }

  shutDown(): void {
    this.post('shutdown', 0);
  }

  private post(...message: WireMessage): void {
    this.wire.postMessage(message);
  }

  private receive([kind, id, bytes = '']: WireMessage): void {
    const socket = this.sockets.get(id);
    if (kind === 'open') this.add(id, bytes);
    else if (kind === 'data') socket?.handlers.data(toBuffer(bytes));
    else if (kind === 'mark') this.post('taken', id);
    else if (kind === 'close') socket?.handlers.end();
    else {
      socket?.backlog.taken();
      socket?.handlers.drained();
    }
  }

  private add(id: number, address: string): void {
    const backlog = new Backlog();
    const link: Link = {
      get backlog(): number {
        return backlog.bytes;
      },
      write: (bytes) => {
        this.post('data', id, bytes);
        if (backlog.add(bytes.length)) this.post('mark', id);
      },
      close: () => {
        this.sockets.delete(id);
        this.post('close', id);
      },
    };
    this.sockets.set(id, { backlog, handlers: this.open(link, address) });
  }
}
