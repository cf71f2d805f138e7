import type { Bytes } from '../../../core/bytes';
import type { Dialect } from '../../../core/dialect/dialect';
import { formatDouble } from '../../../core/double';
import { NIL_ARRAY, type Reply } from '../../../core/reply';
import type { Connection } from '../../connection';
import { ReplyError, SYNTAX_ERROR, wrongArity } from '../../errors';
import { formatFloat } from '../../lua/numbers';
import { SortedSetValue } from '../../values/sorted-set';
import type { Family, Handler } from '../handler';
import { randomPicks } from '../sampling';
import { collectionScan } from '../scanning';
import { doubleArgument, scoreReply } from './scores';

const ADD_FLAGS = ['nx', 'xx', 'gt', 'lt', 'ch', 'incr'] as const;

export type AddFlags = Partial<Record<(typeof ADD_FLAGS)[number], boolean>>;

/** ZADD and ZINCRBY, which in Redis reads the same flags. */
function add(argv: Bytes[], connection: Connection, flags: AddFlags): Reply {
  let at = 2;
  for (; at < argv.length; at++) {
    const word = argv[at].toLowerCase();
    const flag = ADD_FLAGS.find((name) => name === word);
    if (!flag) break;
    flags[flag] = true;
  }
  const { nx, xx, gt, lt, incr } = flags;
  const words = argv.length - at;
  if (words === 0 || words % 2 === 1) throw SYNTAX_ERROR;
  if (nx && xx) throw new ReplyError('ERR XX and NX options at the same time are not compatible');
  if ((nx && (gt || lt)) || (gt && lt)) {
    throw new ReplyError('ERR GT, LT, and/or NX options at the same time are not compatible');
  }
  if (incr && words > 2) throw new ReplyError('ERR INCR option supports a single increment-element pair');
  const entries = [];
  for (; at < argv.length; at += 2) entries.push({ member: argv[at + 1], score: doubleArgument(argv[at]) });
  return addEntries(argv[1], entries, flags, connection);
}

export function addEntries(
  key: Bytes,
  entries: { member: Bytes; score: number }[],
  { nx, xx, gt, lt, ch, incr }: AddFlags,
  { db, settings, dialect }: Connection,
): Reply {
  const set = db.openOrCreate(key, SortedSetValue);
  set.expect(entries.length, settings);
  let added = 0;
  let moved = 0;
  let lastScore: number | undefined;
  for (const { member, score: given } of entries) {
    const old = set.score(member);
    if (old === undefined ? xx : nx) continue;
    const score = incr && old !== undefined ? old + given : given;
    if (Number.isNaN(score)) throw new ReplyError('ERR resulting score is not a number (NaN)');
    if (old !== undefined && ((gt && score <= old) || (lt && score >= old))) continue;
    lastScore = score;
    if (score === old) continue;
    set.set(member, score, settings);
    if (old === undefined) added++;
    else moved++;
  }
  if (added + moved > 0) db.commitChange(key, incr ? 'zincr' : 'zadd', added + moved);
  if (incr) return scoreReply(lastScore, dialect);
  return ch ? added + moved : added;
}

function rank(name: string, reverse: boolean): Handler {
  return (argv, { db, dialect }) => {
    if (argv.length > 4) throw wrongArity(name);
    const withScore = argv.length === 4;
    if (withScore && argv[3].toLowerCase() !== 'withscore') throw SYNTAX_ERROR;
    const set = db.read(argv[1], SortedSetValue);
    const ascending = set?.rank(argv[2]);
    if (!set || ascending === undefined) return withScore ? NIL_ARRAY : null;
    const position = reverse ? set.size - 1 - ascending : ascending;
    return withScore ? [position, scoreReply(set.score(argv[2]), dialect)] : position;
  };
}

/** ZSCAN prints a skiplist's scores with C's `%.17g`, unlike every other command. */
function scannedScore(set: SortedSetValue, member: Bytes, dialect: Dialect): Bytes {
  const score = set.score(member) as number;
  return set.encoding === 'listpack' && !dialect.longDoubles ? formatDouble(score) : formatFloat(score, 'g', 17);
}

export const SORTED_SET_MEMBERS: Family = {
  zadd: (argv, connection) => add(argv, connection, {}),
  zincrby: (argv, connection) => add(argv, connection, { incr: true }),
  zcard: (argv, { db }) => db.read(argv[1], SortedSetValue)?.size ?? 0,
  zscore: (argv, { db, dialect }) => scoreReply(db.read(argv[1], SortedSetValue)?.score(argv[2]), dialect),
  zmscore(argv, { db, dialect }) {
    const set = db.read(argv[1], SortedSetValue);
    return argv.slice(2).map((member) => scoreReply(set?.score(member), dialect));
  },
  zrank: rank('zrank', false),
  zrevrank: rank('zrevrank', true),
  zrem(argv, { db }) {
    const set = db.openForWrite(argv[1], SortedSetValue);
    let removed = 0;
    for (let at = 2; at < argv.length; at++) if (set?.delete(argv[at])) removed++;
    if (removed > 0) db.commitChange(argv[1], 'zrem', removed);
    return removed;
  },
  zscan: collectionScan(SortedSetValue, scannedScore),
  zrandmember: randomPicks(SortedSetValue, {
    // Asked for all the members, Redis gives them from the highest score down.
    nameAt: (set, position) => set.slice(set.size - 1 - position, set.size - position)[0].member,
    partner: { option: 'withscores', of: (set, member, dialect) => scoreReply(set.score(member), dialect) },
  }),
};
