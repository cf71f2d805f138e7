import type { Bytes } from '../../../core/bytes';
import { NIL_ARRAY, type Reply } from '../../../core/reply';
import type { Connection } from '../../connection';
import { SYNTAX_ERROR, wrongArity } from '../../errors';
import { type End, ListValue } from '../../values/list';
import { type MultiPop, multiPopArguments, secondsTimeout } from '../blocking';
import type { Family, Handler } from '../handler';
import { countArgument } from '../numbers';

const ENDS: readonly End[] = ['left', 'right'];
const POPS = { left: 'lpop', right: 'rpop' } as const;

function endArgument(bytes: Bytes): End {
  const end = bytes.toLowerCase();
  if (end === 'left' || end === 'right') return end;
  throw SYNTAX_ERROR;
}

/** At most `count` elements, or undefined for a missing key. */
function popFrom({ db, settings }: Connection, key: Bytes, end: End, count: number): Bytes[] | undefined {
  const list = db.openForWrite(key, ListValue);
  if (!list) return undefined;
  const items: Bytes[] = [];
  if (count === 0) return items;
  while (items.length < count && list.size > 0) items.push(list.pop(end));
  list.compact(settings);
  db.commitChange(key, POPS[end], items.length);
  return items;
}

function popFirst(connection: Connection, { keys, end, count }: MultiPop<End>): [Bytes, Bytes[]] | undefined {
  for (const key of keys) {
    const items = popFrom(connection, key, end, count);
    if (items) return [key, items];
  }
  return undefined;
}

function move({ db, settings }: Connection, [, source, destination]: Bytes[], from: End, to: End): Bytes | null {
  const list = db.openForWrite(source, ListValue);
  if (!list) return null;
  const target = db.openOrCreate(destination, ListValue);
  const item = list.pop(from);
  target.push(item, to, settings);
  list.compact(settings);
  db.commitChange(destination, to === 'left' ? 'lpush' : 'rpush', 0);
  db.commitChange(source, POPS[from]);
  return item;
}

function pop(end: End): Handler {
  return (argv, connection) => {
    if (argv.length > 3) throw wrongArity(argv[0].toLowerCase());
    if (argv.length === 2) return popFrom(connection, argv[1], end, 1)?.[0] ?? null;
    const count = countArgument(argv[2]);
    if (count === 0 && connection.dialect.emptyPopIsNil) return NIL_ARRAY;
    return popFrom(connection, argv[1], end, count) ?? (connection.dialect.emptyPopIsNil ? null : NIL_ARRAY);
  };
}

function blockingPop(end: End): Handler {
  return (argv, connection) => {
    const timeout = secondsTimeout(argv[argv.length - 1], connection.now);
    const keys = argv.slice(1, -1);
    const popped = popFirst(connection, { keys, end, count: 1 });
    return popped?.flat() ?? connection.block({ keys, type: 'list', timeout, argv }, NIL_ARRAY);
  };
}

function blockingMove(connection: Connection, argv: Bytes[], from: End, to: End): Reply {
  const timeout = secondsTimeout(argv[argv.length - 1], connection.now);
  return move(connection, argv, from, to) ?? connection.block({ keys: [argv[1]], type: 'list', timeout, argv }, null);
}

function blmpop(argv: Bytes[], connection: Connection): Reply {
  const request = multiPopArguments(argv, 2, ENDS);
  const timeout = secondsTimeout(argv[1], connection.now);
  return (
    popFirst(connection, request) ?? connection.block({ keys: request.keys, type: 'list', timeout, argv }, NIL_ARRAY)
  );
}

export const LIST_POP_COMMANDS: Family = {
  lpop: pop('left'),
  rpop: pop('right'),
  blpop: blockingPop('left'),
  brpop: blockingPop('right'),
  lmpop: (argv, connection) => popFirst(connection, multiPopArguments(argv, 1, ENDS)) ?? NIL_ARRAY,
  blmpop,
  lmove: (argv, connection) => move(connection, argv, endArgument(argv[3]), endArgument(argv[4])),
  rpoplpush: (argv, connection) => move(connection, argv, 'right', 'left'),
  blmove: (argv, connection) => blockingMove(connection, argv, endArgument(argv[3]), endArgument(argv[4])),
  brpoplpush: (argv, connection) => blockingMove(connection, argv, 'right', 'left'),
};
