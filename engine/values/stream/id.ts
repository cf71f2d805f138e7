import type { Bytes } from '../../../core/bytes';

/** An entry's time in the high 64 bits and its sequence number in the low 64, so that IDs compare and count. */
export type StreamId = bigint;

export const MAX_PART = 2n ** 64n - 1n;
export const MAX_ID: StreamId = 2n ** 128n - 1n;

export const makeId = (time: bigint, sequence: bigint): StreamId => (time << 64n) | sequence;
export const timeOf = (id: StreamId): bigint => id >> 64n;
export const sequenceOf = (id: StreamId): bigint => id & MAX_PART;
export const formatId = (id: StreamId): Bytes => `${timeOf(id)}-${sequenceOf(id)}`;

export function compareIds(a: { id: StreamId }, b: { id: StreamId }): number {
  if (a.id === b.id) return 0;
  return a.id < b.id ? -1 : 1;
}
