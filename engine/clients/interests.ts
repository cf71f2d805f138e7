import type { Bytes } from '../../core/bytes';
import type { Connection } from '../connection';
import type { Database } from '../keyspace/database';
import type { Keyspace } from '../keyspace/keyspace';

const NONE: ReadonlySet<never> = new Set();

/** Sets by key, in insertion order. A key goes when its set is emptied. */
class SetMap<K, V> {
  private readonly sets = new Map<K, Set<V>>();

  get size(): number {
    return this.sets.size;
  }

  keys(): Iterable<K> {
    return this.sets.keys();
  }

  get(key: K): ReadonlySet<V> {
    return this.sets.get(key) ?? NONE;
  }

  add(key: K, value: V): void {
    this.sets.set(key, (this.sets.get(key) ?? new Set<V>()).add(value));
  }

  delete(key: K, value: V): void {
    const set = this.sets.get(key);
    if (set?.delete(value) && set.size === 0) this.sets.delete(key);
  }
}

/** Which connections are interested in which names, seen from both sides. */
export class Interests<Who> {
  readonly byName = new SetMap<string, Who>();
  readonly byWho = new SetMap<Who, string>();

  add(who: Who, name: string): void {
    this.byName.add(name, who);
    this.byWho.add(who, name);
  }

  delete(who: Who, name: string): void {
    this.byName.delete(name, who);
    this.byWho.delete(who, name);
  }

  clear(who: Who): void {
    for (const name of this.byWho.get(who)) this.delete(who, name);
  }
}

export type KeyChanged = (connections: ReadonlySet<Connection>, db: Database, key: Bytes) => void;

/** Connections that care about keys. It listens to the keyspace only while there are some. */
export class KeyInterests {
  private readonly interests = new Interests<Connection>();
  private stopListening?: () => void;

  constructor(
    private readonly keyspace: Keyspace,
    private readonly onChange?: KeyChanged,
  ) {}

  get connectionCount(): number {
    return this.interests.byWho.size;
  }

  get keyCount(): number {
    return this.interests.byName.size;
  }

  keyCountOf(connection: Connection): number {
    return this.interests.byWho.get(connection).size;
  }

  /** In the order in which they came. */
  connectionsFor(db: Database, key: Bytes): ReadonlySet<Connection> {
    return this.interests.byName.get(`${db.index}:${key}`);
  }

  add(connection: Connection, key: Bytes): void {
    this.interests.add(connection, `${connection.db.index}:${key}`);
    const { onChange } = this;
    if (!onChange) return;
    this.stopListening ??= this.keyspace.listen((db, changed) => {
      const connections = this.connectionsFor(db, changed);
      if (connections.size > 0) onChange(connections, db, changed);
    });
  }

  clear(connection: Connection): void {
    this.interests.clear(connection);
    if (this.keyCount > 0) return;
    this.stopListening?.();
    this.stopListening = undefined;
  }
}
