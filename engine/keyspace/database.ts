import type { Bytes } from '../../core/bytes';
import { BytesSet } from '../../core/bytes-map';
import type { Integer } from '../../core/reply';
import { WRONG_TYPE } from '../errors';
import type { Random } from '../random';
import { Abort } from '../watchdog';
import { Dict } from './dict';
import type { KeyEvent } from './events';
import type { Expiring } from './expiry-queue';
import { KeyExpiries } from './expiry-queue';
import type { Keyspace } from './keyspace';
import { FEWEST_KEYS_PACKED, MOST_AWAITING_PACKING, PACKING_BATCH, pack, unpack } from './packing';
import type { Value, ValueClass } from './value';

/** A key's contents. `expiresAt` is in Unix milliseconds. */
export interface Stored {
  value: Value;
  expiresAt: Integer | undefined;
  /** From a loader: how long no client has used the key. */
  idleSeconds?: number;
}

export interface ExpiryCounts {
  expiredKeys: number;
  expiredFields: number;
}

interface Entry extends Expiring {
  key: Bytes;
  /** A string while it is packed. */
  value: Value | Bytes;
  expiresAt: Integer | undefined;
  /** When a command last read or wrote the key, in Unix seconds. */
  usedAt: number;
}

type OpenEntry = Entry & Stored;

/**
 * The one way to a database's keys. To change a value in place, a handler calls `openForWrite` or
 * `openOrCreate`, and then `commitChange` if it did change it. After `set`, it calls `notify`. Keys expire only between
 * commands, so no lookup checks the clock.
 */
export class Database {
  /** The clock at the last `expire`, in Unix seconds. */
  private second = 0;
  /** A key from `openOrCreate`, which is reported as new only if the command goes on to change it. */
  private unreported: Bytes | undefined = undefined;
  private entries = new Dict<Entry>();
  private expiries = new KeyExpiries<Entry>();
  /** The keys to pack, once there are enough. */
  private readonly opened: Bytes[] = [];
  /** Set once a loader has nothing more to give, as after a flush of a server's copy. */
  isDetached = false;
  /** The keys that the loader was asked for, with those that it found missing. */
  readonly loadedKeys = new BytesSet();

  constructor(
    readonly index: number,
    private readonly keyspace: Keyspace,
  ) {}

  /** The value of any type. It resets the key's idle time. */
  readAny(key: Bytes): Value | undefined {
    return this.entry(key)?.value;
  }

  /** As `readAny`, but the key's idle time goes on, as under TYPE, EXISTS and OBJECT. */
  readWithoutTouch(key: Bytes): Value | undefined {
    return this.lookUp(key)?.value;
  }

  /** Marks the key as used, even under NO-TOUCH. Returns whether it exists. */
  touch(key: Bytes, secondsAgo = 0): boolean {
    const entry = this.lookUp(key);
    if (entry) entry.usedAt = this.second - secondsAgo;
    return entry !== undefined;
  }

  idleSeconds(key: Bytes): number {
    return Math.max(0, this.second - (this.lookUp(key)?.usedAt ?? this.second));
  }

  /** The value to read. It resets the key's idle time. Throws WRONGTYPE. */
  read<V extends Value>(key: Bytes, type: ValueClass<V>): V | undefined {
    const value = this.entry(key)?.value;
    if (value === undefined || value instanceof type) return value;
    throw WRONG_TYPE;
  }

  /** The value to change in place, after open journals have copied it. Throws WRONGTYPE. */
  openForWrite<V extends Value>(key: Bytes, type: ValueClass<V>): V | undefined {
    const value = this.read(key, type);
    if (value) this.beforeChange(key);
    return value;
  }

  /** As `openForWrite`, with an empty value for a missing key. A collection that stays empty is dropped again. */
  openOrCreate<V extends Value>(key: Bytes, type: ValueClass<V>): V {
    const existing = this.openForWrite(key, type);
    if (existing) return existing;
    this.beforeChange(key);
    const value = new type();
    this.setRaw(key, { value, expiresAt: undefined });
    this.keyspace.created.push([this, key]);
    this.unreported = key;
    this.keyspace.onWake?.(this, key, value.type);
    return value;
  }

  /** Ends a change in place: sends the notification, deletes an emptied collection, and tells WATCH. */
  commitChange(key: Bytes, event?: KeyEvent, changes = 1): void {
    this.notify(key, event, changes);
    if (this.dropIfEmpty(key)) this.notify(key, 'del', 0);
    this.keyspace.announce(this, key);
  }

