import type { Bytes } from '../../../core/bytes';
import { BytesMap } from '../../../core/bytes-map';
import type { Connection } from '../../connection';
import { ReplyError, SYNTAX_ERROR, WRONG_TYPE } from '../../errors';
import type { KeyEvent } from '../../keyspace/events';
import type { Value } from '../../keyspace/value';
import { noteWork } from '../../profile/notes';
import { SetValue } from '../../values/set';
import { compareScored, type Scored, SortedSetValue } from '../../values/sorted-set';
import type { Watchdog } from '../../watchdog';
import type { Family, Handler } from '../handler';
import { countArgument, integerArgument } from '../numbers';
import { doubleArgument, entriesReply } from './scores';

/** A sorted set, or a set whose members all score 1. */
interface Source {
  size: number;
  weight: number;
  entries(): Iterable<Scored>;
  score(member: Bytes): number | undefined;
}

type Aggregate = (total: number, score: number) => number;

interface Request {
  sources: Source[];
  aggregate: Aggregate;
  /** AGGREGATE COUNT adds up the weights, whatever the scores. */
  counts: boolean;
  withScores: boolean;
  limit: number;
}

type Operation = (request: Request, watchdog: Watchdog) => Scored[];

const orZero = (score: number): number => (Number.isNaN(score) ? 0 : score);
const sum: Aggregate = (total, score) => orZero(total + score);

/** Unlike Math.min and Math.max, this keeps the total against a NaN, and against a zero of the other sign. */
function extreme(sign: 1 | -1): Aggregate {
  return (total, score) => (sign * score > sign * total ? score : total);
}

const AGGREGATES = new Map<string, Aggregate>([
  ['sum', sum],
  ['count', sum],
  ['min', extreme(-1)],
  ['max', extreme(1)],
]);

function toSource(value: Value = new SortedSetValue()): Source {
  const { size } = value;
  if (value instanceof SortedSetValue) {
    return { size, weight: 1, entries: () => value.entries(), score: (member) => value.score(member) };
  }
  if (!(value instanceof SetValue)) throw WRONG_TYPE;
  return {
    size,
    weight: 1,
    *entries() {
      for (const { value: member } of value.rows()) yield { member, score: 1 };
    },
    score: (member) => (value.has(member) ? 1 : undefined),
  };
}

/** `numkeys key...` from `argv[countAt]` on, and then those options that are `allowed`. */
function parseRequest(argv: Bytes[], countAt: number, allowed: string[], { db, dialect }: Connection): Request {
  const count = integerArgument(argv[countAt]);
  if (count < 1) throw new ReplyError(`ERR at least 1 input key is needed for '${argv[0].toLowerCase()}' command`);
  const optionsAt = countAt + 1 + count;
  if (optionsAt > argv.length) throw SYNTAX_ERROR;
  const sources = argv.slice(countAt + 1, optionsAt).map((key) => toSource(db.readAny(key)));
  const request: Request = { sources, aggregate: sum, counts: false, withScores: false, limit: Infinity };
  for (let at = optionsAt; at < argv.length; at++) {
    const option = argv[at].toLowerCase();
    if (!allowed.includes(option)) throw SYNTAX_ERROR;
    if (option === 'withscores') request.withScores = true;
    else if (at + (option === 'weights' ? count : 1) >= argv.length) throw SYNTAX_ERROR;
    else if (option === 'limit') request.limit = countArgument(argv[++at], "ERR LIMIT can't be negative") || Infinity;
    else if (option === 'weights') {
      for (const source of sources) source.weight = doubleArgument(argv[++at], 'ERR weight value is not a float');
    } else {
      const name = argv[++at].toLowerCase();
      const aggregate = AGGREGATES.get(name);
      if (!aggregate || !dialect.hasOption('zunionstore', name)) throw SYNTAX_ERROR;
      request.aggregate = aggregate;
      request.counts = name === 'count';
    }
  }
  return request;
}

/** The order in which Redis adds the scores up, which shows in the last digit. */
const smallestFirst = (sources: Source[]): Source[] => [...sources].sort((a, b) => a.size - b.size);

const union: Operation = ({ sources, aggregate, counts }, watchdog) => {
  const totals = new BytesMap<{ member: Bytes; score: number }>();
  for (const source of smallestFirst(sources)) {
    watchdog.poll();
    for (const { member, score } of source.entries()) {
      const weighted = orZero(source.weight * (counts ? 1 : score));
      const total = totals.get(member);
      if (total) total.score = aggregate(total.score, weighted);
      else totals.set(member, { member, score: weighted });
    }
  }
  return [...totals.values()];
};

const intersection: Operation = ({ sources, aggregate, counts, limit }, watchdog) => {
  const [first, ...others] = smallestFirst(sources);
  const common: Scored[] = [];
  watchdog.poll();
  for (const { member, score } of first.entries()) {
    let total = orZero(first.weight * (counts ? 1 : score));
    const everywhere = others.every((other) => {
      noteWork('probedMember');
      const found = other.score(member);
      if (found !== undefined) total = aggregate(total, other.weight * (counts ? 1 : found));
      return found !== undefined;
    });
    if (everywhere && common.push({ member, score: total }) === limit) break;
  }
  return common;
};

const difference: Operation = ({ sources: [first, ...others] }, watchdog) => {
  const rest = new BytesMap<Scored>();
  for (const entry of first.entries()) rest.set(entry.member, entry);
  for (const other of others) {
    watchdog.poll();
    noteWork('probedMember', Math.min(other.size, rest.size));
    if (other.size < rest.size) for (const { member } of other.entries()) rest.delete(member);
    else for (const member of rest.keys()) if (other.score(member) !== undefined) rest.delete(member);
  }
  return [...rest.values()];
};

function reading(operation: Operation, options: string[]): Handler {
  return (argv, connection) => {
    const request = parseRequest(argv, 1, [...options, 'withscores'], connection);
    const entries = operation(request, connection.engine.watchdog).sort(compareScored);
    return entriesReply(entries, request.withScores, connection);
  };
}

function storing(operation: Operation, options: string[], event: KeyEvent): Handler {
  return (argv, connection) => {
    const entries = operation(parseRequest(argv, 2, options, connection), connection.engine.watchdog);
    return connection.db.storeResult(argv[1], SortedSetValue.of(entries, connection.settings), event);
  };
}

const SCORING = ['weights', 'aggregate'];

export const SORTED_SET_COMBINATIONS: Family = {
  zunion: reading(union, SCORING),
  zinter: reading(intersection, SCORING),
  zdiff: reading(difference, []),
  zunionstore: storing(union, SCORING, 'zunionstore'),
  zinterstore: storing(intersection, SCORING, 'zinterstore'),
  zdiffstore: storing(difference, [], 'zdiffstore'),
  zintercard: (argv, connection) =>
    intersection(parseRequest(argv, 1, ['limit'], connection), connection.engine.watchdog).length,
};
