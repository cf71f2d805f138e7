import type { Bytes } from '../../../core/bytes';

import {
  argumentError,
  asNumber,
  castToUnsigned,
  checkNumber,
  checkString,
  cString,
  type LuaError,
  type LuaTable,
  type LuaValue,
  libraryError,
  libraryTable,
  nils,
  optionalInteger,
  spend,
  substring,
} from '../runtime';
import { readFloat, readInteger } from './byte-reader';
import { ByteWriter } from './byte-writer';
import { checkStack } from './c-api';

/** By the code of an option's letter. */
function byOption(values: Record<string, number>): Uint8Array {
  const table = new Uint8Array(256);
  for (const [letter, value] of Object.entries(values)) table[letter.charCodeAt(0)] = value;
  return table;
}

const FIXED_SIZES = byOption({ b: 1, B: 1, h: 2, H: 2, l: 8, L: 8, T: 8, f: 4, d: 8, x: 1 });
const IS_INTEGER = byOption({ b: 1, B: 1, h: 1, H: 1, l: 1, L: 1, T: 1, i: 1, I: 1 });
const MAX_INTEGER_SIZE = 32;
const NATIVE_ALIGNMENT = 8;

/** Walks a format string, one option at a time. */
class Format {
  option = '';
  size = 0;
  isInteger = false;
  bigEndian = false;
  private alignment = 1;
  private at = 0;

  constructor(private readonly text: Bytes) {}

  advance(): boolean {
    if (this.at === this.text.length) return false;
    spend(1);
    const code = this.text.charCodeAt(this.at++);
    const option = String.fromCharCode(code);
    this.isInteger = IS_INTEGER[code] === 1;
    this.option = option;
    if (option === 'c') this.size = this.count(1);
    else if (option !== 'i' && option !== 'I') this.size = FIXED_SIZES[code];
    else {
      this.size = this.count(4);
      if (this.size > MAX_INTEGER_SIZE) {
        throw libraryError(`integral size ${this.size} is larger than limit of ${MAX_INTEGER_SIZE}`);
      }
    }
    return true;
  }

  /** How many bytes go before this option's value, at that offset. */
  padding(offset: number): number {
    if (this.alignment === 1 || this.size === 0 || this.option === 'c') return 0;
    const unit = Math.min(this.size, this.alignment);
    return (unit - (offset & (unit - 1))) & (unit - 1);
  }

  /** Applies an option that stands for no data. */
  control(): void {
    const { option } = this;
    if (option === '>' || option === '<') this.bigEndian = option === '>';
    else if (option === '!') {
      const alignment = this.count(NATIVE_ALIGNMENT);
      if (alignment === 0 || alignment & (alignment - 1))
        throw libraryError(`alignment ${alignment} is not a power of 2`);
      this.alignment = alignment;
    } else if (option !== ' ') throw argumentError(0, `invalid format option '${option}'`);
  }

  private count(fallback: number): number {
    const { text, at: start } = this;
    let count = 0;
    for (; this.at < text.length; this.at++) {
      const digit = text.charCodeAt(this.at) - 0x30;
      if (digit < 0 || digit > 9) break;
      count = count * 10 + digit;
    }
    if (this.at === start) return fallback;
    if (count >= 2 ** 31) throw libraryError('integral size overflow');
    return count;
  }
}

function readFormat(args: LuaValue[]): Format {
  return new Format(cString(checkString(args, 0)));
}

function pack(args: LuaValue[]): Bytes {
  const format = readFormat(args);
  const output = new ByteWriter();
  const given = args.length;
  for (let index = 1; format.advance(); ) {
    // Redis reports the first missing value as nil.
    if (index === given && args.length === given) args.push(undefined);
    const { option, size, bigEndian } = format;
    for (let left = format.padding(output.length); left > 0; left--) output.byte(0);
    if (format.isInteger) output.integer(castToUnsigned(checkNumber(args, index++)), size, bigEndian);
    else if (option === 'f' || option === 'd') output.float(checkNumber(args, index++), size as 4 | 8, bigEndian);
    else if (option === 'x') output.byte(0);
    else if (option === 'c' || option === 's') {
      const text = checkString(args, index++);
      if (text.length < size) throw argumentError(index, 'string too short');
      output.bytes(size === 0 ? text : text.slice(0, size));
      if (option === 's') output.byte(0);
    } else format.control();
  }
  return output.finish();
}

function tooShort(): LuaError {
  return argumentError(1, 'data string too short');
}

function unpack(args: LuaValue[]): LuaValue[] {
  const format = readFormat(args);
  const data = checkString(args, 1);
  let at = optionalInteger(args, 2, 1) - 1;
  if (at === -1) throw argumentError(2, 'offset must be 1 or greater');
  const values = nils(0);
  while (format.advance()) {
    const { option, bigEndian } = format;
    let { size } = format;
    at += format.padding(at);
    if (at < 0 || at + size > data.length) throw tooShort();
    checkStack(args.length + values.length + 2, 'too many results');
    if (format.isInteger) values.push(readInteger(data, at, size, bigEndian, option.charCodeAt(0) >= 0x61));
    else if (option === 'f' || option === 'd') values.push(readFloat(data, at, size as 4 | 8, bigEndian));
    else if (option === 'c') {
      if (size === 0) size = takeSize(values);
      if (size < 0 || at + size > data.length) throw tooShort();
      values.push(substring(data, at, at + size));
    } else if (option === 's') {
      size = data.indexOf('\0', at) + 1 - at;
      if (size <= 0) throw libraryError('unfinished string in data');
      values.push(substring(data, at, at + size - 1));
    } else if (option !== 'x') format.control();
    spend(size >> 6);
    at += size;
  }
  values.push(at + 1);
  return values;
}

/** `c0` takes its size from the value before it. */
function takeSize(values: LuaValue[]): number {
  const size = asNumber(values.pop());
  if (size === undefined) throw libraryError("format 'c0' needs a previous size");
  return castToUnsigned(size);
}

function measure(args: LuaValue[]): number {
  const format = readFormat(args);
  let total = 0;
  while (format.advance()) {
    const { option, size } = format;
    if (option === 's') throw argumentError(0, "option 's' has no fixed size");
    if (option === 'c' && size === 0) throw argumentError(0, "option 'c0' has no fixed size");
    total += format.padding(total) + size;
    if (!/[a-z\d]/i.test(option)) format.control();
  }
  return total;
}

export function createStruct(): LuaTable {
  return libraryTable({ pack, unpack, size: measure });
}
