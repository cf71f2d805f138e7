import type { Bytes } from '../../core/bytes';
import { type Integer, toInteger } from '../../core/reply';
import { ReplyError } from '../errors';
import { add, formatLongDouble, type LongDouble, parseLongDouble } from './long-double';
import { INT64_MAX, INT64_MIN } from './numbers';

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
