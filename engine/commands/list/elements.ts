import type { Bytes } from '../../../core/bytes';
import { OK, type Reply } from '../../../core/reply';
import type { Connection } from '../../connection';
import { NO_SUCH_KEY, ReplyError, SYNTAX_ERROR } from '../../errors';
import { type End, ListValue } from '../../values/list';
import type { Family, Handler } from '../handler';
import { countArgument, INT64_MAX, integerArgument, rangedArgument } from '../numbers';

function push(end: End, creates: boolean): Handler {
  return (argv, { db, settings }) => {
    const list = creates ? db.openOrCreate(argv[1], ListValue) : db.openForWrite(argv[1], ListValue);
    if (!list) return 0;
    const items = argv.slice(2);
    list.expect(items, settings);
    for (const item of items) list.insert(end === 'left' ? 0 : list.size, item);
    db.commitChange(argv[1], end === 'left' ? 'lpush' : 'rpush', items.length);
    return list.size;
  };
}

/** The position of an index that may count from the end, if the list has it. */
function positionArgument(bytes: Bytes, { size }: ListValue): number | undefined {
  const index = integerArgument(bytes);
  return index >= size || index < -size ? undefined : (index + size) % size;
}

/** From two inclusive indexes to a start and an exclusive end within the list. */
function span(first: number, last: number, { size }: ListValue): [start: number, end: number] {
  const start = Math.max(0, first < 0 ? first + size : first);
  const end = Math.min(size, (last < 0 ? last + size : last) + 1);
  return start < end ? [start, end] : [0, 0];
}

function lindex([, key, index]: Bytes[], { db }: Connection): Reply {
  const list = db.read(key, ListValue);
  if (!list) return null;
  const position = positionArgument(index, list);
  return position === undefined ? null : list.at(position);
}

function lset([, key, index, item]: Bytes[], { db, settings }: Connection): Reply {
  const list = db.openForWrite(key, ListValue);
  if (!list) throw NO_SUCH_KEY;
  const position = positionArgument(index, list);
  list.expect([item], settings);
  if (position === undefined) throw new ReplyError('ERR index out of range');
  list.replace(position, item);
  list.compact(settings);
  db.commitChange(key, 'lset');
  return OK;
}

function lrange([, key, from, to]: Bytes[], { db }: Connection): Reply {
  const first = integerArgument(from);
  const last = integerArgument(to);
  const list = db.read(key, ListValue);
  return list ? list.slice(...span(first, last, list)) : [];
}

function ltrim([, key, from, to]: Bytes[], { db, settings }: Connection): Reply {
  const first = integerArgument(from);
  const last = integerArgument(to);
  const list = db.openForWrite(key, ListValue);
  if (!list) return OK;
  const [start, end] = span(first, last, list);
  const removed = list.size - (end - start);
  while (list.size > end) list.pop('right');
  while (list.size > end - start) list.pop('left');
  list.compact(settings);
  db.commitChange(key, 'ltrim', removed);
  return OK;
}

function linsert([, key, where, pivot, item]: Bytes[], { db, settings }: Connection): Reply {
  const offset = ['before', 'after'].indexOf(where.toLowerCase());
  if (offset < 0) throw SYNTAX_ERROR;
  const list = db.openForWrite(key, ListValue);
  if (!list) return 0;
  list.expect([item], settings);
  let position = 0;
  while (position < list.size && list.at(position) !== pivot) position++;
  if (position === list.size) return -1;
  list.insert(position + offset, item);
  db.commitChange(key, 'linsert');
  return list.size;
}

function lrem([, key, amount, item]: Bytes[], { db, settings }: Connection): Reply {
  const count = rangedArgument(amount, -INT64_MAX, INT64_MAX);
  const list = db.openForWrite(key, ListValue);
  const removed = list?.remove(item, Math.abs(count) || Infinity, count < 0 ? 'right' : 'left') ?? 0;
  if (removed === 0) return 0;
  list?.compact(settings);
  db.commitChange(key, 'lrem', removed);
  return removed;
}

function rankArgument(bytes: Bytes): number {
  const rank = rangedArgument(bytes, -INT64_MAX, INT64_MAX);
  if (rank !== 0) return rank;
  throw new ReplyError(
    "ERR RANK can't be zero: use 1 to start from the first match, 2 from the second ... or use negative to start " +
      'from the end of the list',
  );
}

function lpos(argv: Bytes[], { db }: Connection): Reply {
  let rank = 1;
  let count: number | undefined;
  let reach = 0;
  for (let at = 3; at < argv.length; at += 2) {
    const option = argv[at].toLowerCase();
    if (at + 1 === argv.length) throw SYNTAX_ERROR;
    if (option === 'rank') rank = rankArgument(argv[at + 1]);
    else if (option === 'count') count = countArgument(argv[at + 1], "ERR COUNT can't be negative");
    else if (option === 'maxlen') reach = countArgument(argv[at + 1], "ERR MAXLEN can't be negative");
    else throw SYNTAX_ERROR;
  }
  const list = db.read(argv[1], ListValue) ?? new ListValue();
  const wanted = (count ?? 1) || Infinity;
  const steps = Math.min(list.size, reach || Infinity);
  const positions: number[] = [];
  for (let step = 0, matches = 0; step < steps && positions.length < wanted; step++) {
    const position = rank > 0 ? step : list.size - 1 - step;
    if (list.at(position) === argv[2] && ++matches >= Math.abs(rank)) positions.push(position);
  }
  return count === undefined ? (positions[0] ?? null) : positions;
}

export const ELEMENT_COMMANDS: Family = {
  lpush: push('left', true),
  rpush: push('right', true),
  lpushx: push('left', false),
  rpushx: push('right', false),
  llen: ([, key], { db }) => db.read(key, ListValue)?.size ?? 0,
  lindex,
  lset,
  lrange,
  ltrim,
  linsert,
  lrem,
  lpos,
};
