// Building strings within the limits of the watchdog and of V8.
import { constants } from 'node:buffer';
import type { Bytes } from '../../core/bytes';
import { Abort } from '../watchdog';
import { reserve, spend } from './vm/running';

/** V8 joins strings lazily, and copies them when they are first read, unseen by the watchdog. From here, it must not. */
const EAGER_LENGTH = 256 * 1024;

/** Call it before making a string of this length. */
export function reserveString(length: number): void {
  reserve(length);
  if (length > constants.MAX_STRING_LENGTH) {
    throw new Abort(`ERR the embedded engine cannot hold a string of more than ${constants.MAX_STRING_LENGTH} bytes`);
  }
}

export function joinStrings(left: Bytes, right: Bytes): Bytes {
  if (left.length + right.length < EAGER_LENGTH) return left + right;
  reserveString(left.length + right.length);
  return [left, right].join('');
}

/** Collects the pieces of a string whose length is not known beforehand. */
export class StringBuilder {
  private readonly pieces: Bytes[] = [];
  private length = 0;

  add(piece: Bytes): void {
    this.pieces.push(piece);
    this.length += piece.length;
    spend(1);
  }

  build(separator: Bytes = ''): Bytes {
    reserveString(this.length + separator.length * Math.max(this.pieces.length - 1, 0));
    return this.pieces.join(separator);
  }
}
