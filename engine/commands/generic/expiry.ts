import type { Bytes } from '../../../core/bytes';
import { type Integer, toInteger } from '../../../core/reply';
import { asPrinted } from '../../c-string';
import type { Connection } from '../../connection';
import { ReplyError } from '../../errors';
import {
  absoluteTime,
  allowsExpiry,
  type ExpiryCondition,
  inSeconds,
  invalidExpireTime,
  isExpiryCondition,
  originOf,
  type TimeUnit,
} from '../expiry-times';
import type { Family, Handler } from '../handler';
import { int64Argument } from '../numbers';

/** A time that has already come deletes the key. */
export function expireKey({ db, now }: Connection, key: Bytes, time: Integer): void {
  if (time <= now) db.delete(key);
  else db.setExpiry(key, time);
}

/** Returns whether the key had an expiry. */
export function persistKey({ db }: Connection, key: Bytes): boolean {
  if (db.expiry(key) === undefined) return false;
  db.setExpiry(key, undefined);
  return true;
}

export function conditionsOf(words: Bytes[]): ExpiryCondition[] {
  const conditions = words.map((word) => {
    const option = word.toLowerCase();
    if (isExpiryCondition(option)) return option;
    throw new ReplyError(`ERR Unsupported option ${asPrinted(word)}`);
  });
  if (conditions.includes('nx') && conditions.some((condition) => condition !== 'nx')) {
    throw new ReplyError('ERR NX and XX, GT or LT options at the same time are not compatible');
  }
  if (conditions.includes('gt') && conditions.includes('lt')) {
    throw new ReplyError('ERR GT and LT options at the same time are not compatible');
  }
  return conditions;
}

/** As `absoluteTime`, in 64 bits that wrap around. Only a change of sign is noticed. */
function wrappedTime(amount: Integer, unit: TimeUnit, now: number, commandName: Bytes): Integer {
  const milliseconds = BigInt.asIntN(64, BigInt(amount) * (inSeconds(unit) ? 1000n : 1n));
  const time = BigInt.asIntN(64, milliseconds + BigInt(originOf(unit, now)));
  if (amount < 0 ? milliseconds > 0n : time < 0n) throw invalidExpireTime(commandName);
  return toInteger(time);
}

function expire(unit: TimeUnit): Handler {
  return (argv, connection) => {
    const [name, key, amount] = argv;
    const conditions = conditionsOf(argv.slice(3));
    const time = (connection.dialect.checksOverflows ? absoluteTime : wrappedTime)(
      int64Argument(amount),
      unit,
      connection.now,
      name,
    );
    if (!connection.db.readAny(key)) return 0;
    if (!conditions.every((condition) => allowsExpiry(condition, connection.db.expiry(key), time))) return 0;
    expireKey(connection, key, time);
    return 1;
  };
}

/** Seconds are rounded to the nearest. */
function timeToLive(unit: TimeUnit): Handler {
  return ([, key], { db, now }) => {
    const time = db.expiry(key);
    if (time === undefined) return db.readWithoutTouch(key) ? -1 : -2;
    const milliseconds = BigInt(time) - BigInt(originOf(unit, now));
    return toInteger(inSeconds(unit) ? (milliseconds + 500n) / 1000n : milliseconds);
  };
}

export const KEY_EXPIRY_COMMANDS: Family = {
  expire: expire('ex'),
  pexpire: expire('px'),
  expireat: expire('exat'),
  pexpireat: expire('pxat'),
  ttl: timeToLive('ex'),
  pttl: timeToLive('px'),
  expiretime: timeToLive('exat'),
  pexpiretime: timeToLive('pxat'),
  persist: ([, key], connection) => Number(persistKey(connection, key)),
};
