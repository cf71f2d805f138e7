// When Redis keeps a list as one listpack, by `list-max-listpack-size`: a count if positive, else a class of sizes.
import type { Settings } from '../settings';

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
