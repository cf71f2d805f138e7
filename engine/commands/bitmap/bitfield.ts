import type { Bytes } from '../../../core/bytes';
import { type Reply, toInteger } from '../../../core/reply';
import { ReplyError, SYNTAX_ERROR } from '../../errors';
import type { Settings } from '../../settings';
import { StringValue } from '../../values/string';
import type { Family, Handler } from '../handler';
import { INT64_MAX, int64Argument, parseInteger } from '../numbers';
import { bitAt, byteOf, offsetArgument, openBitmap } from './bits';

const OVERFLOWS = ['wrap', 'sat', 'fail'] as const;

interface Step {
  action: 'get' | 'set' | 'incrby';
  signed: boolean;
  width: number;
  offset: number;
  operand: bigint;
  overflow: (typeof OVERFLOWS)[number];
}

function typeArgument(bytes: Bytes): Pick<Step, 'signed' | 'width'> {
  const signed = bytes[0] === 'i';
  const width = Number(parseInteger(bytes.slice(1)));
  if ((signed || bytes[0] === 'u') && width >= 1 && width <= (signed ? 64 : 63)) return { signed, width };
  throw new ReplyError(
    'ERR Invalid bitfield type. Use something like i16 u8. Note that u64 is not supported but i64 is.',
  );
}

function parseSteps(argv: Bytes[], settings: Settings): Step[] {
  const steps: Step[] = [];
  let overflow: Step['overflow'] | undefined = 'wrap';
  for (let at = 2; at < argv.length; at++) {
    const action = argv[at].toLowerCase();
    const left = argv.length - at - 1;
    if (action === 'overflow' && left >= 1) {
      const mode = argv[++at].toLowerCase();
      overflow = OVERFLOWS.find((name) => name === mode);
      if (!overflow) throw new ReplyError('ERR Invalid OVERFLOW type specified');
    } else if ((action === 'get' && left >= 2) || ((action === 'set' || action === 'incrby') && left >= 3)) {
      const { signed, width } = typeArgument(argv[++at]);
      const offset = offsetArgument(argv[++at], settings, width);
      const operand = action === 'get' ? 0n : BigInt(int64Argument(argv[++at]));
      steps.push({ action, signed, width, offset, operand, overflow });
    } else throw SYNTAX_ERROR;
  }
  return steps;
}

const wrap = ({ signed, width }: Step, value: bigint): bigint =>
  signed ? BigInt.asIntN(width, value) : BigInt.asUintN(width, value);

function readField(data: Buffer, step: Step): bigint {
  const end = step.offset + step.width;
  let bytes = 0n;
  for (let at = byteOf(step.offset); at * 8 < end; at++) bytes = (bytes << 8n) | BigInt(data[at] ?? 0);
  return wrap(step, bytes >> BigInt(-end & 7));
}

function writeField(data: Buffer, { offset, width }: Step, value: bigint): void {
  const bits = BigInt.asUintN(width, value).toString(2).padStart(width, '0');
  for (let at = offset; at < offset + width; at++) {
    data[byteOf(at)] ^= (bitAt(data, at) ^ Number(bits[at - offset])) << (7 - (at & 7));
  }
}

/** What a step leaves in its field, or undefined if it overflows and must fail. */
function nextValue(step: Step, old: bigint): bigint | undefined {
  const { action, signed, width, operand, overflow } = step;
  // A negative number set in an unsigned field is taken for a huge one.
  const exact = action === 'incrby' ? old + operand : wrap({ ...step, width: 64 }, operand);
  const wrapped = wrap(step, exact);
  if (wrapped === exact || overflow === 'wrap') return wrapped;
  if (overflow === 'fail') return undefined;
  const max = (1n << BigInt(signed ? width - 1 : width)) - 1n;
  // Redis's test for too large a value itself overflows on the most negative ones.
  if (exact > max || (action === 'set' && max - exact > INT64_MAX)) return max;
  return signed ? -max - 1n : 0n;
}

function bitfield(mayWrite: boolean): Handler {
  return (argv, connection) => {
    const { db, settings } = connection;
    const steps = parseSteps(argv, settings);
    const writes = steps.filter(({ action }) => action !== 'get');
    if (writes.length === 0) {
      const data = (db.read(argv[1], StringValue) ?? new StringValue()).view();
      return steps.map((step) => toInteger(readField(data, step)));
    }
    if (!mayWrite) throw new ReplyError('ERR BITFIELD_RO only supports the GET subcommand');
    const size = writes.reduce((most, { offset, width }) => Math.max(most, byteOf(offset + width - 1) + 1), 0);
    const { data, grown } = openBitmap(argv[1], size, connection);
    let changes = 0;
    const replies = steps.map((step): Reply => {
      const old = readField(data, step);
      if (step.action === 'get') return toInteger(old);
      const next = nextValue(step, old);
      if (next === undefined) return null;
      writeField(data, step, next);
      if (grown || next !== old) changes++;
      return toInteger(step.action === 'set' ? old : next);
    });
    if (changes > 0) db.commitChange(argv[1], 'setbit', changes);
    return replies;
  };
}

export const BITFIELD: Family = { bitfield: bitfield(true), bitfield_ro: bitfield(false) };
