import type { Bytes } from '../../../core/bytes';
import type { Connection } from '../../connection';
import { ReplyError, SYNTAX_ERROR } from '../../errors';
import type { Settings } from '../../settings';
import { StringValue } from '../../values/string';
import type { Family } from '../handler';
import { integerArgument, parseInteger, rangedArgument } from '../numbers';

/** The bits from `first` to `last`, both included. Bit 0 is the highest of the first byte. */
type BitRange = [first: number, last: number];

const ONES = Uint8Array.from({ length: 256 }, (_, byte) => byte.toString(2).replaceAll('0', '').length);

/** A bit's position. With a field's `width`, `#n` names the start of field n. */
export function offsetArgument(bytes: Bytes, settings: Settings, width?: number): number {
  const inFields = width !== undefined && bytes[0] === '#';
  const offset = inFields ? Number(parseInteger(bytes.slice(1))) * width : Number(parseInteger(bytes));
  if (offset >= 0 && offset / 8 < settings['proto-max-bulk-len']) return offset;
  throw new ReplyError('ERR bit offset is not an integer or out of range');
}

export const byteOf = (offset: number): number => Math.floor(offset / 8);

/** Past the end, every bit is 0. */
export const bitAt = (data: Buffer, offset: number): number => ((data[byteOf(offset)] ?? 0) >> (7 - (offset & 7))) & 1;

/** The string to change in place, made or padded to at least `size` bytes. */
export function openBitmap(key: Bytes, size: number, { db, engine }: Connection): { data: Buffer; grown: boolean } {
  // A refusal must come before the key is made.
  if (!db.readAny(key)) engine.watchdog.reserve(size);
  const value = db.openOrCreate(key, StringValue);
  return { grown: size > value.size, data: value.edit(size, engine.watchdog) };
}

/** How many bits a range's indexes stand for. */
function unitArgument(bytes: Bytes = 'byte'): number {
  const unit = bytes.toLowerCase();
  if (unit !== 'bit' && unit !== 'byte') throw SYNTAX_ERROR;
  return unit === 'bit' ? 1 : 8;
}

function bitRange(start: number, end: number, unit: number, bytes: number): BitRange {
  const length = (bytes * 8) / unit;
  const resolve = (index: number): number => Math.max(0, index < 0 ? length + index : index);
  return [resolve(start) * unit, Math.min(resolve(end) + 1, length) * unit - 1];
}

function countOnes(data: Buffer, [first, last]: BitRange): number {
  if (first > last) return 0;
  const from = byteOf(first);
  const to = byteOf(last);
  let count = 0;
  for (let at = from; at <= to; at++) count += ONES[data[at]];
  return count - ONES[data[from] >> (8 - (first & 7))] - ONES[data[to] & (0x7f >> (last & 7))];
}

function findBit(data: Buffer, bit: number, [first, last]: BitRange): number {
  const byteWithoutMatch = bit ? 0 : 0xff;
  const end = byteOf(last);
  for (let at = byteOf(first); at <= end; at++) {
    if (data[at] === byteWithoutMatch) continue;
    for (let offset = Math.max(first, at * 8); offset <= Math.min(last, at * 8 + 7); offset++) {
      if (bitAt(data, offset) === bit) return offset;
    }
  }
  return -1;
}

export const BITS: Family = {
  getbit(argv, { db, settings }) {
    const offset = offsetArgument(argv[2], settings);
    const value = db.read(argv[1], StringValue);
    return value ? bitAt(value.view(), offset) : 0;
  },
  setbit(argv, connection) {
    const offset = offsetArgument(argv[2], connection.settings);
    const bit = rangedArgument(argv[3], 0, 1, 'ERR bit is not an integer or out of range');
    const at = byteOf(offset);
    const { data, grown } = openBitmap(argv[1], at + 1, connection);
    const old = bitAt(data, offset);
    data[at] ^= (old ^ bit) << (7 - (offset & 7));
    if (old !== bit || grown) connection.db.commitChange(argv[1], 'setbit');
    return old;
  },
  bitcount(argv, { db, dialect }) {
    if (!dialect.bitRangeBeforeKey && !db.read(argv[1], StringValue)) return 0;
    if (argv.length === 3 && !dialect.bitcountWithoutEnd) throw SYNTAX_ERROR;
    if (argv.length > (dialect.hasOption('bitcount', 'bit') ? 5 : 4)) throw SYNTAX_ERROR;
    const start = integerArgument(argv[2] ?? '0');
    const end = integerArgument(argv[3] ?? '-1');
    const unit = unitArgument(argv[4]);
    const value = db.read(argv[1], StringValue);
    if (!value || (start < 0 && end < start)) return 0;
    return countOnes(value.view(), bitRange(start, end, unit, value.size));
  },
  bitpos(argv, { db, dialect }) {
    const bit = integerArgument(argv[2]);
    if (bit !== 0 && bit !== 1) throw new ReplyError('ERR The bit argument must be 1 or 0.');
    if (!dialect.bitRangeBeforeKey && !db.read(argv[1], StringValue)) return bit ? -1 : 0;
    if (argv.length > (dialect.hasOption('bitpos', 'bit') ? 6 : 5)) throw SYNTAX_ERROR;
    const start = integerArgument(argv[3] ?? '0');
    const unit = unitArgument(argv[5]);
    const end = integerArgument(argv[4] ?? '-1');
    const value = db.read(argv[1], StringValue);
    if (!value) return bit ? -1 : 0;
    const range = bitRange(start, end, unit, value.size);
    if (range[0] > range[1]) return -1;
    const found = findBit(value.view(), bit, range);
    // With no end given, the string counts as followed by zeros.
    return found < 0 && bit === 0 && argv.length < 5 ? value.size * 8 : found;
  },
};
