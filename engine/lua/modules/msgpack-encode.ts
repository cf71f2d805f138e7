import type { Bytes } from '../../../core/bytes';
import { charge, LuaTable, type LuaValue, spend } from '../runtime';
import { ByteWriter } from './byte-writer';

/** Deeper tables become nil, which also ends a cycle. */
const MAX_DEPTH = 16;

export function encodeMessagePack(values: LuaValue[]): Bytes {
  const output = new ByteWriter();
  for (const value of values) writeValue(output, value, 0);
  return output.finish();
}

function writeValue(output: ByteWriter, value: LuaValue, depth: number): void {
  spend(1);
  charge('packed');
  if (typeof value === 'string') writeString(output, value);
  else if (typeof value === 'number') writeNumber(output, value);
  else if (typeof value === 'boolean') output.byte(value ? 0xc3 : 0xc2);
  else if (value instanceof LuaTable && depth < MAX_DEPTH) writeTable(output, value, depth + 1);
  else output.byte(0xc0);
}

function writeTagged(output: ByteWriter, tag: number, value: number, size: number): void {
  output.byte(tag);
  output.integer(value, size, true);
}

/** The tag of a 32-bit length is the one after that of a 16-bit length. */
function writeLength(output: ByteWriter, tag16: number, length: number): void {
  if (length <= 0xffff) writeTagged(output, tag16, length, 2);
  else writeTagged(output, tag16 + 1, length, 4);
}

function writeString(output: ByteWriter, text: Bytes): void {
  if (text.length < 32) output.byte(0xa0 | text.length);
  else if (text.length <= 0xff) writeTagged(output, 0xd9, text.length, 1);
  else writeLength(output, 0xda, text.length);
  output.bytes(text);
}

function writeNumber(output: ByteWriter, value: number): void {
  if (!Number.isInteger(value) || value >= 2 ** 63 || value < -(2 ** 63)) {
    const size = Math.fround(value) === value ? 4 : 8;
    output.byte(size === 4 ? 0xca : 0xcb);
    output.float(value, size, true);
  } else if (value >= -32 && value < 128) {
    output.byte(value);
  } else {
    const span = value < 0 ? -2 * value - 1 : value;
    const width = span < 2 ** 8 ? 0 : span < 2 ** 16 ? 1 : span < 2 ** 32 ? 2 : 3;
    writeTagged(output, (value < 0 ? 0xd0 : 0xcc) + width, value, 1 << width);
  }
}

/** A table is an array if its keys are exactly 1 to n. So is an empty one. */
function writeTable(output: ByteWriter, table: LuaTable, depth: number): void {
  let count = 0;
  let greatest = 0;
  for (let at = table.advance(0); at > 0; at = table.advance(at)) {
    const key = table.keyAt(at);
    greatest = Number.isInteger(key) && (key as number) > 0 ? Math.max(greatest, key as number) : Infinity;
    count++;
  }
  spend((table.array.length + table.nodes.length) >> 4);
  const isArray = greatest === count;
  if (count < 16) output.byte((isArray ? 0x90 : 0x80) | count);
  else writeLength(output, isArray ? 0xdc : 0xde, count);
  if (isArray) {
    for (let key = 1; key <= count; key++) writeValue(output, table.get(key), depth);
    return;
  }
  for (let at = table.advance(0); at > 0; at = table.advance(at)) {
    writeValue(output, table.keyAt(at), depth);
    writeValue(output, table.valueAt(at), depth);
  }
}
