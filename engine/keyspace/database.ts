import type { Bytes } from '../../core/bytes';
import type { Integer } from '../../core/reply';
import { WRONG_TYPE } from '../errors';
import type { Random } from '../random';
import { Abort } from '../watchdog';
import { Dict } from './dict';
import { type Expiring, ExpiryQueue } from './expiry-queue';
import type { Keyspace } from './keyspace';
import type { Value, ValueClass } from './value';

/** A key's contents. `expiresAt` is in Unix milliseconds. */
export interface Stored {
  value: Value;
  expiresAt: Integer | undefined;
}

export interface ExpiryCounts {
  expiredKeys: number;
  expiredFields: number;
}

interface Entry extends Stored, Expiring {
  key: Bytes;
  /** When a command last read or wrote the key, in Unix seconds. */
  usedAt: number;
}

/**
 * The one way to a database's keys. To change a value in place, a handler opens it with `write` or `writeOrCreate`,
 * and calls `changed` if it did change it. Keys expire only between commands, so no lookup checks the clock.
 */
export class Database {
  /** How many keys have an expiry. */
  expiringCount = 0;
  /** The clock at the last `expire`, in Unix seconds. */
  private second = 0;
  private entries = new Dict<Entry>();
  private expiries = new ExpiryQueue<Entry>();
  /** The keys that the loader was asked for. */
  private readonly loaded = new Set<Bytes>();

  constructor(
    readonly index: number,
    private readonly keyspace: Keyspace,
  ) {}

  /** The value of any type, to read. */
  find(key: Bytes): Value | undefined {
    return this.entry(key)?.value;
  }

  /** As `find`, but the key stays idle, as under TYPE, EXISTS and OBJECT. */
  inspect(key: Bytes): Value | undefined {
    return this.lookUp(key)?.value;
  }

  idleSeconds(key: Bytes): number {
    return Math.max(0, this.second - (this.lookUp(key)?.usedAt ?? this.second));
  }

  /** The value to read. Throws WRONGTYPE. */
  read<V extends Value>(key: Bytes, type: ValueClass<V>): V | undefined {
    const value = this.entry(key)?.value;
    if (value === undefined || value instanceof type) return value;
    throw WRONG_TYPE;
  }

  /** The value to change in place. Throws WRONGTYPE. */
  write<V extends Value>(key: Bytes, type: ValueClass<V>): V | undefined {
    const value = this.read(key, type);
    if (value) this.beforeChange(key);
    return value;
  }

  /** As `write`, with an empty value for a missing key. A collection that stays empty is dropped again. */
  writeOrCreate<V extends Value>(key: Bytes, type: ValueClass<V>): V {
    const existing = this.write(key, type);
    if (existing) return existing;
    this.beforeChange(key);
    const value = new type();
    this.put(key, { value, expiresAt: undefined });
    this.keyspace.created.push([this, key]);
    return value;
  }

  /** The write-back step: drops an emptied collection, and tells WATCH and blocked clients. */
  changed(key: Bytes): void {
    this.settle(key);
    this.keyspace.announce(this, key);
  }

  /** Has the clients that are blocked on the key try again, and trips no WATCH. */
  wake(key: Bytes): void {
    this.keyspace.onWake?.(this, key);
  }

  /** Replaces whatever the key holds, and its expiry. An empty collection deletes the key. */
  set(key: Bytes, value: Value, expiresAt?: Integer): void {
    this.beforeChange(key);
    this.put(key, { value, expiresAt });
    this.changed(key);
  }

  delete(key: Bytes): boolean {
    if (!this.entry(key)) return false;
    this.beforeChange(key);
    this.put(key, undefined);
    this.keyspace.announce(this, key);
    return true;
  }

  /** Deletes a key and hands over its contents, to be stored elsewhere. */
  take(key: Bytes): Stored | undefined {
    const entry = this.entry(key);
    this.delete(key);
    return entry;
  }

  expiry(key: Bytes): Integer | undefined {
    return this.lookUp(key)?.expiresAt;
  }

  /** Sets or clears an existing key's expiry. The handler deletes a key whose time has already come. */
  setExpiry(key: Bytes, expiresAt: Integer | undefined): void {
    const value = this.find(key);
    if (value) this.set(key, value, expiresAt);
  }

  get size(): number {
    return this.whole().size;
  }

