// The standard globals that Redis leaves to scripts, and their protection.
import { cString, libraryError } from '../errors';
import { asString } from '../numbers';
import { LuaTable } from '../table';
import type { LuaValue, NativeFunction } from '../values';
import type { State } from '../vm/state';
import { BASE_FUNCTIONS } from './base';
import { COROUTINE_FUNCTIONS } from './coroutine';
import { MATH_FUNCTIONS } from './math';
import { STRING_FUNCTIONS } from './string';
import { TABLE_FUNCTIONS } from './table';

/** Sets the functions in order, in a table sized as `luaL_register` does: `pairs` shows both. */
export function libraryTable(functions: Record<string, NativeFunction>): LuaTable {
  const names = Object.keys(functions);
  const table = new LuaTable(0, names.length);
  for (const name of names) table.set(name, functions[name]);
  return table;
}

export function openLibraries({ globals, stringMetatable }: State): void {
  globals.set('_G', globals);
  globals.set('_VERSION', 'Lua 5.1');
  for (const [name, native] of Object.entries(BASE_FUNCTIONS)) globals.set(name, native);
  const string = libraryTable(STRING_FUNCTIONS);
  stringMetatable.set('__index', string);
  stringMetatable.readonly = true;
  const math = libraryTable(MATH_FUNCTIONS);
  math.set('pi', Math.PI);
  math.set('huge', Infinity);
  math.set('mod', math.get('fmod'));
  globals.set('coroutine', libraryTable(COROUTINE_FUNCTIONS));
  globals.set('table', libraryTable(TABLE_FUNCTIONS));
  globals.set('string', string);
  globals.set('math', math);
}

/** The `__index` that refuses to read a missing global. */
function refuseMissingGlobal(args: LuaValue[]): never {
  if (args.length !== 2) throw libraryError('Wrong number of arguments to luaProtectedTableError');
  const name = asString(args[1]);
  if (name === undefined) throw libraryError('Second argument to luaProtectedTableError must be a string or number');
  throw libraryError(`Script attempted to access nonexistent global variable '${cString(name)}'`);
}

/** Makes a table read-only, with its metatable and the tables in it. */
function lockDeeply(table: LuaTable): void {
  if (table.readonly) return;
  table.readonly = true;
  for (const [, value] of table.entries()) if (value instanceof LuaTable) lockDeeply(value);
  if (table.metatable) lockDeeply(table.metatable);
}

/** Makes reading a missing global an error, and locks the table and all that it reaches. */
export function protectGlobals(globals: LuaTable): void {
  globals.metatable = libraryTable({ __index: refuseMissingGlobal });
  lockDeeply(globals);
}
