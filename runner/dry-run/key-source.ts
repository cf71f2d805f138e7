import type { Bytes } from '../../core/bytes';
import type { Integer, Reply } from '../../core/reply';

/** One key of a live server, while it is copied. */
export interface KeySource {
  key: Bytes;
  /** Sends a read command to the key's node. Commands that are sent together share a round trip. */
  read(argv: Bytes[]): Promise<Reply>;
  /** The run's clock, in whole Unix milliseconds. */
  now: number;
  /** How far the run's clock is ahead of the server's, where that could be read. */
  clockShift?: number;
  note(text: string): void;
}

/** When something expires on the run's clock, from the server's time left and, if known, its absolute time. */
export function expiryOnRunClock({ now, clockShift }: KeySource, left: Integer, absolute?: Reply): Bytes {
  const known = clockShift !== undefined && (typeof absolute === 'number' || typeof absolute === 'bigint');
  const at = known && absolute >= 0 ? BigInt(absolute) + BigInt(clockShift) : BigInt(left) + BigInt(now);
  // The key was alive when read, and a time that has come would delete it.
  return `${at > now ? at : now + 1}`;
}
