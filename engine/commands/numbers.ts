import type { Bytes } from '../../core/bytes';
import { type Integer, toInteger } from '../../core/reply';
import { ReplyError } from '../errors';
import { add, formatLongDouble, type LongDouble, parseLongDouble } from './long-double';

export const INT64_MAX = 2n ** 63n - 1n;
export const INT64_MIN = -(2n ** 63n);

const NOT_AN_INTEGER = 'ERR value is not an integer or out of range';
const CANONICAL_INTEGER = /^(?:0|-?[1-9]\d{0,18})$/;

/** A 64-bit integer in the one spelling that Redis takes: no plus sign, spaces or leading zeros. */
export function parseInteger(bytes: Bytes): Integer | undefined {
  if (!CANONICAL_INTEGER.test(bytes)) return undefined;
  if (bytes.length < 16) return Number(bytes);
  const value = BigInt(bytes);
  return value < INT64_MIN || value > INT64_MAX ? undefined : toInteger(value);
}

/** An argument as an exact 64-bit integer. */
export function int64Argument(bytes: Bytes, message: string = NOT_AN_INTEGER): Integer {
  const value = parseInteger(bytes);
  if (value === undefined) throw new ReplyError(message);
  return value;
}

/** An index or count, for which rounding beyond 2^53 does no harm. */
export function integerArgument(bytes: Bytes, message?: string): number {
  return Number(int64Argument(bytes, message));
}

/** An integer from `min` to `max`. `message` replaces both of Redis's usual errors. */
export function rangedArgument(bytes: Bytes, min: Integer, max: Integer, message?: string): number {
  const value = int64Argument(bytes, message);
  if (value >= min && value <= max) return Number(value);
  throw new ReplyError(message ?? `ERR value is out of range, value must between ${min} and ${max}`);
}

/** A count of zero or more. */
export function countArgument(bytes: Bytes, message = 'ERR value is out of range, must be positive'): number {
  return rangedArgument(bytes, 0, INT64_MAX, message);
}

/** The exact sum, or undefined where it does not fit in 64 bits. */
export function sum64(a: Integer, b: Integer): Integer | undefined {
  if (typeof a === 'number' && typeof b === 'number' && Number.isSafeInteger(a + b)) return a + b;
  const sum = BigInt(a) + BigInt(b);
  return sum < INT64_MIN || sum > INT64_MAX ? undefined : toInteger(sum);
}

export function incremented(value: Integer, increment: Integer): Integer {
  const sum = sum64(value, increment);
  if (sum === undefined) throw new ReplyError('ERR increment or decrement would overflow');
  return sum;
}

export function longDoubleArgument(bytes: Bytes, message = 'ERR value is not a valid float'): LongDouble {
  const value = parseLongDouble(bytes);
  if (value === undefined) throw new ReplyError(message);
  return value;
}

/** The digits of the sum. */
export function incrementedFloat(value: LongDouble, increment: LongDouble): Bytes {
  const sum = typeof value === 'number' || typeof increment === 'number' ? Infinity : add(value, increment);
  if (typeof sum === 'number') throw new ReplyError('ERR increment would produce NaN or Infinity');
  return formatLongDouble(sum);
}
