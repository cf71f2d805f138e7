import type { Bytes } from '../../core/bytes';
import { formatDouble } from '../../core/double';
import type { Row } from '../../core/key-snapshot';
import { Dict } from '../keyspace/dict';
import type { Value } from '../keyspace/value';
import type { Settings } from '../settings';
import { RankedTree } from './ranked-tree';

export interface Scored {
  readonly member: Bytes;
  readonly score: number;
}

/** Up to this size, looking through the members is about as quick as an index, and saves its memory. */
const LARGEST_UNINDEXED = 8;

export function compareScored(a: Scored, b: Scored): number {
  if (a.score !== b.score) return a.score < b.score ? -1 : 1;
  if (a.member === b.member) return 0;
  return a.member < b.member ? -1 : 1;
}

export class SortedSetValue implements Value {
  encoding: 'listpack' | 'skiplist' = 'listpack';
  private order = new RankedTree(compareScored);
  private index: Dict<Scored> | undefined;

  /** A command's result, which is compact if it fits. The members must differ. */
  static of(entries: readonly Scored[], settings: Settings): SortedSetValue {
    const set = new SortedSetValue();
    set.expect(entries.length, settings);
    if (entries.some(({ member }) => member.length > settings['zset-max-listpack-value'])) set.encoding = 'skiplist';
    const stored = set.encoding === 'listpack' ? entries.map(({ member, score }) => set.entry(member, score)) : entries;
    set.order.load(stored.toSorted(compareScored));
    if (set.size > LARGEST_UNINDEXED) set.index = indexOf(stored);
    return set;
  }

  get type(): 'zset' {
    return 'zset';
  }

  get size(): number {
    return this.order.size;
  }

  score(member: Bytes): number | undefined {
    return this.find(member)?.score;
  }

  rank(member: Bytes): number | undefined {
    const entry = this.find(member);
    return entry && this.countWhile((other) => compareScored(other, entry) < 0);
  }

  /** The length of the leading run of entries that pass the test. */
  countWhile(test: (entry: Scored) => boolean): number {
    return this.order.countWhile(test);
  }

  /** The entries from rank `start` up to, but not including, `end`. */
  slice(start = 0, end: number = this.size): Scored[] {
    return this.order.slice(start, end);
  }

  /** The entries from a rank on, read as they are needed. */
  entries(start = 0): Iterable<Scored> {
    return this.order.from(start);
  }

  /** Redis leaves the compact encoding as soon as a command names too many members, even if they repeat. */
  expect(count: number, settings: Settings): void {
    if (count > settings['zset-max-listpack-entries']) this.encoding = 'skiplist';
  }

  /** Adds a member, or moves it. */
  set(member: Bytes, score: number, settings: Settings): void {
    const old = this.find(member);
    if (old) this.order.delete(old);
    else if (member.length > settings['zset-max-listpack-value']) this.encoding = 'skiplist';
    else this.expect(this.size + 1, settings);
    const entry = this.entry(old?.member ?? member, score);
    this.order.insert(entry);
    if (this.index) this.index.set(member, entry);
    else if (this.size > LARGEST_UNINDEXED) this.index = indexOf(this.slice());
  }

  delete(member: Bytes): boolean {
    const entry = this.find(member);
    if (!entry) return false;
    this.order.delete(entry);
    this.index?.delete(member);
    return true;
  }

  scan(cursor: number, count: number): { cursor: number; keys: Bytes[] } {
    if (this.encoding === 'listpack') return { cursor: 0, keys: this.slice().map(({ member }) => member) };
    this.index ??= indexOf(this.slice());
    return this.index.scan(cursor, count);
  }

  clone(): SortedSetValue {
    const copy = new SortedSetValue();
    copy.encoding = this.encoding;
    copy.order = this.order.clone();
    copy.index = this.index && indexOf(this.index.values);
    return copy;
  }

  *rows(): Generator<Row> {
    for (const { member, score } of this.entries()) yield { label: member, value: formatDouble(score) };
  }

  /** A listpack stores whole scores as integers, which have no negative zero. */
  private entry(member: Bytes, score: number): Scored {
    return { member, score: score === 0 && this.encoding === 'listpack' ? 0 : score };
  }

  private find(member: Bytes): Scored | undefined {
    return this.index ? this.index.get(member) : this.slice().find((entry) => entry.member === member);
  }
}

function indexOf(entries: readonly Scored[]): Dict<Scored> {
  const index = new Dict<Scored>();
  for (const entry of entries) index.set(entry.member, entry);
  return index;
}
