import type { Bytes } from '../../core/bytes';
import type { Command } from '../../core/catalog/catalog';
import { type Reply, statusReply } from '../../core/reply';
import type { Connection } from '../connection';
import type { Keyspace } from '../keyspace/keyspace';
import { KeyInterests } from './interests';

/** The commands after a MULTI. */
export interface Transaction {
  queue: [Command, Bytes[]][];
  /** One was refused, so EXEC will run none. */
  failed: boolean;
}

const NEVER_QUEUED = new Set(['exec', 'discard', 'multi', 'watch', 'quit', 'reset']);
const QUEUED = statusReply('QUEUED');

export function willQueue({ name }: Command, { transaction }: Connection): boolean {
  return transaction !== undefined && !NEVER_QUEUED.has(name);
}

/** Queues the command if a transaction is open, and gives the reply for that. */
export function enqueue(command: Command, argv: Bytes[], connection: Connection): Reply | undefined {
  if (!willQueue(command, connection)) return undefined;
  connection.transaction?.queue.push([command, argv]);
  return QUEUED;
}

export function endTransaction(connection: Connection): void {
  connection.transaction = undefined;
  connection.engine.watches.clear(connection);
}

/** WATCH. */
export class Watches extends KeyInterests {
  /** The connections for which a watched key has changed. */
  readonly spoiled: Set<Connection>;

  constructor(keyspace: Keyspace) {
    const spoiled = new Set<Connection>();
    super(keyspace, (connections) => {
      for (const connection of connections) spoiled.add(connection);
    });
    this.spoiled = spoiled;
  }

  override clear(connection: Connection): void {
    super.clear(connection);
    this.spoiled.delete(connection);
  }
}
