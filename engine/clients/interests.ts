import type { Bytes } from '../../core/bytes';
import { cached } from '../../core/cached';
import type { Connection } from '../connection';
import type { Database } from '../keyspace/database';
import { Dict } from '../keyspace/dict';
import type { Keyspace } from '../keyspace/keyspace';

const NONE: ReadonlySet<never> = new Set();

/** Which connections are interested in which names, seen from both sides. */
export class Interests {
  private readonly byName = new Dict<Set<Connection>>();
  private readonly byConnection = new Map<Connection, Dict<true>>();

  /** A live view. */
  get names(): readonly Bytes[] {
    return this.byName.keys;
  }

  get connectionCount(): number {
    return this.byConnection.size;
  }

  /** In the order in which they came. */
  connectionsFor(name: Bytes): ReadonlySet<Connection> {
    return this.byName.get(name) ?? NONE;
  }

  /** A live view. */
  namesOf(connection: Connection): readonly Bytes[] {
    return this.byConnection.get(connection)?.keys ?? [];
  }

  add(connection: Connection, name: Bytes): void {
    cached(this.byName, name, () => new Set()).add(connection);
    cached(this.byConnection, connection, () => new Dict()).set(name, true);
  }

  delete(connection: Connection, name: Bytes): void {
    const connections = this.byName.get(name);
    if (connections?.delete(connection) && connections.size === 0) this.byName.delete(name);
    const names = this.byConnection.get(connection);
    if (names?.delete(name) && names.size === 0) this.byConnection.delete(connection);
  }

  clear(connection: Connection): void {
    for (const name of this.namesOf(connection).toReversed()) this.delete(connection, name);
  }
}

type KeyChanged = (connections: ReadonlySet<Connection>, db: Database, key: Bytes) => void;

/** Connections that care about keys. It listens to the keyspace only while there are some. */
export class KeyInterests {
  private readonly interests = new Interests();
  private stopListening?: () => void;

  constructor(
    private readonly keyspace: Keyspace,
    private readonly onChange?: KeyChanged,
  ) {}

  get connectionCount(): number {
    return this.interests.connectionCount;
  }

  get keyCount(): number {
    return this.interests.names.length;
  }

  keyCountOf(connection: Connection): number {
    return this.interests.namesOf(connection).length;
  }

  /** In the order in which they came. */
  connectionsFor(db: Database, key: Bytes): ReadonlySet<Connection> {
    return this.interests.connectionsFor(`${db.index}:${key}`);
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
