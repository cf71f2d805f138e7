import type { Bytes } from '../../../core/bytes';
import type { Integer, Reply } from '../../../core/reply';
import type { Connection } from '../../connection';
import { ReplyError } from '../../errors';
import type { Database } from '../../keyspace/database';
import { type StringOrigin, StringValue } from '../../values/string';
import type { Family } from '../handler';
import { INT64_MIN, incremented, incrementedFloat, int64Argument, longDoubleArgument } from '../numbers';

/** A missing key counts as zero. */
export function readCounter(db: Database, key: Bytes): Bytes {
  return db.read(key, StringValue)?.bytes ?? '0';
}

/** Keeps the key's expiry. */
export function writeCounter(db: Database, key: Bytes, digits: Bytes, origin?: StringOrigin): void {
  db.openOrCreate(key, StringValue).assign(digits, origin);
  db.commitChange(key, origin === 'digits' ? 'incrbyfloat' : 'incrby');
}

function increment(db: Database, key: Bytes, by: Integer): Integer {
  const sum = incremented(int64Argument(readCounter(db, key)), by);
  writeCounter(db, key, String(sum));
  return sum;
}

function decrby([, key, amount]: Bytes[], { db, dialect }: Connection): Reply {
  const by = int64Argument(amount);
  if (by === INT64_MIN && dialect.checksOverflows) throw new ReplyError('ERR decrement would overflow');
  return increment(db, key, by === INT64_MIN ? by : -by);
}

function incrbyfloat([, key, amount]: Bytes[], { db }: Connection): Reply {
  const digits = incrementedFloat(longDoubleArgument(readCounter(db, key)), longDoubleArgument(amount));
  writeCounter(db, key, digits, 'digits');
  return digits;
}

export const COUNTER_COMMANDS: Family = {
  incr: (argv, { db }) => increment(db, argv[1], 1),
  decr: (argv, { db }) => increment(db, argv[1], -1),
  incrby: (argv, { db }) => increment(db, argv[1], int64Argument(argv[2])),
  decrby,
  incrbyfloat,
};
