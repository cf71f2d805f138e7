import type { Bytes } from '../../../core/bytes';
import type { Reply } from '../../../core/reply';
import type { Connection } from '../../connection';
import type { KeyEvent } from '../../keyspace/events';
import { HashValue } from '../../values/hash';
import { allowsExpiry, inSeconds, originOf, type TimeUnit } from '../expiry-times';
import type { Family, Handler } from '../handler';
import { valueOrNil } from './fields';
import { FIELDS_ANYWHERE, FIELDS_FIXED, type FieldSyntax } from './options';
import { FIELDS_LAST } from './options-last';

const NO_FIELD = -2;
const NO_EXPIRY = -1;
const REFUSED = 0;
const UPDATED = 1;
const DELETED = 2;

const SYNTAXES = { fixed: FIELDS_FIXED, anywhere: FIELDS_ANYWHERE, last: FIELDS_LAST };

/** Reads the arguments. Servers differ in whether a wrong type of key is reported before a fault in them. */
function parse<T>(argv: Bytes[], { db, dialect }: Connection, read: (syntax: FieldSyntax) => T): T {
  const syntax = SYNTAXES[dialect.fieldSyntax];
  if (!syntax.argumentsFirst) db.read(argv[1], HashValue);
  return read(syntax);
}

function plainFields(argv: Bytes[], connection: Connection): Bytes[] {
  return parse(argv, connection, ({ plain }) => plain(argv));
}

/** A time that has already come deletes the field. */
function expireField(hash: HashValue, field: Bytes, time: number, { now, dialect }: Connection): number {
  if (time <= now) {
    hash.delete(field);
    return DELETED;
  }
  if (dialect.fieldExpiryMakesTable) hash.toTable();
  hash.setExpiry(field, time);
  return UPDATED;
}

function expiryEvent(time: number | undefined, now: number): KeyEvent {
  if (time === undefined) return 'hpersist';
  return time <= now ? 'hdel' : 'hexpire';
}

function expire(unit: TimeUnit): Handler {
  return (argv, connection) => {
    const { db, now, dialect } = connection;
    const { fields, time, conditions } = parse(argv, connection, (syntax) => syntax.expire(argv, unit, now));
    const hash = db.openForWrite(argv[1], HashValue);
    if (!dialect.fieldExpiryMakesTable) hash?.allowExpiry();
    const results = fields.map((field) => {
      if (hash?.get(field) === undefined) return NO_FIELD;
      if (!conditions.every((condition) => allowsExpiry(condition, hash.expiry(field), time))) return REFUSED;
      return expireField(hash, field, time, connection);
    });
    const changes = results.filter((result) => result > REFUSED).length;
    if (changes > 0) db.commitChange(argv[1], expiryEvent(time, now), changes);
    return results;
  };
}

/** Seconds are rounded up, unlike a key's. */
function timeToLive(unit: TimeUnit): Handler {
  return (argv, connection) => {
    const { db, now } = connection;
    const round = connection.dialect.fieldTimesRoundUp ? Math.ceil : Math.round;
    const fields = plainFields(argv, connection);
    const hash = db.read(argv[1], HashValue);
    return fields.map((field) => {
      if (hash?.get(field) === undefined) return NO_FIELD;
      const time = hash.expiry(field);
      return time === undefined ? NO_EXPIRY : round((time - originOf(unit, now)) / (inSeconds(unit) ? 1000 : 1));
    });
  };
}

function hpersist(argv: Bytes[], connection: Connection): Reply {
  const { db } = connection;
  const fields = plainFields(argv, connection);
  const hash = db.openForWrite(argv[1], HashValue);
  const results = fields.map((field) => {
    if (hash?.get(field) === undefined) return NO_FIELD;
    return hash.persist(field) ? UPDATED : NO_EXPIRY;
  });
  if (results.includes(UPDATED)) db.commitChange(argv[1], 'hpersist');
  return results;
}

function hgetdel(argv: Bytes[], connection: Connection): Reply {
  const { db } = connection;
  const fields = plainFields(argv, connection);
  const hash = db.openForWrite(argv[1], HashValue);
  const values = fields.map((field) => {
    const value = valueOrNil(hash, field);
    hash?.delete(field);
    return value;
  });
  const changes = values.filter((value) => value !== null).length;
  if (changes > 0) db.commitChange(argv[1], 'hdel', changes);
  return values;
}

function hgetex(argv: Bytes[], connection: Connection): Reply {
  const { db, now, dialect } = connection;
  const { fields, expiry, time } = parse(argv, connection, ({ access }) => access(argv, 'hgetex', now, dialect));
  const hash = db.openForWrite(argv[1], HashValue);
  if (expiry && !dialect.fieldExpiryMakesTable) hash?.allowExpiry();
  let changes = 0;
  const values = fields.map((field) => {
    const value = valueOrNil(hash, field);
    if (!hash || !expiry || value === null) return value;
    if (time === undefined ? hash.persist(field) : expireField(hash, field, time, connection)) changes++;
    return value;
  });
  if (changes > 0) db.commitChange(argv[1], expiryEvent(time, now), changes);
  return values;
}

function hsetex(argv: Bytes[], connection: Connection): Reply {
  const { db, now, settings, dialect } = connection;
  const key = argv[1];
  const { fields, expiry, time, condition, presence } = SYNTAXES[dialect.fieldSyntax].access(
    argv,
    'hsetex',
    now,
    dialect,
  );
  const old = db.read(key, HashValue);
  if (presence && (old === undefined) !== (presence === 'nx')) return 0;
  const refused = (field: Bytes): boolean => (old?.get(field) === undefined) === (condition === 'fxx');
  if (condition && fields.some((field, at) => at % 2 === 0 && refused(field))) return 0;
  const hash = db.openOrCreate(key, HashValue);
  hash.expect(fields.length / 2, settings);
  if (time !== undefined && !dialect.fieldExpiryMakesTable) hash.allowExpiry();
  for (let at = 0; at < fields.length; at += 2) {
    hash.set(fields[at], fields[at + 1], settings);
    if (time !== undefined) expireField(hash, fields[at], time, connection);
    else if (expiry !== 'keepttl') hash.persist(fields[at]);
  }
  db.notify(key, 'hset', fields.length / 2);
  db.commitChange(key, time === undefined ? undefined : expiryEvent(time, now), 0);
  return 1;
}

export const HASH_EXPIRY_COMMANDS: Family = {
  hexpire: expire('ex'),
  hpexpire: expire('px'),
  hexpireat: expire('exat'),
  hpexpireat: expire('pxat'),
  httl: timeToLive('ex'),
  hpttl: timeToLive('px'),
  hexpiretime: timeToLive('exat'),
  hpexpiretime: timeToLive('pxat'),
  hpersist,
  hgetdel,
  hgetex,
  hsetex,
};
