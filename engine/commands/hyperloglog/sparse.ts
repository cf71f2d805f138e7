import type { Bytes } from '../../../core/bytes';
import { ReplyError } from '../../errors';
import { REGISTER_COUNT } from './estimate';

/**
 * The sparse encoding is a row of runs of equal registers: `00llllll` for up to 64 zeros, `01llllll llllllll` for
 * more, and `1rrrrrll` for up to four of one rank. Lengths and ranks are stored less one.
 */
export interface Run {
  rank: number;
  length: number;
  bytes: number;
}

const CORRUPT = new ReplyError('INVALIDOBJ Corrupted HLL object detected');

const HIGHEST_RANK = 32;
const LONGEST_RANKED_RUN = 4;
/** After a change, Redis looks at this many runs for ones to join. We stop as early, so that our bytes equal its. */
const JOIN_WINDOW = 5;

function runAt(runs: Bytes, at: number): Run {
  const code = runs.charCodeAt(at);
  const ranked = code >= 0x80;
  const long = !ranked && code >= 0x40;
  const stored = long ? ((code & 0x3f) << 8) | runs.charCodeAt(at + 1) : code & (ranked ? 3 : 0x3f);
  return { rank: ranked ? ((code >> 2) & 0x1f) + 1 : 0, length: stored + 1, bytes: long ? 2 : 1 };
}

export function encodeRun(rank: number, length: number): Bytes {
  if (length === 0) return '';
  if (rank > 0) return String.fromCharCode(0x80 | ((rank - 1) << 2) | (length - 1));
  if (length <= 64) return String.fromCharCode(length - 1);
  return String.fromCharCode(0x40 | ((length - 1) >> 8), (length - 1) & 0xff);
}

export function* decodeRuns(runs: Bytes): Generator<Run> {
  for (let at = 0; at < runs.length; ) {
    const run = runAt(runs, at);
    at += run.bytes;
    yield run;
  }
}

/** Raises each of `registers` to its rank in the runs. */
export function mergeSparse(runs: Bytes, registers: Uint8Array): void {
  let first = 0;
  for (let position = 0; position < runs.length; ) {
    const { rank, length, bytes } = runAt(runs, position);
    position += bytes;
    if (first + length > REGISTER_COUNT) throw CORRUPT;
    if (rank > 0) for (let at = first; at < first + length; at++) registers[at] = Math.max(registers[at], rank);
    first += length;
  }
  if (first !== REGISTER_COUNT) throw CORRUPT;
}

/** The runs with one register raised, or undefined if that takes the dense encoding or more than `room` bytes. */
export function raiseSparse(runs: Bytes, register: number, rank: number, room: number): Bytes | undefined {
  if (rank > HIGHEST_RANK) return undefined;
  for (let at = 0, previous = 0, first = 0; at < runs.length; ) {
    const run = runAt(runs, at);
    if (register < first + run.length) {
      if (run.rank >= rank) return runs;
      const before = register - first;
      const pieces = encodeRun(run.rank, before) + encodeRun(rank, 1) + encodeRun(run.rank, run.length - before - 1);
      if (pieces.length > run.bytes && runs.length + pieces.length - run.bytes > room) return undefined;
      return joinRuns(runs.slice(0, at) + pieces + runs.slice(at + run.bytes), previous);
    }
    previous = at;
    at += run.bytes;
    first += run.length;
  }
  throw CORRUPT;
}

function joinRuns(runs: Bytes, from: number): Bytes {
  for (let at = from, looks = 0; looks < JOIN_WINDOW && at + 1 < runs.length; looks++) {
    const run = runAt(runs, at);
    const next = runAt(runs, at + 1);
    if (run.rank > 0 && run.rank === next.rank && run.length + next.length <= LONGEST_RANKED_RUN) {
      runs = runs.slice(0, at) + encodeRun(run.rank, run.length + next.length) + runs.slice(at + 2);
    } else at += run.bytes;
  }
  return runs;
}
