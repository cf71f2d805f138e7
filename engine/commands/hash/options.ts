// How commands read `FIELDS numfields field...` in Redis. Each way has errors of its own.

import type { Bytes } from '../../../core/bytes';
import type { Dialect } from '../../../core/dialect/dialect';
import { asPrinted } from '../../c-string';
import { ReplyError, wrongArity } from '../../errors';
import {
  absoluteTime,
  type ExpiryCondition,
  invalidExpireTime,
  isExpiryCondition,
  isTimeUnit,
  type TimeUnit,
} from '../expiry-times';
import { INT64_MAX, int64Argument, rangedArgument } from '../numbers';

/** Redis keeps a field's expiry in 46 bits. */
const LATEST_FIELD_EXPIRY = 2 ** 46 - 1;

const BAD_COUNT = 'ERR Parameter `numFields` should be greater than 0';
const FIELDS_TWICE = new ReplyError('ERR FIELDS keyword specified multiple times');
const NO_FIELDS = new ReplyError('ERR missing FIELDS argument');

export interface AccessOptions {
  /** For HSETEX, the fields and values in turn. */
  fields: Bytes[];
  time?: number;
  /** One of the time units, `persist` or `keepttl`. */
  expiry?: string;
  condition?: 'fnx' | 'fxx';
  /** Whether the key must be missing, or exist. */
  presence?: 'nx' | 'xx';
}

interface ExpireOptions {
  fields: Bytes[];
  time: number;
  conditions: ExpiryCondition[];
}

export interface FieldSyntax {
  /** The arguments are checked before the key's type. */
  argumentsFirst: boolean;
  plain(argv: Bytes[]): Bytes[];
  expire(argv: Bytes[], unit: TimeUnit, now: number): ExpireOptions;
  access(argv: Bytes[], command: 'hgetex' | 'hsetex', now: number, dialect: Dialect): AccessOptions;
}

export const FIELDS_ANYWHERE: FieldSyntax = {
  argumentsFirst: false,
  plain: plainFields,
  expire: expireOptions,
  access: accessOptions,
};
export const FIELDS_FIXED: FieldSyntax = { ...FIELDS_ANYWHERE, expire: fixedExpireOptions };

/** HTTL, HPERSIST and HGETDEL: nothing but the fields. */
function plainFields(argv: Bytes[], at = 2, badCount = 'ERR Number of fields must be a positive integer'): Bytes[] {
  if (argv[at].toLowerCase() !== 'fields') {
    throw new ReplyError('ERR Mandatory argument FIELDS is missing or not at the right position');
  }
  if (rangedArgument(argv[at + 1], 1, INT64_MAX, badCount) !== argv.length - at - 2) {
    throw new ReplyError('ERR The `numfields` parameter must match the number of arguments');
  }
  return argv.slice(at + 2);
}

/** HEXPIRE and similar commands: a time, at most one condition, and the fields. */
function fixedExpireOptions(argv: Bytes[], unit: TimeUnit, now: number): ExpireOptions {
  const time = fieldTime(argv[2], unit, now, argv[0]);
  const conditions = [argv[3].toLowerCase()].filter(isExpiryCondition);
  return { time, conditions, fields: plainFields(argv, 3 + conditions.length, BAD_COUNT) };
}

/** HEXPIRE and similar commands: a time, and then the fields and a condition in any order. */
function expireOptions(argv: Bytes[], unit: TimeUnit, now: number): ExpireOptions {
  const time = fieldTime(argv[2], unit, now, argv[0]);
  const conditions = new Set<ExpiryCondition>();
  let fields: Bytes[] | undefined;
  for (let at = 3; at < argv.length; at++) {
    const option = argv[at].toLowerCase();
    if (isExpiryCondition(option)) {
      conditions.add(option);
      continue;
    }
    if (option !== 'fields') throw unknownArgument(argv[at]);
    if (fields) throw FIELDS_TWICE;
    if (at + 2 >= argv.length) throw new ReplyError('ERR FIELDS requires at least numfields and one field argument');
    fields = counted(argv, ++at, 1, BAD_COUNT);
    at += fields.length;
  }
  if (!fields) throw NO_FIELDS;
  if (conditions.size > 1) throw new ReplyError('ERR Multiple condition flags specified');
  return { fields, time, conditions: [...conditions] };
}

/** HGETEX and HSETEX: the fields and the options in any order. */
function accessOptions(argv: Bytes[], command: 'hgetex' | 'hsetex', now: number): AccessOptions {
  const sets = command === 'hsetex';
  const timeless = sets ? 'keepttl' : 'persist';
  const options: AccessOptions = { fields: [] };
  for (let at = 2; at < argv.length; at++) {
    const option = argv[at].toLowerCase();
    if (option === 'fields') {
      if (options.fields.length > 0) throw FIELDS_TWICE;
      if (++at === argv.length) throw wrongArity(command);
      options.fields = counted(argv, at, sets ? 2 : 1, 'ERR invalid number of fields');
      at += options.fields.length;
    } else if (isTimeUnit(option) || option === timeless) {
      if (options.expiry) {
        throw new ReplyError(
          `ERR Only one of EX, PX, EXAT, PXAT or ${timeless.toUpperCase()} arguments can be specified`,
        );
      }
      options.expiry = option;
      if (!isTimeUnit(option)) continue;
      if (++at === argv.length) throw new ReplyError('ERR missing expire time');
      options.time = fieldTime(argv[at], option, now, command);
    } else if (sets && (option === 'fnx' || option === 'fxx')) {
      if (options.condition) throw new ReplyError('ERR Only one of FXX or FNX arguments can be specified');
      options.condition = option;
    } else {
      throw unknownArgument(argv[at]);
    }
  }
  if (options.fields.length === 0) throw NO_FIELDS;
  return options;
}

/** The words after the count at `argv[at]`, `width` of them for each field. */
function counted(argv: Bytes[], at: number, width: number, badCount: string): Bytes[] {
  const end = at + 1 + width * rangedArgument(argv[at], 1, 2 ** 31 - 1, badCount);
  if (end > argv.length) throw new ReplyError('ERR wrong number of arguments');
  return argv.slice(at + 1, end);
}

function fieldTime(bytes: Bytes, unit: TimeUnit, now: number, commandName: Bytes): number {
  const amount = int64Argument(bytes);
  if (amount < 0) throw new ReplyError('ERR invalid expire time, must be >= 0');
  const time = absoluteTime(amount, unit, now, commandName);
  if (time > LATEST_FIELD_EXPIRY) throw invalidExpireTime(commandName);
  return Number(time);
}

function unknownArgument(word: Bytes): ReplyError {
  return new ReplyError(`ERR unknown argument: ${asPrinted(word)}`);
}
