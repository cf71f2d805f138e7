import type { Bytes } from '../../../core/bytes';
import type { Dialect } from '../../../core/dialect/dialect';
import { OK, type Reply, statusReply } from '../../../core/reply';
import { needDatabases } from '../../clients/cluster';
import type { Connection } from '../../connection';
import { NO_SUCH_KEY, notImplemented, ReplyError, SYNTAX_ERROR } from '../../errors';
import type { Database, Stored } from '../../keyspace/database';
import type { Value } from '../../keyspace/value';
import { StringValue } from '../../values/string';
import type { Family, Handler } from '../handler';
import { cursorArgument, matching, scanOptions } from '../scanning';
import { databaseAt, databaseNumber } from '../server/databases';

const SAME_OBJECT = new ReplyError('ERR source and destination objects are the same');

function countKeys(test: (db: Database, key: Bytes) => unknown): Handler {
  return (argv, { db }) => {
    let count = 0;
    for (let at = 1; at < argv.length; at++) if (test(db, argv[at])) count++;
    return count;
  };
}

/** Redis deletes a key that is in the way, so the key counts as new, and then as overwritten. */
function relocate(
  { value, expiresAt }: Stored,
  from: Bytes,
  db: Database,
  to: Bytes,
  dialect: Dialect,
  report: () => void,
): void {
  if (value instanceof StringValue) value.leave(from, dialect);
  const old = db.deleteWithoutNotify(to)?.value;
  db.set(to, value, expiresAt);
  report();
  if (old) db.notify(to, 'overwritten', 0);
  if (old && old.type !== value.type) db.notify(to, 'type_changed', 0);
}

function rename([, from, to]: Bytes[], { db, dialect }: Connection, overwrite: boolean): boolean {
  if (!db.readAny(from)) throw NO_SUCH_KEY;
  if (from === to || (!overwrite && db.readAny(to))) return false;
  relocate(db.deleteWithoutNotify(from) as Stored, from, db, to, dialect, () => {
    db.notify(from, 'rename_from', 0);
    db.notify(to, 'rename_to');
  });
  return true;
}

function copy(argv: Bytes[], connection: Connection): Reply {
  const [, from, to] = argv;
  const { db } = connection;
  let target = db;
  let replace = false;
  for (let at = 3; at < argv.length; at++) {
    const option = argv[at].toLowerCase();
    if (option === 'replace') replace = true;
    else if (option === 'db' && ++at < argv.length) target = databaseAt(databaseNumber(argv[at]), connection);
    else throw SYNTAX_ERROR;
  }
  if (target === db && from === to) throw SAME_OBJECT;
  const value = db.readAny(from);
  if (!value || (!replace && target.readAny(to))) return 0;
  connection.engine.watchdog.reserve(value.size);
  relocate({ value: value.clone(), expiresAt: db.expiry(from) }, from, target, to, connection.dialect, () =>
    target.notify(to, 'copy_to'),
  );
  return 1;
}

function move([, key, index]: Bytes[], connection: Connection): Reply {
  const { db } = connection;
  needDatabases('MOVE', connection);
  const target = databaseAt(databaseNumber(index), connection);
  if (target === db) throw SAME_OBJECT;
  if (!db.readAny(key) || target.readAny(key)) return 0;
  relocate(db.deleteWithoutNotify(key) as Stored, key, target, key, connection.dialect, () => {
    db.notify(key, 'move_from', 0);
    target.notify(key, 'move_to');
  });
  return 1;
}

function scan(argv: Bytes[], connection: Connection): Reply {
  const { db } = connection;
  const cursor = cursorArgument(argv[1], connection.dialect);
  const { count, pattern, type } = scanOptions(argv, 2, 'keys', connection.dialect);
  const page = db.scan(cursor, count);
  const keys = matching(page.keys, pattern, connection);
  return [String(page.cursor), type === undefined ? keys : keys.filter((key) => db.getRaw(key)?.value.type === type)];
}

function object(describe: (value: Value, key: Bytes, connection: Connection) => Reply): Handler {
  return ([, , key], connection) => {
    const value = connection.db.readWithoutTouch(key);
    return value ? describe(value, key, connection) : null;
  };
}

function encodingOf(value: Value, key: Bytes, { db, dialect }: Connection): string {
  if (value instanceof StringValue) return value.encodingUnder(key, dialect, db.expiry(key) !== undefined);
  return dialect.encodingNames[`${value.type} ${value.encoding}`] ?? value.encoding;
}

/** The reference count of a value that is never freed. */
const SHARED_COUNT = 2 ** 31 - 1;

const SWITCHING_NOTE =
  'Please note that when switching between policies at runtime LRU and LFU data will take some time to adjust.';

function countsUses({ engine }: Connection): boolean {
  return engine.tuning.get('maxmemory-policy')?.endsWith('lfu') === true;
}

const del = countKeys((db, key) => db.delete(key));

export const KEY_COMMANDS: Family = {
  del,
  unlink: del,
  exists: countKeys((db, key) => db.readWithoutTouch(key)),
  touch: countKeys((db, key) => db.touch(key)),
  type: ([, key], { db }) => statusReply(db.readWithoutTouch(key)?.type ?? 'none'),
  rename(argv, connection) {
    rename(argv, connection, true);
    return OK;
  },
  renamenx: (argv, connection) => Number(rename(argv, connection, false)),
  copy,
  move,
  keys: ([, pattern], connection) => matching(connection.db.keys, pattern, connection),
  scan,
  randomkey: (_, { db, random }) => db.randomKey(random) ?? null,
  'object|encoding': object(encodingOf),
  'object|refcount': object((value, _, { dialect }) =>
    dialect.sharedIntegers && value instanceof StringValue && value.encoding === 'int' && /^\d{1,4}$/.test(value.bytes)
      ? SHARED_COUNT
      : 1,
  ),
  'object|idletime': object((_, key, connection) => {
    if (!countsUses(connection)) return connection.db.idleSeconds(key);
    throw new ReplyError(`ERR An LFU maxmemory policy is selected, idle time not tracked. ${SWITCHING_NOTE}`);
  }),
  'object|freq': object((_value, _key, connection) => {
    if (countsUses(connection)) throw notImplemented('counting the uses of a key');
    throw new ReplyError(
      `ERR An LFU maxmemory policy is not selected, access frequency not tracked. ${SWITCHING_NOTE}`,
    );
  }),
};
