// The argument checks of native functions, with the messages of Lua 5.1. Indexes start at 0, as in `args`.
import type { Bytes } from '../../core/bytes';
import { cString, type LuaError, libraryError } from './errors';
import { asNumber, asString, castToLong } from './numbers';
import { LuaTable } from './table';
import { isFunction, type LuaFunction, type LuaValue, typeName } from './values';
import { calledName } from './vm/names';
import { currentThread } from './vm/running';

/** How many arguments and results a native function may hold at once (`LUAI_MAXCSTACK`). */
export const MAX_NATIVE_STACK = 8000;

/** `luaL_argerror`. The function is named as the script called it. */
export function argumentError(index: number, problem: Bytes): LuaError {
  const called = calledName(currentThread().ci);
  const position = called?.kind === 'method' ? index : index + 1;
  if (called?.kind === 'method' && position === 0)
    return libraryError(`calling '${called.name}' on bad self (${problem})`);
  return libraryError(`bad argument #${position} to '${called?.name ?? '?'}' (${problem})`);
}

function argumentTypeError(args: LuaValue[], index: number, expected: string): LuaError {
  return argumentError(index, `${expected} expected, got ${index < args.length ? typeName(args[index]) : 'no value'}`);
}

export function checkAny(args: LuaValue[], index: number): LuaValue {
  if (index >= args.length) throw argumentError(index, 'value expected');
  return args[index];
}

export function checkString(args: LuaValue[], index: number): Bytes {
  const text = asString(args[index]);
  if (text === undefined) throw argumentTypeError(args, index, 'string');
  return text;
}

export function checkNumber(args: LuaValue[], index: number): number {
  const number = asNumber(args[index]);
  if (number === undefined) throw argumentTypeError(args, index, 'number');
  return number;
}

/** `luaL_checkinteger`: cut to 64 bits. */
export function checkInteger(args: LuaValue[], index: number): number {
  const number = checkNumber(args, index);
  return (number | 0) === number ? number | 0 : castToLong(number);
}

/** `luaL_checkint`: cut to 64 bits, and then to 32. */
export function checkInt(args: LuaValue[], index: number): number {
  return checkInteger(args, index) | 0;
}

export function checkTable(args: LuaValue[], index: number): LuaTable {
  const table = args[index];
  if (table instanceof LuaTable) return table;
  throw argumentTypeError(args, index, 'table');
}

export function checkFunction(args: LuaValue[], index: number): LuaFunction {
  const value = args[index];
  if (isFunction(value)) return value;
  throw argumentTypeError(args, index, 'function');
}

/** `luaL_checkoption`. */
export function checkOption<T extends string>(args: LuaValue[], index: number, options: readonly T[], fallback?: T): T {
  const name = cString(fallback === undefined ? checkString(args, index) : optionalString(args, index, fallback));
  if (!options.includes(name as T)) throw argumentError(index, `invalid option '${name}'`);
  return name as T;
}

export function optionalString(args: LuaValue[], index: number, fallback: Bytes): Bytes {
  return isAbsent(args, index) ? fallback : checkString(args, index);
}

export function optionalInteger(args: LuaValue[], index: number, fallback: number): number {
  return isAbsent(args, index) ? fallback : checkInteger(args, index);
}

export function optionalInt(args: LuaValue[], index: number, fallback: number): number {
  return isAbsent(args, index) ? fallback : checkInt(args, index);
}

function isAbsent(args: LuaValue[], index: number): boolean {
  return index >= args.length || args[index] === undefined;
}
