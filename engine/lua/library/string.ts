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
import { changeInBatches, reserveString } from '../strings';
import { type LuaValue, type NativeFunction, nils, type Results } from '../values';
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
  // `repeat` would put off the copying, and with it the memory that the watchdog should see.
  return text.length * count < 4096
    ? text.repeat(count)
    : Buffer.alloc(text.length * count, text, 'latin1').toString('latin1');
}

function reverse(args: LuaValue[]): Bytes {
  const text = checkString(args, 0);
  reserveString(text.length);
  return toBuffer(text).reverse().toString('latin1');
}

function sub(args: LuaValue[]): Bytes {
  const text = checkString(args, 0);
  const first = Math.max(resolvePosition(checkInteger(args, 1), text), 1);
  return text.slice(first - 1, resolvePosition(optionalInteger(args, 2, -1), text));
}

export const STRING_FUNCTIONS: Record<string, NativeFunction> = {
  byte,
  char,
  dump,
  find,
  format,
  gfind: gmatch,
  gmatch,
  gsub,
  len: (args) => checkString(args, 0).length,
  lower: changeCase(/[A-Z]+/g, (text) => text.toLowerCase()),
  match,
  rep,
  reverse,
  sub,
  upper: changeCase(/[a-z]+/g, (text) => text.toUpperCase()),
};
