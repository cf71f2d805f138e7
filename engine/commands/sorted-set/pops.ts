import type { Bytes } from '../../../core/bytes';
import { NIL_ARRAY, type Reply } from '../../../core/reply';
import type { Connection } from '../../connection';
import { SYNTAX_ERROR } from '../../errors';
import type { Database } from '../../keyspace/database';
import { type Scored, SortedSetValue } from '../../values/sorted-set';
import { type MultiPop, multiPopArguments, secondsTimeout } from '../blocking';
import type { Family, Handler } from '../handler';
import { countArgument, integerArgument } from '../numbers';
import { entriesReply, pairReply } from './scores';

const ENDS = ['min', 'max'] as const;

type End = (typeof ENDS)[number];

function take(db: Database, key: Bytes, end: End, count: number): Scored[] {
  const set = db.openForWrite(key, SortedSetValue);
  if (!set || count === 0) return [];
  const taken = end === 'min' ? set.slice(0, count) : set.slice(Math.max(0, set.size - count)).reverse();
  for (const { member } of taken) set.delete(member);
  db.commitChange(key, end === 'min' ? 'zpopmin' : 'zpopmax', taken.length);
  return taken;
}

const firstFilled = (keys: Bytes[], db: Database): Bytes | undefined =>
  keys.find((key) => db.read(key, SortedSetValue));

function pop(end: End): Handler {
  return (argv, { db, resp, dialect }) => {
    if (argv.length > 3) throw SYNTAX_ERROR;
    if (argv.length === 2) return entriesReply(take(db, argv[1], end, 1), true, { resp: 2, dialect });
    const count = dialect.strictPopCounts ? countArgument(argv[2]) : Math.max(0, integerArgument(argv[2]));
    return entriesReply(take(db, argv[1], end, count), true, { resp, dialect });
  };
}

function blockingPop(end: End): Handler {
  return (argv, connection) => {
    const timeout = secondsTimeout(argv[argv.length - 1], connection.now);
    const keys = argv.slice(1, -1);
    const key = firstFilled(keys, connection.db);
    if (key === undefined) return connection.block({ keys, type: 'zset', timeout, argv }, NIL_ARRAY);
    return [key, ...pairReply(take(connection.db, key, end, 1)[0], connection.dialect)];
  };
}

function multiPop({ keys, end, count }: MultiPop<End>, { db, dialect }: Connection): Reply | undefined {
  const key = firstFilled(keys, db);
  return key === undefined ? undefined : [key, take(db, key, end, count).map((entry) => pairReply(entry, dialect))];
}

export const SORTED_SET_POPS: Family = {
  zpopmin: pop('min'),
  zpopmax: pop('max'),
  bzpopmin: blockingPop('min'),
  bzpopmax: blockingPop('max'),
  zmpop: (argv, connection) => multiPop(multiPopArguments(argv, 1, ENDS), connection) ?? NIL_ARRAY,
  bzmpop(argv, connection) {
    const request = multiPopArguments(argv, 2, ENDS);
    const timeout = secondsTimeout(argv[1], connection.now);
    return (
      multiPop(request, connection) ?? connection.block({ keys: request.keys, type: 'zset', timeout, argv }, NIL_ARRAY)
    );
  },
};
