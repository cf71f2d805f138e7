import type { Bytes } from '../../../core/bytes';
import { type Reply, toInteger } from '../../../core/reply';
import type { Connection } from '../../connection';
import { ReplyError, SYNTAX_ERROR } from '../../errors';
import { expiryArgument, isTimeUnit } from '../expiry-times';
import { expireKey, persistKey } from '../generic/expiry';
import type { Family } from '../handler';
import { add, type Finite, formatLongDouble, isLess, LARGEST, negate } from '../long-double';
import { INT64_MAX, INT64_MIN, int64Argument, longDoubleArgument, sum64 } from '../numbers';
import { readCounter, writeCounter } from './counters';
import { TIMES } from './options';

/** Each option that was given, in lower case, with its argument if it has one. */
type Options = Map<string, Bytes>;

/** From the stored digits to the reply, and the digits to store unless the bounds refuse the step. */
type Step = (stored: Bytes) => { reply: Reply; digits?: Bytes };

const FLAGS = ['saturate', 'persist', 'enx'];
/** Of each group, at most one option may be given, once. */
const GROUPS = [['byint', 'byfloat'], ['lbound'], ['ubound'], ['saturate'], [...TIMES, 'persist'], ['enx', 'persist']];

const REVERSED_BOUNDS = new ReplyError("ERR LBOUND can't be greater than UBOUND");

function readOptions(argv: Bytes[]): Options {
  const options: Options = new Map();
  for (let at = 2; at < argv.length; at++) {
    const option = argv[at].toLowerCase();
    const rivals = GROUPS.filter((group) => group.includes(option)).flat();
    if (rivals.length === 0 || rivals.some((rival) => options.has(rival))) throw SYNTAX_ERROR;
    if (!FLAGS.includes(option) && ++at === argv.length) throw SYNTAX_ERROR;
    options.set(option, argv[at]);
    // A bad increment is reported before a later syntax error.
    if (option === 'byint') integerIncrement(argv[at]);
    if (option === 'byfloat') floatIncrement(argv[at]);
  }
  return options;
}

function integerIncrement(bytes: Bytes): bigint {
  return BigInt(int64Argument(bytes, 'ERR Increment is not an integer or out of range'));
}

function floatIncrement(bytes: Bytes): Finite {
  const increment = longDoubleArgument(bytes, 'ERR Increment is not a valid float');
  if (typeof increment === 'number') throw new ReplyError('ERR BYFLOAT increment cannot be Infinity');
  return increment;
}

function bound<T>(options: Options, name: string, parse: (bytes: Bytes, name: string) => T): T | undefined {
  const bytes = options.get(name);
  return bytes === undefined ? undefined : parse(bytes, name.toUpperCase());
}

function integerStep(options: Options): Step {
  const parse = (bytes: Bytes, name: string): bigint =>
    BigInt(int64Argument(bytes, `ERR ${name} is not an integer or out of range`));
  const lower = bound(options, 'lbound', parse) ?? INT64_MIN;
  const upper = bound(options, 'ubound', parse) ?? INT64_MAX;
  if (lower > upper) throw REVERSED_BOUNDS;
  return (stored) => {
    const old = int64Argument(stored);
    const sum = BigInt(old) + integerIncrement(options.get('byint') ?? '1');
    const value = sum > upper ? upper : sum < lower ? lower : sum;
    if (value !== sum && !options.has('saturate')) return { reply: [old, 0] };
    const applied = sum64(value, -BigInt(old));
    if (applied === undefined) throw new ReplyError('ERR applied increment would overflow');
    return { reply: [toInteger(value), applied], digits: String(value) };
  };
}

function floatStep(options: Options, increment: Finite): Step {
  const parse = (bytes: Bytes, name: string): Finite | number =>
    longDoubleArgument(bytes, `ERR ${name} is not a valid float`);
  const lower = bound(options, 'lbound', parse) ?? negate(LARGEST);
  const upper = bound(options, 'ubound', parse) ?? LARGEST;
  if (isLess(upper, lower)) throw REVERSED_BOUNDS;
  const doubles = (...texts: Bytes[]): Reply => texts.map((text): Reply => ({ kind: 'double', text }));
  return (stored) => {
    const old = longDoubleArgument(stored);
    if (typeof old === 'number') throw new ReplyError('ERR value cannot be Infinity');
    const sum = add(old, increment);
    const above = sum === Infinity || isLess(upper, sum);
    const below = sum === -Infinity || isLess(sum, lower);
    if ((above || below) && !options.has('saturate')) return { reply: doubles(formatLongDouble(old), '0') };
    const value = above ? upper : below ? lower : sum;
    const applied = typeof value === 'number' ? value : add(value, negate(old));
    if (typeof value === 'number' || typeof applied === 'number') {
      throw new ReplyError('ERR applied increment would be Infinity');
    }
    const digits = formatLongDouble(value);
    return { reply: doubles(digits, formatLongDouble(applied)), digits };
  };
}

function increx(argv: Bytes[], connection: Connection): Reply {
  const [name, key] = argv;
  const { db, now } = connection;
  const options = readOptions(argv);
  const byFloat = options.get('byfloat');
  const step = byFloat === undefined ? integerStep(options) : floatStep(options, floatIncrement(byFloat));
  const unit = [...options.keys()].find(isTimeUnit);
  if (options.has('enx') && !unit) throw new ReplyError('ERR ENX flag requires an expiration');
  const asked = unit && expiryArgument(options.get(unit) as Bytes, unit, now, name);
  const { reply, digits } = step(readCounter(db, key));
  if (digits === undefined) return reply;
  const time = options.has('enx') && db.expiry(key) !== undefined ? undefined : asked;
  if (time === undefined || time > now) writeCounter(db, key, digits, byFloat === undefined ? 'argument' : 'digits');
  // To Redis, the count and its expiry are one change.
  const { keyspace } = connection.engine;
  const changes = keyspace.changes + Number(time !== undefined && time <= now);
  if (time !== undefined) expireKey(connection, key, time);
  else if (options.has('persist')) persistKey(connection, key);
  keyspace.changes = changes;
  return reply;
}

export const INCREX_COMMANDS: Family = { increx };