  /** Sends a keyspace notification, and adds to the count of changes. */
  notify(key: Bytes, event: KeyEvent | undefined, changes = 1): void {
    const { keyspace } = this;
    keyspace.changes += changes;
    if (!keyspace.onEvent || !event) return;
    if (this.unreported === key) {
      this.unreported = undefined;
      keyspace.onEvent(this, key, 'new');
    }
    keyspace.onEvent(this, key, event);
  }

  /** Has a stream's blocked readers try again. As in Redis, only a new key wakes those who wait for other types. */
  wake(key: Bytes): void {
    this.keyspace.onWake?.(this, key, 'stream');
  }

  /** Replaces whatever the key holds, and its expiry. An empty collection deletes the key. */
  set(key: Bytes, value: Value, expiresAt?: Integer): void {
    const { onEvent, onWake } = this.keyspace;
    if (onEvent || onWake) {
      const old = this.getRaw(key)?.value.type;
      this.notify(key, old ? 'overwritten' : 'new', 0);
      if (old && old !== value.type) this.notify(key, 'type_changed', 0);
      if (!old || old === 'stream') onWake?.(this, key, old ? 'gone' : value.type);
    }
    this.setWithoutNotify(key, value, expiresAt);
  }

  /** As `set`, with no notification. */
  setWithoutNotify(key: Bytes, value: Value, expiresAt?: Integer): void {
    this.beforeChange(key);
    this.setRaw(key, { value, expiresAt });
    this.commitChange(key, undefined, 0);
  }

  /** Stores a command's result, and gives its size. An empty one trips a WATCH only if it deletes a key. */
  storeResult(key: Bytes, result: Value, event: KeyEvent, changes = 1): number {
    if (result.size === 0) {
      this.delete(key);
    } else {
      this.set(key, result);
      this.notify(key, event, changes);
    }
    return result.size;
  }

  delete(key: Bytes): boolean {
    if (!this.deleteWithoutNotify(key)) return false;
    this.notify(key, 'del');
    return true;
  }

  /** Deletes a key with no notification, and hands over its contents. */
  deleteWithoutNotify(key: Bytes): Stored | undefined {
    const entry = this.entry(key);
    if (!entry) return undefined;
    this.beforeChange(key);
    this.setRaw(key, undefined);
    this.keyspace.announce(this, key);
    if (entry.value.type === 'stream') this.keyspace.onWake?.(this, key, 'gone');
    return entry;
  }

  expiry(key: Bytes): Integer | undefined {
    return this.lookUp(key)?.expiresAt;
  }

  /** Sets or clears an existing key's expiry. The handler deletes a key whose time has already come. */
  setExpiry(key: Bytes, expiresAt: Integer | undefined): void {
    const value = this.readAny(key);
    if (!value) return;
    this.setWithoutNotify(key, value, expiresAt);
    this.notify(key, expiresAt === undefined ? 'persist' : 'expire');
  }

  get size(): number {
    return this.whole().size;
  }

  /** How many keys have an expiry. */
  get expiringCount(): number {
    return this.expiries.keyCount;
  }

  /** How many hashes have a field with an expiry. */
  get fieldExpiringCount(): number {
    return this.expiries.hashCount;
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
    this.keyspace.onReorder?.(this, keys.keys());
    this.entries = new Dict();
    this.expiries = new KeyExpiries();
    this.keyspace.changes += keys.length;
    for (const key of keys) this.replacedWholesale(key);
  }

  /** Exchanges all keys with another database. */
  swap(other: Database): void {
    const keys = new BytesSet([...this.keys, ...other.keys]);
    for (const key of keys) for (const db of [this, other]) db.beforeChange(key);
    for (const db of [this, other]) this.keyspace.onReorder?.(db, db.keys.keys());
    [this.entries, other.entries] = [other.entries, this.entries];
    [this.expiries, other.expiries] = [other.expiries, this.expiries];
    for (const key of keys) for (const db of [this, other]) db.replacedWholesale(key);
  }

  /** Removes the keys and hash fields that expired before `now`. No command may be holding a value. */
  expire(now: number, counts: ExpiryCounts): void {
    this.second = Math.floor(now / 1000);
    if (this.opened.length >= PACKING_BATCH) {
      for (const key of this.opened.splice(0)) {
        const entry = this.entries.get(key);
        if (entry && typeof entry.value !== 'string') entry.value = pack(entry.value);
      }
    }
    for (let due = this.expiries.firstBefore(now); due; due = this.expiries.firstBefore(now)) {
      const entry = this.open(due.key) as OpenEntry;
      this.beforeChange(entry.key);
      const whole = entry.expiresAt !== undefined && entry.expiresAt < now;
      if (whole) {
        this.setRaw(entry.key, undefined);
        counts.expiredKeys++;
        if (entry.value.type === 'stream') this.keyspace.onWake?.(this, entry.key, 'gone');
      } else {
        const { size } = entry.value;
        entry.value.dropExpired?.(now);
        counts.expiredFields += size - entry.value.size;
      }
      this.commitChange(entry.key, whole ? 'expired' : 'hexpired', 0);
    }
  }

