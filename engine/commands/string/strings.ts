import type { Bytes } from '../../../core/bytes';
import { type Integer, OK, type Reply } from '../../../core/reply';
import type { Connection } from '../../connection';
import { ReplyError, wrongArity } from '../../errors';
import type { Database } from '../../keyspace/database';
import type { KeyEvent } from '../../keyspace/events';
import { StringValue } from '../../values/string';
import { expiryArgument, type TimeUnit } from '../expiry-times';
import { expireKey, persistKey } from '../generic/expiry';
import type { Family, Handler } from '../handler';
import { integerArgument, rangedArgument } from '../numbers';
import {
  COMPARISONS,
  digestOf,
  expiryOf,
  GETEX_OPTIONS,
  MSETEX_OPTIONS,
  passes,
  SET_OPTIONS,
  type StringOptions,
  stringOptions,
} from './options';

function get(db: Database, key: Bytes): Bytes | null {
  return db.read(key, StringValue)?.bytes ?? null;
}

/** `time` is a new expiry, and `kept` the one that the key had. */
function assign(db: Database, key: Bytes, bytes: Bytes, time?: Integer, kept?: Integer): void {
  db.set(key, new StringValue(bytes), time ?? kept);
  db.notify(key, 'set');
  if (time !== undefined) db.notify(key, 'expire', 0);
}

/** A time that has already come deletes the key. */
function store({ db, now }: Connection, key: Bytes, bytes: Bytes, time: Integer | undefined): void {
  if (time !== undefined && time <= now) db.delete(key);
  else assign(db, key, bytes, time);
}

function maySet({ db, engine }: Connection, key: Bytes, { presence, comparison, operand }: StringOptions): boolean {
  if (presence && (db.readAny(key) === undefined) !== (presence === 'nx')) return false;
  if (!comparison) return true;
  const value = db.read(key, StringValue);
  return value ? passes(value, comparison, operand, engine.watchdog) : comparison === 'ifne' || comparison === 'ifdne';
}

function set(argv: Bytes[], connection: Connection): Reply {
  const [name, key, bytes] = argv;
  const { db } = connection;
  const options = stringOptions(argv, 3, SET_OPTIONS, connection.dialect);
  const time = expiryOf(options, connection.now, name);
  const old = options.get ? get(db, key) : null;
  if (!maySet(connection, key, options)) return old;
  if (options.expiry === 'keepttl') assign(db, key, bytes, undefined, db.expiry(key));
  else store(connection, key, bytes, time);
  return options.get ? old : OK;
}

function setWithExpiry(unit: TimeUnit): Handler {
  return ([name, key, amount, bytes], connection) => {
    store(connection, key, bytes, expiryArgument(amount, unit, connection.now, name));
    return OK;
  };
}

function getex(argv: Bytes[], connection: Connection): Reply {
  const [name, key] = argv;
  const options = stringOptions(argv, 2, GETEX_OPTIONS, connection.dialect);
  const bytes = get(connection.db, key);
  if (bytes === null) return null;
  const time = expiryOf(options, connection.now, name);
  if (time !== undefined) expireKey(connection, key, time);
  else if (options.expiry === 'persist') persistKey(connection, key);
  return bytes;
}

function delex(argv: Bytes[], { db, engine }: Connection): Reply {
  const [, key, condition, operand] = argv;
  if (argv.length === 2) return Number(db.delete(key));
  if (argv.length !== 4) throw wrongArity('delex');
  const value = db.readAny(key);
  if (!value) return 0;
  if (!(value instanceof StringValue)) {
    throw new ReplyError('ERR Key should be of string type if conditions are specified');
  }
  const comparison = condition.toLowerCase();
  if (!COMPARISONS.includes(comparison)) throw new ReplyError('ERR Invalid condition. Use IFEQ, IFNE, IFDEQ, or IFDNE');
  return Number(passes(value, comparison, operand, engine.watchdog) && db.delete(key));
}

function setPairs(argv: Bytes[], db: Database, onlyIfAllNew: boolean): boolean {
  if (argv.length % 2 === 0) throw wrongArity(argv[0].toLowerCase());
  if (onlyIfAllNew && argv.some((key, at) => at % 2 === 1 && db.readAny(key))) return false;
  for (let at = 1; at < argv.length; at += 2) assign(db, argv[at], argv[at + 1]);
  return true;
}

