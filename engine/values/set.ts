import { leadingRun } from '../../core/binary-search';
import type { Bytes } from '../../core/bytes';
import type { Row } from '../../core/key-snapshot';
import { parseInteger } from '../commands/numbers';
import { Dict } from '../keyspace/dict';
import type { Value } from '../keyspace/value';
import type { Settings } from '../settings';
import { withInserted } from './memory-saving';

/** An intset is in numeric order, and a listpack in the order of arrival. */
export class SetValue implements Value {
  private data: Bytes[] | Dict<true>;

  constructor(public encoding: 'intset' | 'listpack' | 'hashtable' = 'intset') {
    this.data = encoding === 'hashtable' ? new Dict() : [];
  }

  get type(): 'set' {
    return 'set';
  }

  get size(): number {
    return this.members.length;
  }

  /** A live view. */
  get members(): readonly Bytes[] {
    return Array.isArray(this.data) ? this.data : this.data.keys;
  }

  has(member: Bytes): boolean {
    return Array.isArray(this.data) ? this.indexOf(member) >= 0 : this.data.has(member);
  }

  /** Picks the encoding before a command adds `count` members, which Redis takes to be all different. */
  expect(first: Bytes, count: number, settings: Settings): void {
    const tooManyIntegers = count > settings['set-max-intset-entries'];
    if (this.size === 0 && (tooManyIntegers || !isInteger(first))) this.encoding = 'listpack';
    if (this.encoding === 'intset' ? tooManyIntegers : count > settings['set-max-listpack-entries']) this.toTable();
  }

  /** Returns whether the member is new. */
  add(member: Bytes, settings: Settings): boolean {
    if (!Array.isArray(this.data)) return this.data.set(member, true);
    if (this.has(member)) return false;
    if (this.encoding === 'intset' && isInteger(member)) {
      this.data = withInserted(this.data, rank(this.data, member), member);
      if (this.size > settings['set-max-intset-entries']) this.toTable();
      return true;
    }
    const fits = (item: Bytes): boolean => item.length <= settings['set-max-listpack-value'];
    const compact = fits(member) && (this.encoding === 'listpack' || this.data.every(fits));
    this.data = withInserted(this.data, this.size, member);
    this.encoding = 'listpack';
    if (!compact || this.size > settings['set-max-listpack-entries']) this.toTable();
    return true;
  }

  delete(member: Bytes): boolean {
    if (!Array.isArray(this.data)) return this.data.delete(member);
    const index = this.indexOf(member);
    if (index >= 0) this.data.splice(index, 1);
    return index >= 0;
  }

  scan(cursor: number, count: number): { cursor: number; keys: readonly Bytes[] } {
    return Array.isArray(this.data) ? { cursor: 0, keys: this.data } : this.data.scan(cursor, count);
  }

  clone(): SetValue {
    const copy = new SetValue(this.encoding);
    copy.data = Array.isArray(this.data) ? this.data.slice() : tableOf(this.members);
    return copy;
  }

  *rows(): Generator<Row> {
    for (const value of this.members) yield { value };
  }

  private indexOf(member: Bytes): number {
    const { members } = this;
    if (this.encoding !== 'intset') return members.indexOf(member);
    const index = rank(members, member);
    return members[index] === member ? index : -1;
  }

  private toTable(): void {
    if (Array.isArray(this.data)) this.data = tableOf(this.data);
    this.encoding = 'hashtable';
  }
}

export function isInteger(member: Bytes): boolean {
  return parseInteger(member) !== undefined;
}

function tableOf(members: readonly Bytes[]): Dict<true> {
  const table = new Dict<true>();
  for (const member of members) table.set(member, true);
  return table;
}

/** How many of the sorted integers are less than `member`. */
function rank(integers: readonly Bytes[], member: Bytes): number {
  return leadingRun(integers, (integer) => isLess(integer, member));
}

/** Each integer has one spelling, so sign, length and digits give the order. */
function isLess(a: Bytes, b: Bytes): boolean {
  const negative = a[0] === '-';
  if (negative !== (b[0] === '-')) return negative;
  if (a.length !== b.length) return negative ? a.length > b.length : a.length < b.length;
  return negative ? a > b : a < b;
}