  /** A live view: copy it before changing keys. */
  get keys(): readonly Bytes[] {
    return this.whole().keys;
  }

  /** The keys that are here, which under a loader are those touched so far. For showing, not for commands. */
  get presentKeys(): readonly Bytes[] {
    return this.entries.keys;
  }

  scan(cursor: number, count: number): { cursor: number; keys: Bytes[] } {
    return this.whole().scan(cursor, count);
  }

  randomKey(random: Random): Bytes | undefined {
    return this.keys[random(this.size)];
  }

  flush(): void {
    const { keys } = this;
    for (const key of keys) this.beforeChange(key);
    this.entries = new Dict();
    this.expiries = new ExpiryQueue();
    this.expiringCount = 0;
    for (const key of keys) this.keyspace.announce(this, key);
  }

  /** Exchanges all keys with another database. */
  swap(other: Database): void {
    const keys = new Set([...this.keys, ...other.keys]);
    for (const key of keys) for (const db of [this, other]) db.beforeChange(key);
    [this.entries, other.entries] = [other.entries, this.entries];
    [this.expiries, other.expiries] = [other.expiries, this.expiries];
    [this.expiringCount, other.expiringCount] = [other.expiringCount, this.expiringCount];
    for (const key of keys) for (const db of [this, other]) this.keyspace.announce(db, key);
  }

  /** Removes the keys and hash fields that expired before `now`. */
  expire(now: number, counts: ExpiryCounts): void {
    this.second = Math.floor(now / 1000);
    for (let entry = this.expiries.firstBefore(now); entry; entry = this.expiries.firstBefore(now)) {
      this.beforeChange(entry.key);
      if (entry.expiresAt !== undefined && entry.expiresAt < now) {
        this.put(entry.key, undefined);
        counts.expiredKeys++;
      } else {
        const { size } = entry.value;
        entry.value.dropExpired?.(now);
        counts.expiredFields += size - entry.value.size;
      }
      this.changed(entry.key);
    }
  }

  /** Drops the key if it is an empty collection, and else schedules its next expiry. It tells nobody. */
  settle(key: Bytes): void {
    const entry = this.entries.get(key);
    if (!entry) return;
    const { size, type } = entry.value;
    if (size === 0 && type !== 'string' && type !== 'stream') this.put(key, undefined);
    else this.schedule(entry);
  }

  /** The key's contents as they are, with no loading. */
  peek(key: Bytes): Stored | undefined {
    return this.entries.get(key);
  }

  /** Stores or removes a key behind the back of journals and listeners. */
  put(key: Bytes, stored: Stored | undefined): void {
    const old = this.entries.get(key);
    if (old) this.expiries.schedule(old, Infinity);
    if (old?.expiresAt !== undefined) this.expiringCount--;
    if (stored?.expiresAt !== undefined) this.expiringCount++;
    if (stored) {
      const entry: Entry = { key, value: stored.value, expiresAt: stored.expiresAt, slot: -1, usedAt: this.second };
      this.entries.set(key, entry);
      this.schedule(entry);
    } else {
      this.entries.delete(key);
    }
  }

  /** After a rollback, puts the keys back in the order that `presentKeys` had. */
  arrange(keys: readonly Bytes[]): void {
    this.entries.arrange(keys);
  }

  private schedule(entry: Entry): void {
    this.expiries.schedule(entry, Math.min(Number(entry.expiresAt ?? Infinity), entry.value.nextExpiry ?? Infinity));
  }

  private entry(key: Bytes): Entry | undefined {
    const entry = this.lookUp(key);
    if (entry) entry.usedAt = this.second;
    return entry;
  }

  private lookUp(key: Bytes): Entry | undefined {
    const { loader, onTouch } = this.keyspace;
    if (loader && !this.loaded.has(key)) {
      this.put(key, loader(this.index, key));
      this.loaded.add(key);
    }
    onTouch?.(this, key);
    return this.entries.get(key);
  }

  private beforeChange(key: Bytes): void {
    if (this.keyspace.loader) this.entry(key);
    for (const journal of this.keyspace.journals) journal.record(this, key);
  }

  private whole(): Dict<Entry> {
    if (!this.keyspace.loader) return this.entries;
    throw new Abort('ERR a dry run copies only the keys that a script names, so it cannot see the whole keyspace');
  }
}
