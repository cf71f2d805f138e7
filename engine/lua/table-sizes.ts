import type { LuaValue } from './values';
import { charge } from './vm/running';

/** Lua 5.1 keeps greater indexes out of the array part, and has no more nodes than this. */
const MAX_PART_BITS = 26;
export const MAX_PART_SIZE = 2 ** MAX_PART_BITS;

export function ceilLog2(count: number): number {
  return 32 - Math.clz32(count - 1);
}

/** Counts the keys of a table that is full, to choose new sizes for its array part and its nodes. */
export class KeyCounts {
  /** How many keys are indexes that need each number of bits. */
  private readonly indexesByBits = new Int32Array(MAX_PART_BITS + 2);
  private greatestBits = 0;
  private indexes = 0;
  private others = 0;

  /** Starts afresh, with the keys of an array part. */
  start(array: LuaValue[]): void {
    this.indexes = 0;
    this.others = 0;
    for (let bits = 0; bits <= this.greatestBits; bits++) this.indexesByBits[bits] = 0;
    this.greatestBits = array.length && ceilLog2(array.length);
    for (let bits = 0, at = 0; at < array.length; bits++) {
      let count = 0;
      for (const end = Math.min(1 << bits, array.length); at < end; at++) if (array[at] !== undefined) count++;
      this.indexesByBits[bits] = count;
      this.indexes += count;
    }
  }

  add(key: LuaValue): void {
    if (typeof key === 'number' && (key | 0) === key && key >= 1 && key <= MAX_PART_SIZE) {
      const bits = ceilLog2(key);
      this.greatestBits = Math.max(this.greatestBits, bits);
      this.indexesByBits[bits]++;
      this.indexes++;
    } else {
      this.others++;
    }
  }

  /** The array part gets the greatest power of two that it would fill by more than half, and the nodes the rest. */
  sizes(): { arraySize: number; hashSize: number } {
    const { indexes, indexesByBits } = this;
    let arraySize = 0;
    let inArray = 0;
    for (let bits = 0, count = 0; count < indexes && (1 << bits) >> 1 < indexes; bits++) {
      count += indexesByBits[bits];
      if (indexesByBits[bits] > 0 && count > (1 << bits) >> 1) {
        arraySize = 1 << bits;
        inArray = count;
      }
    }
    return { arraySize, hashSize: indexes + this.others - inArray };
  }
}

/** How many values an array part has, if they all come before its nils. Otherwise -1. */
export function countFilled(array: LuaValue[]): number {
  const count = array.indexOf(undefined);
  if (count < 0) return array.length;
  for (let at = count + 1; at < array.length; at++) if (array[at] !== undefined) return -1;
  return count;
}

/** Tells a profile of the new sizes of a table's parts. */
export function chargeResize(arraySize: number, hashSize: number): void {
  charge('resize');
  charge('arraySlot', arraySize);
  charge('hashNode', hashSize);
}