function msetex(argv: Bytes[], connection: Connection): Reply {
  const { db, now } = connection;
  const end = 2 + 2 * rangedArgument(argv[1], 1, 2 ** 31 - 1, 'ERR invalid numkeys value');
  if (end > argv.length) throw new ReplyError('ERR wrong number of key-value pairs');
  const options = stringOptions(argv, end, MSETEX_OPTIONS, connection.dialect);
  const time = expiryOf(options, now, argv[0]);
  for (let at = 2; at < end; at += 2) if (!maySet(connection, argv[at], options)) return 0;
  for (let at = 2; at < end; at += 2) {
    db.set(argv[at], new StringValue(argv[at + 1]), options.expiry === 'keepttl' ? db.expiry(argv[at]) : time);
    if (time !== undefined) db.notify(argv[at], 'expire', 0);
    db.notify(argv[at], 'set');
    // Unlike SET, this writes a key whose time has passed, which trips a WATCH even if the key was missing.
    if (time !== undefined && time < now && db.deleteWithoutNotify(argv[at])) db.notify(argv[at], 'expired', 0);
  }
  return 1;
}

/** Writes into the key's string at an offset, and returns the new length. */
function overwrite(
  { db, engine, settings }: Connection,
  key: Bytes,
  offset: number,
  bytes: Bytes,
  event: KeyEvent,
): number {
  const end = offset + bytes.length;
  if (end > settings['proto-max-bulk-len']) {
    throw new ReplyError('ERR string exceeds maximum allowed size (proto-max-bulk-len)');
  }
  // A new key appears only once its memory is granted.
  const existing = db.openForWrite(key, StringValue);
  const value = existing ?? new StringValue();
  value.edit(end, engine.watchdog).write(bytes, offset, 'latin1');
  if (!existing) db.set(key, value);
  db.commitChange(key, event);
  return value.size;
}

function append([, key, bytes]: Bytes[], connection: Connection): Reply {
  const value = connection.db.read(key, StringValue);
  if (value) return overwrite(connection, key, value.size, bytes, 'append');
  connection.db.set(key, new StringValue(bytes));
  connection.db.notify(key, 'append');
  return bytes.length;
}

function setrange([, key, at, bytes]: Bytes[], connection: Connection): Reply {
  const offset = integerArgument(at);
  if (offset < 0) throw new ReplyError('ERR offset is out of range');
  const size = connection.db.read(key, StringValue)?.size ?? 0;
  return bytes === '' ? size : overwrite(connection, key, offset, bytes, 'setrange');
}

/** Unlike LRANGE, an end before the first byte counts as the first byte. */
function getrange([, key, from, to]: Bytes[], { db }: Connection): Reply {
  const start = integerArgument(from);
  const last = integerArgument(to);
  const value = db.read(key, StringValue);
  if (!value || (start < 0 && last < 0 && BigInt(from) > BigInt(to))) return '';
  const position = (index: number): number => (index < 0 ? Math.max(0, value.size + index) : index);
  return value.slice(Math.min(position(start), value.size), Math.min(position(last) + 1, value.size));
}

export const VALUE_COMMANDS: Family = {
  get: (argv, { db }) => get(db, argv[1]),
  set,
  setex: setWithExpiry('ex'),
  psetex: setWithExpiry('px'),
  setnx: (argv, { db }) => Number(setPairs(argv, db, true)),
  getex,
  getset([, key, bytes], { db }) {
    const old = get(db, key);
    assign(db, key, bytes);
    return old;
  },
  getdel([, key], { db }) {
    const old = get(db, key);
    db.delete(key);
    return old;
  },
  delex,
  delifeq: ([, key, expected], { db }) => Number(get(db, key) === expected && db.delete(key)),
  digest([, key], { db, engine }) {
    const value = db.read(key, StringValue);
    return value ? digestOf(value, engine.watchdog) : null;
  },
  mget: (argv, { db }) =>
    argv.slice(1).map((key) => {
      const value = db.readAny(key);
      return value instanceof StringValue ? value.bytes : null;
    }),
  mset(argv, { db }) {
    setPairs(argv, db, false);
    return OK;
  },
  msetnx: (argv, { db }) => Number(setPairs(argv, db, true)),
  msetex,
  append,
  setrange,
  getrange,
  substr: getrange,
  strlen: ([, key], { db }) => db.read(key, StringValue)?.size ?? 0,
};
