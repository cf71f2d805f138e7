import type { Bytes } from '../../core/bytes';
import { formatDouble } from '../../core/double';
import type { Row } from '../../core/key-snapshot';
import type { Value } from '../keyspace/value';
import { RankedTree } from './ranked-tree';

/** One past the highest index. */
export const INDEX_LIMIT = 2n ** 64n - 1n;

/** A sparse array, with 64-bit indices. */
export class ArrayValue implements Value {
  /** Where ARINSERT writes next. */
  cursor = 0n;
  private items = new Map<bigint, Bytes>();
  private order = new RankedTree<bigint>((a, b) => (a < b ? -1 : a > b ? 1 : 0));

  get type(): 'array' {
    return 'array';
  }

  get encoding(): string {
    return 'sliced-array';
  }

  get size(): number {
    return this.items.size;
  }

  /** The highest index in use, plus one. */
  get length(): bigint {
    return (this.order.at(this.size - 1) ?? -1n) + 1n;
  }

  get(index: bigint): Bytes | undefined {
    return this.items.get(index);
  }

  /** Returns whether the place was empty. */
  set(index: bigint, item: Bytes): boolean {
    const isNew = !this.items.has(index);
    if (isNew) this.order.insert(index);
    this.items.set(index, item);
    return isNew;
  }

  delete(index: bigint): boolean {
    const found = this.items.delete(index);
    if (found) this.order.delete(index);
    return found;
  }

  /** The items from one index to another, both included, upwards or downwards. */
  *entries(from = 0n, to: bigint = INDEX_LIMIT): Generator<[index: bigint, item: Bytes]> {
    const step = from > to ? -1 : 1;
    const first = from > to ? this.order.countWhile((at) => at <= from) - 1 : this.order.countWhile((at) => at < from);
    for (let rank = first; ; rank += step) {
      const index = this.order.at(rank);
      if (index === undefined || (from > to ? index < to : index > to)) return;
      yield [index, this.items.get(index) as Bytes];
    }
  }

  /** How many runs of `width` indices, counted from 0, hold an item. */
  countRuns(width: bigint): number {
    let count = 0;
    for (let index = this.order.at(0); index !== undefined; count++) {
      const end: bigint = index - (index % width) + width;
      index = this.order.at(this.order.countWhile((at) => at < end));
    }
    return count;
  }

  clone(): ArrayValue {
    const copy = new ArrayValue();
    copy.cursor = this.cursor;
    copy.items = new Map(this.items);
    copy.order = this.order.clone();
    return copy;
  }

  *rows(): Generator<Row> {
    for (const [index, value] of this.entries()) yield { label: `${index}`, value };
    if (this.cursor > 0n) yield { label: 'next index', value: `${this.cursor}` };
  }
}

export function formatFloatItem(value: number): Bytes {
  const text = formatDouble(value);
  return /^-?\d+$/.test(text) ? `${text}.0` : text;
}

/** Redis stores an item as a double, less its last two bits, if that prints as the same text. */
export function floatOfItem(item: Bytes): number | undefined {
  if (!/^-?\d+\.\d+$/.test(item)) return undefined;
  const bits = new DataView(new ArrayBuffer(8));
  bits.setFloat64(0, Number(item));
  bits.setUint8(7, bits.getUint8(7) & ~3);
  return formatFloatItem(bits.getFloat64(0)) === item ? bits.getFloat64(0) : undefined;
}
