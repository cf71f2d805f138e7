import type { Bytes } from '../../core/bytes';
import { type Integer, toInteger } from '../../core/reply';
import { ReplyError } from '../errors';
import { INT64_MAX, INT64_MIN, int64Argument, sum64 } from './numbers';

/** How a time is given, by the name of SET's option: seconds or milliseconds, from now or from 1970. */
export type TimeUnit = 'ex' | 'px' | 'exat' | 'pxat';

export type ExpiryCondition = 'nx' | 'xx' | 'gt' | 'lt';

export function isTimeUnit(option: string | undefined): option is TimeUnit {
  return option === 'ex' || option === 'px' || option === 'exat' || option === 'pxat';
}

export function isExpiryCondition(option: string): option is ExpiryCondition {
  return option === 'nx' || option === 'xx' || option === 'gt' || option === 'lt';
}

export function inSeconds(unit: TimeUnit): boolean {
  return unit === 'ex' || unit === 'exat';
}

/** The Unix time from which a unit counts. */
export function originOf(unit: TimeUnit, now: number): number {
  return unit === 'ex' || unit === 'px' ? now : 0;
}

export function invalidExpireTime(commandName: Bytes): ReplyError {
  return new ReplyError(`ERR invalid expire time in '${commandName.toLowerCase()}' command`);
}

/** In Unix milliseconds. Throws where that does not fit in 64 bits. */
export function absoluteTime(amount: Integer, unit: TimeUnit, now: number, commandName: Bytes): Integer {
  const milliseconds = inSeconds(unit) ? thousandfold(amount) : amount;
  const time = milliseconds === undefined ? undefined : sum64(milliseconds, originOf(unit, now));
  if (time === undefined) throw invalidExpireTime(commandName);
  return time;
}

/** The time of SET and similar commands, which must be positive. */
export function expiryArgument(bytes: Bytes, unit: TimeUnit, now: number, commandName: Bytes): Integer {
  const amount = int64Argument(bytes);
  if (amount <= 0) throw invalidExpireTime(commandName);
  return absoluteTime(amount, unit, now, commandName);
}

/** No expiry counts as the latest of all. */
export function allowsExpiry(condition: ExpiryCondition, current: Integer | undefined, time: Integer): boolean {
  if (current === undefined) return condition === 'nx' || condition === 'lt';
  return condition === 'xx' || (condition === 'gt' && time > current) || (condition === 'lt' && time < current);
}

function thousandfold(amount: Integer): Integer | undefined {
  if (typeof amount === 'number' && Number.isSafeInteger(amount * 1000)) return amount * 1000;
  const product = BigInt(amount) * 1000n;
  return product < INT64_MIN || product > INT64_MAX ? undefined : toInteger(product);
}
