import type { Bytes } from '../../../core/bytes';
import { OK, type Reply } from '../../../core/reply';
import { needDatabases } from '../../clients/cluster';
import type { Connection } from '../../connection';
import { ReplyError, SYNTAX_ERROR } from '../../errors';
import type { Database } from '../../keyspace/database';
import type { Family } from '../handler';
import { rangedArgument } from '../numbers';

export function databaseNumber(bytes: Bytes, message?: string): number {
  return rangedArgument(bytes, -(2 ** 31), 2 ** 31 - 1, message);
}

export function databaseAt(index: number, { engine }: Connection): Database {
  const db = engine.keyspace.databases[index];
  if (!db || (engine.cluster && index > 0)) throw new ReplyError('ERR DB index is out of range');
  return db;
}

function flush(argv: Bytes[], databases: readonly Database[]): Reply {
  if (argv.length > 2 || !/^a?sync$/i.test(argv[1] ?? 'sync')) throw SYNTAX_ERROR;
  for (const db of databases) db.flush();
  return OK;
}

export const DATABASE_COMMANDS: Family = {
  dbsize: (_, { db }) => db.size,
  flushdb: (argv, { db }) => flush(argv, [db]),
  flushall: (argv, { engine }) => flush(argv, engine.keyspace.databases),

  select(argv, connection) {
    const index = databaseNumber(argv[1]);
    if (index !== 0) needDatabases('SELECT', connection);
    connection.db = databaseAt(index, connection);
    return OK;
  },

  swapdb(argv, connection) {
    if (connection.engine.cluster) throw new ReplyError('ERR SWAPDB is not allowed in cluster mode');
    const numbers = [
      databaseNumber(argv[1], 'ERR invalid first DB index'),
      databaseNumber(argv[2], 'ERR invalid second DB index'),
    ];
    const [first, second] = numbers.map((index) => databaseAt(index, connection));
    if (first !== second) first.swap(second);
    connection.engine.keyspace.changes++;
    return OK;
  },
};
