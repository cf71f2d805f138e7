import type { Bytes } from '../../core/bytes';
import type { Integer } from '../../core/reply';
import { parseInteger } from '../commands/numbers';

/** A listpack's header and end mark. */
export const EMPTY_LISTPACK_SIZE = 7;

/** The bytes that an element takes in a listpack, where Redis's size limits count them. */
export function listpackEntrySize(element: Bytes | Integer): number {
  if (typeof element !== 'string') return integerSize(Number(element));
  const integer = parseInteger(element);
  if (integer !== undefined) return integerSize(Number(integer));
  const { length } = element;
  const size = length + (length < 64 ? 1 : length < 4096 ? 2 : 5);
  // The size is repeated at the end, seven bits to a byte.
  return size + (size <= 127 ? 1 : size < 16383 ? 2 : size < 2097151 ? 3 : size < 268435455 ? 4 : 5);
}

function integerSize(value: number): number {
  if (value >= 0 && value <= 127) return 2;
  const magnitude = value < 0 ? -value - 1 : value;
  if (magnitude < 2 ** 12) return 3;
  if (magnitude < 2 ** 15) return 4;
  if (magnitude < 2 ** 23) return 5;
  return magnitude < 2 ** 31 ? 6 : 10;
}