  /** Makes each key and hash field expire this much later. No listener is told. */
  postpone(ms: number): void {
    for (const entry of this.expiries.list()) {
      const value = typeof entry.value === 'string' ? undefined : entry.value;
      if (typeof entry.expiresAt === 'number')
        entry.expiresAt = Math.min(entry.expiresAt + ms, Number.MAX_SAFE_INTEGER);
      value?.postpone?.(ms);
      this.expiries.reschedule(entry, value?.nextExpiry);
    }
  }

  /** Deletes an empty collection and returns true, or else schedules the key's next expiry. No listener is told. */
  dropIfEmpty(key: Bytes): boolean {
    this.unreported = undefined;
    const entry = this.open(key);
    if (!entry) return false;
    const { size, type } = entry.value;
    const empty = size === 0 && type !== 'string' && type !== 'stream' && type !== 'ReJSON-RL';
    if (empty) this.setRaw(key, undefined);
    else this.expiries.reschedule(entry, entry.value.nextExpiry);
    return empty;
  }

  /** The key's contents, with no side effect: no loading, no listener, no change of idle time. */
  getRaw(key: Bytes): Stored | undefined {
    return this.open(key);
  }

  /** Stores or removes a key, with no side effect: journals and listeners are not told. */
  setRaw(key: Bytes, stored: Stored | undefined): void {
    const old = this.entries.get(key);
    if (old) this.expiries.remove(old);
    if (stored) {
      const entry: OpenEntry = { key, value: stored.value, expiresAt: stored.expiresAt, slot: -1, usedAt: this.second };
      this.entries.set(key, entry);
      this.expiries.add(entry, entry.value.nextExpiry);
      if (stored.value.type !== 'string') this.packLater(key);
    } else {
      this.keyspace.onReorder?.(this, this.entries.disturbedBy(key));
      this.entries.delete(key);
    }
  }

  /** As `setRaw`, and the loader is not asked for this key any more. */
  preload(key: Bytes, stored: Stored | undefined): void {
    this.setRaw(key, stored);
    if (stored?.idleSeconds) (this.entries.get(key) as Entry).usedAt -= stored.idleSeconds;
    if (this.keyspace.loader) this.loadedKeys.add(key);
  }

  /** After a rollback, puts keys back where they were in `presentKeys`. */
  arrange(places: ReadonlyMap<number, Bytes>): void {
    this.entries.arrange(places);
  }

  private replacedWholesale(key: Bytes): void {
    const { keyspace } = this;
    keyspace.announce(this, key);
    keyspace.onWake?.(this, key, 'gone');
    keyspace.onWake?.(this, key, this.getRaw(key)?.value.type ?? 'gone');
  }

  private entry(key: Bytes): OpenEntry | undefined {
    const entry = this.lookUp(key);
    if (entry && this.keyspace.marksUse) entry.usedAt = this.second;
    return entry;
  }

  private lookUp(key: Bytes): OpenEntry | undefined {
    const { loader, onTouch } = this.keyspace;
    if (loader && !this.isDetached && !this.loadedKeys.has(key)) this.preload(key, loader(this.index, key));
    onTouch?.(this, key);
    return this.open(key);
  }

  private open(key: Bytes): OpenEntry | undefined {
    const entry = this.entries.get(key);
    if (typeof entry?.value === 'string') {
      entry.value = unpack(entry.value);
      this.packLater(key);
    }
    return entry as OpenEntry | undefined;
  }

  private packLater(key: Bytes): void {
    if (this.entries.size > FEWEST_KEYS_PACKED && this.opened.length < MOST_AWAITING_PACKING) this.opened.push(key);
  }

  private beforeChange(key: Bytes): void {
    if (this.keyspace.loader) this.entry(key);
    for (const journal of this.keyspace.journals) journal.record(this, key);
  }

  private whole(): Dict<Entry> {
    if (!this.keyspace.loader || this.isDetached) return this.entries;
    throw new Abort(
      'ERR a dry run copies only the keys that a script names, so it cannot see the whole keyspace',
      'server-data',
    );
  }
}
