import type { Bytes } from '../../../core/bytes';
import { ReplyError } from '../../errors';
import type { Settings } from '../../settings';
import { StringValue } from '../../values/string';
import { REGISTER_COUNT } from './estimate';
import { encodeRun, mergeSparse, raiseSparse } from './sparse';

/**
 * A HyperLogLog is a string: `HYLL`, a byte for the encoding, three spare bytes, the cached count, and the registers.
 * The dense encoding packs those at six bits each, from the low bit up.
 */
const HEADER_SIZE = 16;
const ENCODING_AT = 4;
const COUNT_AT = 8;
const DENSE_SIZE = HEADER_SIZE + (REGISTER_COUNT * 6) / 8;
/** The count's top bit says that it is out of date. */
const STALE = 1n << 63n;

export function emptySketch(): StringValue {
  return new StringValue('HYLL\x01'.padEnd(HEADER_SIZE, '\0') + encodeRun(0, REGISTER_COUNT), 'edited');
}

export function checkSketch<V extends StringValue | undefined>(value: V): V {
  if (!value) return value;
  const magic = value.slice(0, ENCODING_AT + 1);
  if (magic === 'HYLL\0' ? value.size === DENSE_SIZE : magic === 'HYLL\x01' && value.size >= HEADER_SIZE) return value;
  throw new ReplyError('WRONGTYPE Key is not a valid HyperLogLog string value.');
}

export const isDense = (sketch: StringValue): boolean => sketch.slice(ENCODING_AT, ENCODING_AT + 1) === '\0';

export const sparseRuns = (sketch: StringValue): Bytes => sketch.slice(HEADER_SIZE, sketch.size);

/** The three bytes that hold a register, and its place in them. */
const groupOf = (register: number): number => HEADER_SIZE + (register >> 2) * 3;
const shiftOf = (register: number): number => (register & 3) * 6;

function raiseDense(data: Buffer, register: number, rank: number): boolean {
  const group = data.readUIntLE(groupOf(register), 3);
  const gain = rank - ((group >> shiftOf(register)) & 63);
  if (gain > 0) data.writeUIntLE(group + (gain << shiftOf(register)), groupOf(register), 3);
  return gain > 0;
}

/** The sketch's registers, one a byte. Given those of other sketches, it makes them the union's. */
export function registersOf(sketch: StringValue, registers: Uint8Array = new Uint8Array(REGISTER_COUNT)): Uint8Array {
  if (isDense(sketch)) {
    const data = sketch.view();
    for (let at = 0, byte = HEADER_SIZE; at < REGISTER_COUNT; byte += 3) {
      let group = data[byte] | (data[byte + 1] << 8) | (data[byte + 2] << 16);
      for (const end = at + 4; at < end; at++, group >>= 6) registers[at] = Math.max(registers[at], group & 63);
    }
  } else mergeSparse(sparseRuns(sketch), registers);
  return registers;
}

/** Gives the sketch the dense encoding, and these registers. */
export function makeDense(sketch: StringValue, registers: Uint8Array = registersOf(sketch)): void {
  sketch.assign(sketch.slice(0, HEADER_SIZE));
  const data = sketch.edit(DENSE_SIZE);
  data[ENCODING_AT] = 0;
  for (let at = 0; at < REGISTER_COUNT; at += 4) {
    const group = registers[at] | (registers[at + 1] << 6) | (registers[at + 2] << 12) | (registers[at + 3] << 18);
    data.writeUIntLE(group, groupOf(at), 3);
  }
}

/** Raises a register to `rank`, and tells whether it was lower. */
export function raise(sketch: StringValue, register: number, rank: number, settings: Settings): boolean {
  if (!isDense(sketch)) {
    const runs = sparseRuns(sketch);
    const raised = raiseSparse(runs, register, rank, settings['hll-sparse-max-bytes'] - HEADER_SIZE);
    if (raised !== undefined) {
      sketch.assign(sketch.slice(0, HEADER_SIZE) + raised, 'edited');
      return raised !== runs;
    }
    makeDense(sketch);
  }
  return raiseDense(sketch.edit(), register, rank);
}

export function cachedCount(sketch: StringValue): bigint | undefined {
  const count = sketch.view().readBigUInt64LE(COUNT_AT);
  return count < STALE ? count : undefined;
}

export function cacheCount(sketch: StringValue, count: bigint): void {
  sketch.edit().writeBigUInt64LE(count, COUNT_AT);
}

export function forgetCount(sketch: StringValue): void {
  sketch.edit()[HEADER_SIZE - 1] |= 0x80;
}
