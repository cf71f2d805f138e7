import { type Bytes, toBuffer } from '../../../core/bytes';
import {
  argumentError,
  checkFunction,
  checkInt,
  checkInteger,
  checkString,
  MAX_NATIVE_STACK,
  optionalInteger,
} from '../arguments';
import { libraryError } from '../errors';
import { changeInBatches, chargeBuffer, reserveString, substring } from '../strings';
import { type LuaValue, type NativeFunction, nils, type Results, withShortcuts } from '../values';
import { charge } from '../vm/running';
import { format } from './format';
import { find, gmatch, gsub, match, resolvePosition } from './search';

function byte(args: LuaValue[]): Results {
  const text = checkString(args, 0);
  const position = resolvePosition(optionalInteger(args, 1, 1), text);
  const last = Math.min(resolvePosition(optionalInteger(args, 2, position), text), text.length);
  const first = Math.max(position, 1);
  if (first === last) return text.charCodeAt(first - 1);
  const count = Math.max(last - first + 1, 0);
  if (args.length + count > MAX_NATIVE_STACK) throw libraryError('stack overflow (string slice too long)');
  const codes = nils(count);
  for (let i = 0; i < count; i++) codes[i] = text.charCodeAt(first - 1 + i);
  return codes;
}

function char(args: LuaValue[]): Bytes {
  let text = '';
  for (let i = 0; i < args.length; i++) {
    const code = checkInt(args, i);
    if (code < 0 || code > 255) throw argumentError(i, 'invalid value');
    text += String.fromCharCode(code);
  }
  return text;
}

/** Redis cannot load bytecode, so only the header that makes it refuse is real. */
function dump(args: LuaValue[]): Bytes {
  if (typeof checkFunction(args, 0) === 'function') throw libraryError('unable to dump given function');
  return '\x1bLuaQ\x00\x01\x04\x08\x04\x08\x00bytecode is not implemented by the embedded engine';
}

const NOT_ASCII = /[\x80-\xff]/;

/** Only ASCII letters have a case, as in the C locale. */
function changeCase(letters: RegExp, change: (text: Bytes) => Bytes): NativeFunction {
  const changeLetters = (text: Bytes): Bytes => (NOT_ASCII.test(text) ? text.replace(letters, change) : change(text));
  return (args: LuaValue[]): Bytes => changeInBatches(checkString(args, 0), changeLetters);
}

function rep(args: LuaValue[]): Bytes {
  const text = checkString(args, 0);
  const count = Math.max(checkInt(args, 1), 0);
  reserveString(text.length * count);
  chargeBuffer(text.length * count);
  charge('step', count);
  // `repeat` would put off the copying, and with it the memory that the watchdog should see.
  return text.length * count < 4096
    ? text.repeat(count)
    : Buffer.alloc(text.length * count, text, 'latin1').toString('latin1');
}

function reverse(args: LuaValue[]): Bytes {
  const text = checkString(args, 0);
  reserveString(text.length);
  chargeBuffer(text.length);
  return toBuffer(text).reverse().toString('latin1');
}

function between(text: Bytes, first: number, last: number): Bytes {
  const start = Math.max(resolvePosition(first, text), 1) - 1;
  const end = resolvePosition(last, text);
  return end === start + 1 ? text.charAt(start) : substring(text, start, end);
}

function sub(args: LuaValue[]): Bytes {
  return between(checkString(args, 0), checkInteger(args, 1), optionalInteger(args, 2, -1));
}

function isInt(value: LuaValue): value is number {
  return typeof value === 'number' && (value | 0) === value;
}

function byteAt(text: LuaValue, position: LuaValue): number | undefined {
  const isInside = typeof text === 'string' && isInt(position) && position >= 1 && position <= text.length;
  return isInside ? text.charCodeAt(position - 1) : undefined;
}

function quickSub(text: LuaValue, first: LuaValue, last: LuaValue): Bytes | undefined {
  return typeof text === 'string' && isInt(first) && isInt(last) ? between(text, first, last) : undefined;
}

export const STRING_FUNCTIONS: Record<string, NativeFunction> = {
  byte: withShortcuts(byte, { with1: (text) => byteAt(text, 1), with2: byteAt }),
  char: withShortcuts(char, {
    with1: (code) => (isInt(code) && code >>> 8 === 0 ? String.fromCharCode(code) : undefined),
  }),
  dump,
  find,
  format,
  gfind: gmatch,
  gmatch,
  gsub,
  len: withShortcuts((args) => checkString(args, 0).length, {
    with1: (text) => (typeof text === 'string' ? text.length : undefined),
  }),
  lower: changeCase(/[A-Z]+/g, (text) => text.toLowerCase()),
  match,
  rep,
  reverse,
  sub: withShortcuts(sub, { with2: (text, first) => quickSub(text, first, -1), with3: quickSub }),
  upper: changeCase(/[a-z]+/g, (text) => text.toUpperCase()),
};
