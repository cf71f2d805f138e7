import type { Bytes } from '../../core/bytes';
import type { Connection } from '../connection';
import type { Database } from '../keyspace/database';
import type { Keyspace } from '../keyspace/keyspace';
import { Interests } from './interests';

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
