import type { Bytes } from '../../core/bytes';
import type { Integer } from '../../core/reply';
import { parseInteger } from '../commands/numbers';
import type { Settings } from '../settings';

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

// When Redis keeps a list as one listpack, by `list-max-listpack-size`: a count if positive, else a class of sizes.

/** A node that is limited by its count still holds no more than this. */
const COUNTED_NODE_BYTES = 8192;
/** One element of that length also gets a listpack, with its headers on top. */
const LARGEST_COUNTED_NODE = COUNTED_NODE_BYTES + 14;

export function fitsNode(bytes: number, count: number, settings: Settings): boolean {
  const fill = settings['list-max-listpack-size'];
  return fill < 0 ? bytes <= nodeBytes(fill) : bytes <= COUNTED_NODE_BYTES && count <= Math.max(fill, 1);
}

export function fitsHalfNode(bytes: number, count: number, settings: Settings): boolean {
  const fill = settings['list-max-listpack-size'];
  return fill < 0 ? 2 * bytes <= nodeBytes(fill) : bytes <= LARGEST_COUNTED_NODE && 2 * count <= Math.max(fill, 1);
}

/** -1 is 4 KB, and each step down to -5 doubles it. */
function nodeBytes(fill: number): number {
  return 2048 << Math.min(-fill, 5);
}
