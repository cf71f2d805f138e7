import { checkFunction, checkInt, checkTable, optionalInt, optionalString } from '../arguments';
import { libraryError } from '../errors';
import { asString } from '../numbers';
import { StringBuilder } from '../strings';
import { type LuaValue, type NativeFunction, NO_RESULTS, type Results, typeName } from '../values';
import { callWithTwo } from '../vm/calls';
import { next } from '../vm/iteration';
import { spend } from '../vm/running';
import { sort } from './sort';

function concat(args: LuaValue[]): Results {
  const separator = optionalString(args, 1, '');
  const table = checkTable(args, 0);
  const first = optionalInt(args, 2, 1);
  const last = optionalInt(args, 3, table.length());
  const text = new StringBuilder(separator);
  for (let index = first; index <= last; index++) {
    const piece = asString(table.get(index));
    if (piece === undefined) {
      throw libraryError(`invalid value (${typeName(table.get(index))}) at index ${index} in table for 'concat'`);
    }
    text.add(piece);
  }
  return text.build();
}

function foreach(args: LuaValue[]): Results {
  const table = checkTable(args, 0);
  const visit = checkFunction(args, 1);
  for (let entry = next([table]); Array.isArray(entry); entry = next([table, entry[0]])) {
    const result = callWithTwo(visit, entry[0], entry[1]);
    if (result !== undefined) return result;
  }
  return [];
}

function foreachi(args: LuaValue[]): Results {
  const table = checkTable(args, 0);
  const length = table.length();
  const visit = checkFunction(args, 1);
  for (let index = 1; index <= length; index++) {
    const result = callWithTwo(visit, index, table.get(index));
    if (result !== undefined) return result;
  }
  return [];
}

function maxn(args: LuaValue[]): Results {
  let greatest = 0;
  for (const [key] of checkTable(args, 0).entries()) {
    if (typeof key === 'number' && key > greatest) greatest = key;
    spend(1);
  }
  return greatest;
}

function insert(args: LuaValue[]): Results {
  const table = checkTable(args, 0);
  const end = table.length() + 1;
  if (args.length !== 2 && args.length !== 3) throw libraryError("wrong number of arguments to 'insert'");
  const position = args.length === 2 ? end : checkInt(args, 1);
  table.checkWritable();
  for (let index = end; index > position; index--) {
    table.set(index, table.get(index - 1));
    if ((index & 15) === 0) spend(1);
  }
  table.set(position, args[args.length - 1]);
  return NO_RESULTS;
}

function remove(args: LuaValue[]): Results {
  const table = checkTable(args, 0);
  const last = table.length();
  const position = optionalInt(args, 1, last);
  if (position < 1 || position > last) return NO_RESULTS;
  table.checkWritable();
  const removed = table.get(position);
  for (let index = position; index < last; index++) {
    table.set(index, table.get(index + 1));
    if ((index & 15) === 0) spend(1);
  }
  table.set(last, undefined);
  return removed;
}

function setn(args: LuaValue[]): never {
  checkTable(args, 0);
  throw libraryError("'setn' is obsolete");
}

export const TABLE_FUNCTIONS: Record<string, NativeFunction> = {
  concat,
  foreach,
  foreachi,
  getn: (args) => checkTable(args, 0).length(),
  maxn,
  insert,
  remove,
  setn,
  sort,
};
