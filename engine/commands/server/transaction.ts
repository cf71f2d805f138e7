import { NIL_ARRAY, OK } from '../../../core/reply';
import { CROSS_SLOT, slotsOf } from '../../clients/cluster';
import { endTransaction } from '../../clients/transactions';
import { ReplyError } from '../../errors';
import type { Family } from '../handler';

export const TRANSACTION_COMMANDS: Family = {
  multi(_, connection) {
    if (connection.transaction) throw new ReplyError('ERR MULTI calls can not be nested');
    connection.transaction = { queue: [], failed: false };
    return OK;
  },

  discard(_, connection) {
    if (!connection.transaction) throw new ReplyError('ERR DISCARD without MULTI');
    endTransaction(connection);
    return OK;
  },

  exec(_, connection) {
    const { engine, transaction, canBlock } = connection;
    if (!transaction) throw new ReplyError('ERR EXEC without MULTI');
    const spoiled = engine.watches.spoiled.has(connection);
    endTransaction(connection);
    if (engine.cluster && slotsOf(transaction.queue).size > 1) throw new ReplyError(CROSS_SLOT);
    if (transaction.failed) throw new ReplyError('EXECABORT Transaction discarded because of previous errors.');
    if (spoiled) return NIL_ARRAY;
    connection.canBlock = false;
    try {
      return transaction.queue.map(([command, argv]) => engine.invokeWithinLimits(command, argv, connection));
    } finally {
      connection.canBlock = canBlock;
    }
  },

  watch(argv, connection) {
    if (connection.transaction) throw new ReplyError('ERR WATCH inside MULTI is not allowed');
    for (const key of argv.slice(1)) connection.engine.watches.add(connection, key);
    return OK;
  },

  unwatch(_, connection) {
    connection.engine.watches.clear(connection);
    return OK;
  },
};
