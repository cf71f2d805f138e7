// What passes between the thread that holds the sockets and the thread that holds the engine.
import type { Bytes } from '../core/bytes';

/** `taken` confirms the bytes up to the other side's last `mark`, so that neither side runs far ahead. */
export type WireMessage = [
  kind: 'open' | 'data' | 'mark' | 'taken' | 'close' | 'shutdown',
  socket: number,
  bytes?: Bytes,
];

const MARK_EVERY_BYTES = 2 ** 20;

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

  /** The sender should wait for a `taken`. */
  get full(): boolean {
    return this.bytes > 8 * MARK_EVERY_BYTES;
  }
}
