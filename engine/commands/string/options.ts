import type { Bytes } from '../../../core/bytes';
import type { Dialect } from '../../../core/dialect/dialect';
import type { Integer } from '../../../core/reply';
import { ReplyError, SYNTAX_ERROR } from '../../errors';
import type { StringValue } from '../../values/string';
import type { Watchdog } from '../../watchdog';
import { expiryArgument, isTimeUnit } from '../expiry-times';
import { xxh3 } from './xxh3';

const DIGEST_LENGTH = 16;
export const TIMES = ['ex', 'px', 'exat', 'pxat'];
export const COMPARISONS = ['ifeq', 'ifne', 'ifdeq', 'ifdne'];

export const GETEX_OPTIONS = new Set([...TIMES, 'persist']);
export const MSETEX_OPTIONS = new Set([...TIMES, 'keepttl', 'nx', 'xx']);
export const SET_OPTIONS = new Set([...MSETEX_OPTIONS, ...COMPARISONS, 'get']);

/** Options are in lower case. `operand` is what a comparison compares with, and `amount` is a time as typed. */
export interface StringOptions {
  presence?: 'nx' | 'xx';
  comparison?: string;
  operand: Bytes;
  expiry?: string;
  amount: Bytes;
  get: boolean;
}

/** An option may be repeated, and then the last one counts. */
export function stringOptions(
  argv: Bytes[],
  from: number,
  allowed: ReadonlySet<string>,
  dialect: Dialect,
): StringOptions {
  const options: StringOptions = { operand: '', amount: '', get: false };
  for (let at = from; at < argv.length; at++) {
    const option = argv[at].toLowerCase();
    if (!allowed.has(option)) throw SYNTAX_ERROR;
    if (option === 'get') {
      options.get = true;
    } else if (isTimeUnit(option) || option === 'keepttl' || option === 'persist') {
      if ((options.expiry ?? option) !== option) throw SYNTAX_ERROR;
      options.expiry = option;
      if (isTimeUnit(option)) options.amount = argv[++at];
    } else if (option === 'nx' || option === 'xx') {
      if (options.comparison && !dialect.looseSetComparisons) throw SYNTAX_ERROR;
      if ((options.presence ?? option) !== option) throw SYNTAX_ERROR;
      options.presence = option;
    } else {
      if (!dialect.hasOption('set', option) || (options.comparison && !dialect.looseSetComparisons)) throw SYNTAX_ERROR;
      if (options.presence || (options.comparison ?? option) !== option) throw SYNTAX_ERROR;
      options.comparison = option;
      options.operand = argv[++at];
    }
    if (at === argv.length) throw SYNTAX_ERROR;
  }
  if (options.get && options.presence === 'nx' && !dialect.setNxWithGet) throw SYNTAX_ERROR;
  return options;
}

/** The time that the options give, if any, in Unix milliseconds. */
export function expiryOf({ expiry, amount }: StringOptions, now: number, commandName: Bytes): Integer | undefined {
  return isTimeUnit(expiry) ? expiryArgument(amount, expiry, now, commandName) : undefined;
}

export function digestOf(value: StringValue, watchdog: Watchdog): Bytes {
  return xxh3(value.view(), watchdog).toString(16).padStart(DIGEST_LENGTH, '0');
}

/** Whether a value passes one of `COMPARISONS`. */
export function passes(value: StringValue, comparison: string, operand: Bytes, watchdog: Watchdog): boolean {
  if (comparison === 'ifeq' || comparison === 'ifne') return (value.bytes === operand) === (comparison === 'ifeq');
  if (operand.length !== DIGEST_LENGTH) {
    throw new ReplyError(`ERR must be exactly ${DIGEST_LENGTH} hexadecimal characters`);
  }
  return (digestOf(value, watchdog) === operand.toLowerCase()) === (comparison === 'ifdeq');
}
