import type { Bytes } from '../../../core/bytes';
import { ReplyError } from '../../errors';
import { MAX_ID, MAX_PART, makeId, type StreamId } from '../../values/stream/id';
import { parseInteger } from '../numbers';

const INVALID_ID = new ReplyError('ERR Invalid stream ID specified as stream command argument');

const LONGEST_ID = 127;
/** Each part is read by C's strtoull, so spaces, a sign and leading zeros pass. A zero byte ends the text. */
const ID = /^[ \t-\r]*\+?(\d+)(?:-[ \t-\r]*([+-]?\d+))?(?:\0|$)/;

/** `time-sequence`, or `time` alone. */
export function parseId(bytes: Bytes, defaultSequence = 0n): StreamId | undefined {
  const match = bytes.length <= LONGEST_ID && ID.exec(bytes);
  if (!match) return undefined;
  const time = BigInt(match[1]);
  const sequence = match[2] === undefined ? defaultSequence : BigInt(match[2]);
  if (time > MAX_PART || sequence > MAX_PART) return undefined;
  if (sequence >= 0n) return makeId(time, sequence);
  // A negative number is refused only in its usual spelling, and else wraps around.
  const wraps = sequence >= -MAX_PART && parseInteger(bytes.slice(bytes.indexOf('-') + 1)) === undefined;
  return wraps ? makeId(time, sequence & MAX_PART) : undefined;
}

export function idArgument(bytes: Bytes, defaultSequence?: bigint): StreamId {
  const id = parseId(bytes, defaultSequence);
  if (id === undefined) throw INVALID_ID;
  return id;
}

/** An ID, or `-` or `+` for the lowest or highest. */
export function boundArgument(bytes: Bytes, defaultSequence?: bigint): StreamId {
  if (bytes === '-') return 0n;
  return bytes === '+' ? MAX_ID : idArgument(bytes, defaultSequence);
}

/** The first ID of a range. After `(`, it is the next one. */
export function startArgument(bytes: Bytes): StreamId {
  if (bytes[0] !== '(') return boundArgument(bytes);
  const id = idArgument(bytes.slice(1));
  if (id === MAX_ID) throw new ReplyError('ERR invalid start ID for the interval');
  return id + 1n;
}

export function endArgument(bytes: Bytes): StreamId {
  if (bytes[0] !== '(') return boundArgument(bytes, MAX_PART);
  const id = idArgument(bytes.slice(1), MAX_PART);
  if (id === 0n) throw new ReplyError('ERR invalid end ID for the interval');
  return id - 1n;
}
