import type { Bytes } from '../../core/bytes';
import type { Row } from '../../core/key-snapshot';
import { Dict } from '../keyspace/dict';
import { type Expiring, ExpiryQueue } from '../keyspace/expiry-queue';
import type { Value } from '../keyspace/value';
import type { Settings } from '../settings';
import { shared, withInserted } from './memory-saving';

interface Timer extends Expiring {
  field: Bytes;
  time: number;
}

/** When the fields of one hash expire, in Unix milliseconds. */
class FieldExpiries {
  private readonly timers = new Dict<Timer>();
  private readonly queue = new ExpiryQueue<Timer>();

  get(field: Bytes): number | undefined {
    return this.timers.get(field)?.time;
  }

  set(field: Bytes, time: number | undefined): void {
    const timer = this.timers.get(field) ?? { field, time: 0, slot: -1 };
    timer.time = time ?? Infinity;
    this.queue.schedule(timer, timer.time);
    if (time === undefined) this.timers.delete(field);
    else this.timers.set(field, timer);
  }

  firstBefore(time: number): Readonly<Timer> | undefined {
    return this.queue.firstBefore(time);
  }

  postpone(ms: number): void {
    for (const { field, time } of this.timers.values) this.set(field, time + ms);
  }

  clone(): FieldExpiries {
    const copy = new FieldExpiries();
    for (const { field, time } of this.timers.values) copy.set(field, time);
    return copy;
  }
}

/** Values this short, such as flags and small counts, tend to repeat. */
const LONGEST_SHARED_VALUE = 3;

/** A listpack has the fields that expire first, soonest first, and then the others in the order of arrival. */
export class HashValue implements Value {
  /** A listpack is its fields and values in turn. */
  private data: Bytes[] | Dict<Bytes> = [];
  private expiries: FieldExpiries | undefined = undefined;

  get type(): 'hash' {
    return 'hash';
  }

  get size(): number {
    return Array.isArray(this.data) ? this.data.length / 2 : this.data.size;
  }

  get encoding(): string {
    if (!Array.isArray(this.data)) return 'hashtable';
    return this.expiries ? 'listpackex' : 'listpack';
  }

  get(field: Bytes): Bytes | undefined {
    if (!Array.isArray(this.data)) return this.data.get(field);
    const index = indexOfField(this.data, field);
    return index < 0 ? undefined : this.data[index + 1];
  }

  fieldAt(position: number): Bytes {
    return Array.isArray(this.data) ? this.data[2 * position] : this.data.keys[position];
  }

  fields(): Bytes[] {
    return Array.isArray(this.data) ? this.data.filter((_, index) => index % 2 === 0) : this.data.keys.slice();
  }

  values(): Bytes[] {
    return Array.isArray(this.data) ? this.data.filter((_, index) => index % 2 === 1) : this.data.values.slice();
  }

  /** The fields and values in turn. */
  pairs(): Bytes[] {
    if (Array.isArray(this.data)) return this.data.slice();
    const { keys, values } = this.data;
    const pairs: Bytes[] = [];
    for (let position = 0; position < keys.length; position++) pairs.push(keys[position], values[position]);
    return pairs;
  }

  /** Picks the encoding before a command sets `count` fields, which Redis takes to be all different. */
  expect(count: number, settings: Settings): void {
    if (count > settings['hash-max-listpack-entries']) this.toTable();
  }

  /** Keeps the field's expiry. Returns whether the field is new. */
  set(field: Bytes, value: Bytes, settings: Settings): boolean {
    if (Math.max(field.length, value.length) > settings['hash-max-listpack-value']) this.toTable();
    if (!Array.isArray(this.data)) return this.data.set(field, value);
    const index = indexOfField(this.data, field);
    const stored = value.length <= LONGEST_SHARED_VALUE ? shared(value) : value;
    if (index < 0) this.data = withInserted(this.data, this.data.length, shared(field), stored);
    else this.data[index + 1] = stored;
    this.expect(this.size, settings);
    return index < 0;
  }

  delete(field: Bytes): boolean {
    this.expiries?.set(field, undefined);
    if (!Array.isArray(this.data)) return this.data.delete(field);
    const index = indexOfField(this.data, field);
    if (index >= 0) this.data.splice(index, 2);
    return index >= 0;
  }

  /** In Unix milliseconds. */
  expiry(field: Bytes): number | undefined {
    return this.expiries?.get(field);
  }

  /** Redis changes the encoding for good as soon as a command might set an expiry. */
  allowExpiry(): FieldExpiries {
    this.expiries ??= new FieldExpiries();
    return this.expiries;
  }

  /** The field must exist. */
  setExpiry(field: Bytes, time: number): void {
    this.allowExpiry().set(field, time);
    this.reorder(field, time);
  }

  /** Returns whether the field had an expiry. */
  persist(field: Bytes): boolean {
    if (this.expiry(field) === undefined) return false;
    this.expiries?.set(field, undefined);
    this.reorder(field, undefined);
    return true;
  }

  get nextExpiry(): number {
    return this.expiries?.firstBefore(Infinity)?.time ?? Infinity;
  }

  dropExpired(now: number): void {
    for (let due = this.expiries?.firstBefore(now); due; due = this.expiries?.firstBefore(now)) this.delete(due.field);
  }

  postpone(ms: number): void {
    this.expiries?.postpone(ms);
  }

  scan(cursor: number, count: number): { cursor: number; keys: Bytes[] } {
    return Array.isArray(this.data) ? { cursor: 0, keys: this.fields() } : this.data.scan(cursor, count);
  }

  clone(): HashValue {
    const copy = new HashValue();
    copy.data = this.pairs();
    copy.expiries = this.expiries?.clone();
    if (!Array.isArray(this.data)) copy.toTable();
    return copy;
  }

  *rows(): Generator<Row> {
    for (let position = 0; position < this.size; position++) {
      const label = this.fieldAt(position);
      const value = Array.isArray(this.data) ? this.data[2 * position + 1] : this.data.values[position];
      const expiresAt = this.expiry(label);
      yield expiresAt === undefined ? { label, value } : { label, value, expiresAt };
    }
  }

  /** Moves a listpack's field before all that expire no sooner, or to the end. */
  private reorder(field: Bytes, time: number | undefined): void {
    const { data } = this;
    if (!Array.isArray(data)) return;
    const pair = data.splice(indexOfField(data, field), 2);
    let index = time === undefined ? data.length : 0;
    while (index < data.length && (this.expiry(data[index]) ?? Infinity) < (time ?? Infinity)) index += 2;
    data.splice(index, 0, ...pair);
  }

  toTable(): void {
    if (!Array.isArray(this.data)) return;
    const table = new Dict<Bytes>();
    for (let index = 0; index < this.data.length; index += 2) table.set(this.data[index], this.data[index + 1]);
    this.data = table;
  }
}

function indexOfField(pairs: readonly Bytes[], field: Bytes): number {
  for (let index = 0; index < pairs.length; index += 2) if (pairs[index] === field) return index;
  return -1;
}
