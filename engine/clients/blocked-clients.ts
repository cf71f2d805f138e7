import type { Bytes } from '../../core/bytes';
import { BytesMap } from '../../core/bytes-map';
import type { Command } from '../../core/catalog/catalog';
import type { KeyType } from '../../core/key-snapshot';
import { errorReply, NIL_ARRAY, type Reply } from '../../core/reply';
import type { Connection, Wait } from '../connection';
import type { Engine } from '../engine';
import type { Database } from '../keyspace/database';
import { KeyInterests } from './interests';

/** Clients that wait in BLPOP, XREAD and the like. The listener keeps the time, and calls `timeOut`. */
export class BlockedClients {
  readonly commands = new Map<Connection, Command>();
  readonly keys: KeyInterests;
  private readonly changed = new BytesMap<[Database, Bytes]>();

  constructor(private readonly engine: Engine) {
    this.keys = new KeyInterests(engine.keyspace);
  }

  add(connection: Connection, command: Command): void {
    this.commands.set(connection, command);
    this.engine.keyspace.onWake ??= (db, key, cause) => this.wake(db, key, cause);
    for (const key of connection.wait?.keys ?? []) this.keys.add(connection, key);
  }

  release(connection: Connection): void {
    connection.wait = undefined;
    if (this.commands.delete(connection)) this.keys.clear(connection);
    if (this.commands.size === 0) this.engine.keyspace.onWake = undefined;
  }

  /** Ends the wait with no further try: as if its time were up, or with an error. */
  timeOut(connection: Connection, error?: Bytes): void {
    const command = this.commands.get(connection);
    if (!command) return;
    const { statistics } = this.engine;
    statistics.of(command).calls++;
    if (error) {
      statistics.of(command).failed++;
      statistics.countError(error);
    }
    this.answer(connection, error ? errorReply(error) : (connection.wait?.onTimeout ?? NIL_ARRAY));
  }

  /** Retries the clients whose keys changed, longest waiting first. A retry may change further keys. */
  serve(): void {
    if (this.changed.size === 0) return;
    for (const [name, [db, key]] of this.changed) {
      this.changed.delete(name);
      for (const connection of this.keys.connectionsFor(db, key)) {
        const wait = connection.wait as Wait;
        if (wait.wakeOnDelete || db.getRaw(key)?.value.type === wait.type) this.retry(connection, wait);
      }
    }
  }

  /** Retries the clients that wait for time to pass, as XREADGROUP's CLAIM does. */
  retryDue(): void {
    for (const connection of this.commands.keys()) {
      const wait = connection.wait as Wait;
      if ((wait.retryAt ?? Infinity) <= this.engine.now) this.retry(connection, wait);
    }
  }

  private wake(db: Database, key: Bytes, cause: KeyType | 'gone'): void {
    for (const { wait } of this.keys.connectionsFor(db, key)) {
      if (cause === 'gone' ? !wait?.wakeOnDelete : wait?.type !== cause) continue;
      this.changed.set(`${db.index}:${key}`, [db, key]);
      return;
    }
  }

  private answer(connection: Connection, reply: Reply): void {
    this.release(connection);
    this.engine.clients.post(connection, reply);
  }

  private retry(connection: Connection, wait: Wait): void {
    const command = this.commands.get(connection) as Command;
    connection.wait = undefined;
    const reply = this.engine.invokeWithinLimits(command, wait.argv, connection);
    if (!connection.wait) this.answer(connection, reply);
  }
}
