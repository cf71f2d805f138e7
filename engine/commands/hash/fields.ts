import type { Bytes } from '../../../core/bytes';
import { mapReply, OK, type Reply } from '../../../core/reply';
import type { Connection } from '../../connection';
import { ReplyError, wrongArity } from '../../errors';
import { HashValue } from '../../values/hash';
import type { Family } from '../handler';
import { incremented, incrementedFloat, int64Argument, longDoubleArgument } from '../numbers';
import { randomPicks } from '../sampling';
import { collectionScan } from '../scanning';

export function valueOrNil(hash: HashValue | undefined, field: Bytes): Bytes | null {
  return hash?.get(field) ?? null;
}

function hset(argv: Bytes[], { db, settings }: Connection): number {
  if (argv.length % 2 === 1) throw wrongArity(argv[0].toLowerCase());
  const hash = db.openOrCreate(argv[1], HashValue);
  hash.expect(argv.length / 2 - 1, settings);
  let added = 0;
  for (let at = 2; at < argv.length; at += 2) {
    if (hash.set(argv[at], argv[at + 1], settings)) added++;
    else hash.persist(argv[at]);
  }
  db.commitChange(argv[1], 'hset', argv.length / 2 - 1);
  return added;
}

function hsetnx([, key, field, value]: Bytes[], { db, settings }: Connection): Reply {
  if (db.read(key, HashValue)?.get(field) !== undefined) return 0;
  db.openOrCreate(key, HashValue).set(field, value, settings);
  db.commitChange(key, 'hset');
  return 1;
}

function hdel(argv: Bytes[], { db }: Connection): Reply {
  const hash = db.openForWrite(argv[1], HashValue);
  let removed = 0;
  for (let at = 2; at < argv.length; at++) if (hash?.delete(argv[at])) removed++;
  if (removed > 0) db.commitChange(argv[1], 'hdel', removed);
  return removed;
}

function hincrby([, key, field, amount]: Bytes[], { db, settings }: Connection): Reply {
  const by = int64Argument(amount);
  const hash = db.openOrCreate(key, HashValue);
  const sum = incremented(int64Argument(hash.get(field) ?? '0', 'ERR hash value is not an integer'), by);
  hash.set(field, String(sum), settings);
  db.commitChange(key, 'hincrby');
  return sum;
}

function hincrbyfloat([, key, field, amount]: Bytes[], { db, settings }: Connection): Reply {
  const by = longDoubleArgument(amount);
  if (typeof by === 'number') throw new ReplyError('ERR value is NaN or Infinity');
  const hash = db.openOrCreate(key, HashValue);
  const digits = incrementedFloat(longDoubleArgument(hash.get(field) ?? '0', 'ERR hash value is not a float'), by);
  hash.set(field, digits, settings);
  db.commitChange(key, 'hincrbyfloat');
  return digits;
}

export const FIELD_COMMANDS: Family = {
  hset,
  hmset(argv, connection) {
    hset(argv, connection);
    return OK;
  },
  hsetnx,
  hdel,
  hincrby,
  hincrbyfloat,
  hget: (argv, { db }) => valueOrNil(db.read(argv[1], HashValue), argv[2]),
  hmget(argv, { db }) {
    const hash = db.read(argv[1], HashValue);
    return argv.slice(2).map((field) => valueOrNil(hash, field));
  },
  hexists: ([, key, field], { db }) => Number(db.read(key, HashValue)?.get(field) !== undefined),
  hstrlen: ([, key, field], { db }) => db.read(key, HashValue)?.get(field)?.length ?? 0,
  hlen: ([, key], { db }) => db.read(key, HashValue)?.size ?? 0,
  hkeys: ([, key], { db }) => db.read(key, HashValue)?.fields() ?? [],
  hvals: ([, key], { db }) => db.read(key, HashValue)?.values() ?? [],
  hgetall: ([, key], { db }) => mapReply(db.read(key, HashValue)?.pairs() ?? []),
  hscan: collectionScan(HashValue, valueOrNil),
  hrandfield: randomPicks<HashValue>(HashValue, {
    nameAt: (hash, position) => hash.fieldAt(position),
    partner: { option: 'withvalues', of: valueOrNil },
  }),
};
