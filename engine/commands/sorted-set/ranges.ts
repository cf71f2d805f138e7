import type { Bytes } from '../../../core/bytes';
import type { Connection } from '../../connection';
import { ReplyError, SYNTAX_ERROR } from '../../errors';
import { type Scored, SortedSetValue } from '../../values/sorted-set';
import type { Family, Handler } from '../handler';
import { integerArgument } from '../numbers';
import { type RangeKind, rangeArgument } from './bounds';
import { entriesReply } from './scores';

interface Query {
  kind: RangeKind;
  reverse: boolean;
  withScores: boolean;
  offset: number;
  /** Negative for no limit. */
  limit: number;
}

/** The options after `key min max`. The older commands fix `kind` and `reverse`, and take no word for them. */
function parseQuery(argv: Bytes[], keyAt: number, kind?: RangeKind, reverse?: boolean): Query {
  let withScores = false;
  let offset = 0;
  let limit = -1;
  for (let at = keyAt + 3; at < argv.length; at++) {
    const option = argv[at].toLowerCase();
    if (option === 'withscores' && keyAt === 1) withScores = true;
    else if (option === 'limit' && at + 2 < argv.length) {
      offset = integerArgument(argv[++at]);
      limit = integerArgument(argv[++at]);
    } else if (option === 'rev' && reverse === undefined) reverse = true;
    else if (option === 'byscore' && !kind) kind = 'score';
    else if (option === 'bylex' && !kind) kind = 'lex';
    else throw SYNTAX_ERROR;
  }
  kind ??= 'rank';
  if (kind === 'rank' && limit !== -1) {
    throw new ReplyError('ERR syntax error, LIMIT is only supported in combination with either BYSCORE or BYLEX');
  }
  if (kind === 'lex' && withScores) {
    throw new ReplyError('ERR syntax error, WITHSCORES not supported in combination with BYLEX');
  }
  return { kind, reverse: reverse ?? false, withScores, offset: kind === 'rank' ? 0 : offset, limit };
}

function select(argv: Bytes[], keyAt: number, { kind, reverse, offset, limit }: Query, { db }: Connection): Scored[] {
  const swapped = reverse && kind !== 'rank';
  const range = rangeArgument(kind, argv[keyAt + (swapped ? 2 : 1)], argv[keyAt + (swapped ? 1 : 2)]);
  const set = db.read(argv[keyAt], SortedSetValue);
  if (!set || offset < 0) return [];
  const [start, end] = range(set, reverse);
  const count = Math.min(end - start - offset, limit < 0 ? Infinity : limit);
  if (count <= 0) return [];
  if (reverse) return set.slice(end - offset - count, end - offset).reverse();
  return set.slice(start + offset, start + offset + count);
}

function read(kind?: RangeKind, reverse?: boolean): Handler {
  return (argv, connection) => {
    const query = parseQuery(argv, 1, kind, reverse);
    return entriesReply(select(argv, 1, query, connection), query.withScores, connection);
  };
}

function count(kind: RangeKind): Handler {
  return (argv, { db }) => {
    const range = rangeArgument(kind, argv[2], argv[3]);
    const set = db.read(argv[1], SortedSetValue);
    const [start, end] = set ? range(set, false) : [0, 0];
    return end - start;
  };
}

function remove(kind: RangeKind): Handler {
  return (argv, { db }) => {
    const range = rangeArgument(kind, argv[2], argv[3]);
    const set = db.openForWrite(argv[1], SortedSetValue);
    if (!set) return 0;
    const removed = set.slice(...range(set, false));
    for (const { member } of removed) set.delete(member);
    if (removed.length > 0) db.commitChange(argv[1], `zremrangeby${kind}`, removed.length);
    return removed.length;
  };
}

export const SORTED_SET_RANGES: Family = {
  zrange: read(),
  zrevrange: read('rank', true),
  zrangebyscore: read('score', false),
  zrevrangebyscore: read('score', true),
  zrangebylex: read('lex', false),
  zrevrangebylex: read('lex', true),
  zrangestore(argv, connection) {
    const { db, settings } = connection;
    const query = parseQuery(argv, 2);
    const entries = select(argv, 2, query, connection);
    const result = new SortedSetValue();
    if (query.kind === 'rank') result.expect(entries.length, settings);
    for (const { member, score } of entries) result.set(member, score, settings);
    return db.storeResult(argv[1], result, 'zrangestore');
  },
  zcount: count('score'),
  zlexcount: count('lex'),
  zremrangebyrank: remove('rank'),
  zremrangebyscore: remove('score'),
  zremrangebylex: remove('lex'),
};
