import type { Bytes } from '../../core/bytes';
import type { Row } from '../../core/key-snapshot';
import type { Value } from '../keyspace/value';
import type { Settings } from '../settings';
import { EMPTY_LISTPACK_SIZE, fitsHalfNode, fitsNode, listpackEntrySize } from './listpack';

export type End = 'left' | 'right';

const SMALLEST_RING = 4;

/** A deque on a ring whose length is a power of two. */
export class ListValue implements Value {
  encoding: 'listpack' | 'quicklist' = 'listpack';
  size = 0;
  private ring: Bytes[] = new Array(SMALLEST_RING).fill('');
  private head = 0;
  /** The size that the elements would have as one listpack, which decides the encoding. */
  private bytes = EMPTY_LISTPACK_SIZE;

  get type(): 'list' {
    return 'list';
  }

  at(index: number): Bytes {
    return this.ring[this.slot(index)];
  }

  /** The elements from `start` up to, but not including, `end`. */
  slice(start = 0, end: number = this.size): Bytes[] {
    const items: Bytes[] = [];
    for (let index = start; index < end; index++) items.push(this.at(index));
    return items;
  }

  /** Picks the encoding before elements come in, as Redis does: by their plain lengths, and all at once. */
  expect(items: readonly Bytes[], settings: Settings): void {
    if (this.encoding === 'quicklist') return;
    const bytes = items.reduce((sum, item) => sum + item.length, this.bytes);
    if (!fitsNode(bytes, this.size + items.length, settings)) this.encoding = 'quicklist';
  }

  /** Goes back to a listpack if the rest is small enough. Redis also waits until that lies in one node. */
  compact(settings: Settings): void {
    if (this.encoding === 'quicklist' && fitsHalfNode(this.bytes, this.size, settings)) this.encoding = 'listpack';
  }

  push(item: Bytes, end: End, settings: Settings): void {
    this.expect([item], settings);
    this.insert(end === 'left' ? 0 : this.size, item);
  }

  /** Moves the shorter side out of the way, so it is O(1) at both ends. Call `expect` first. */
  insert(index: number, item: Bytes): void {
    if (this.size === this.ring.length) this.resize(2 * this.size);
    if (2 * index < this.size) {
      this.head = this.slot(-1);
      for (let at = 0; at < index; at++) this.ring[this.slot(at)] = this.at(at + 1);
    } else {
      for (let at = this.size; at > index; at--) this.ring[this.slot(at)] = this.at(at - 1);
    }
    this.ring[this.slot(index)] = item;
    this.size++;
    this.bytes += listpackEntrySize(item);
  }

  replace(index: number, item: Bytes): void {
    this.bytes += listpackEntrySize(item) - listpackEntrySize(this.at(index));
    this.ring[this.slot(index)] = item;
  }

  /** The list must not be empty. */
  pop(end: End): Bytes {
    const slot = this.slot(end === 'left' ? 0 : this.size - 1);
    const item = this.ring[slot];
    this.ring[slot] = '';
    if (end === 'left') this.head = this.slot(1);
    this.size--;
    this.bytes -= listpackEntrySize(item);
    if (this.ring.length > SMALLEST_RING && 8 * this.size < this.ring.length) this.resize(this.ring.length / 2);
    return item;
  }

  /** Removes at most `limit` copies of an element, and looks no further from `end` than it must. */
  remove(item: Bytes, limit: number, end: End): number {
    const slotAt = (distance: number): number => this.slot(end === 'left' ? distance : this.size - 1 - distance);
    const { ring } = this;
    let found = 0;
    let furthest = -1;
    for (let distance = 0; distance < this.size && found < limit; distance++) {
      if (ring[slotAt(distance)] !== item) continue;
      found++;
      furthest = distance;
    }
    // The others move inwards, which leaves the copies at the end.
    for (let from = furthest, to = furthest; from >= 0; from--) {
      const other = ring[slotAt(from)];
      if (other === item) continue;
      ring[slotAt(from)] = item;
      ring[slotAt(to--)] = other;
    }
    for (let left = found; left > 0; left--) this.pop(end);
    return found;
  }

  clone(): ListValue {
    return Object.assign(new ListValue(), this, { ring: this.ring.slice() });
  }

  *rows(): Generator<Row> {
    for (let index = 0; index < this.size; index++) yield { label: String(index), value: this.at(index) };
  }

  private slot(index: number): number {
    return (this.head + index) & (this.ring.length - 1);
  }

  private resize(capacity: number): void {
    const ring = new Array<Bytes>(capacity).fill('');
    for (let index = 0; index < this.size; index++) ring[index] = this.at(index);
    this.ring = ring;
    this.head = 0;
  }
}
