import { checkFunction, checkInt, checkTable, optionalInt, optionalString } from '../arguments';
import { libraryError } from '../errors';
import { asString } from '../numbers';
import { StringBuilder } from '../strings';
import { LuaTable } from '../table';
import { type LuaValue, type NativeFunction, NO_RESULTS, type Results, typeName, withShortcuts } from '../values';
import { callWithTwo } from '../vm/calls';
import { next } from '../vm/iteration';
import { charge, spend } from '../vm/running';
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

/** Moves the items from `first` to `last` up or down by one. */
function moveItems(table: LuaTable, first: number, last: number, by: 1 | -1): void {
  const count = last - first + 1;
  charge('movedItem', Math.max(count, 0));
  let from = by === 1 ? last : first;
  if (table.isFilled(Math.min(first, first + by), Math.max(last, last + by))) {
    const { array } = table;
    spend(Math.max(count, 0) >> 6);
    for (let left = count; left > 0; left--, from -= by) array[from - 1 + by] = array[from - 1];
    return;
  }
  for (let left = count; left > 0; left--, from -= by) {
    table.set(from + by, table.get(from));
    if ((left & 15) === 0) spend(1);
  }
}

function insert(args: LuaValue[]): Results {
  const table = checkTable(args, 0);
  const end = table.length() + 1;
  if (args.length !== 2 && args.length !== 3) throw libraryError("wrong number of arguments to 'insert'");
  const position = args.length === 2 ? end : checkInt(args, 1);
  table.checkWritable();
  if (position < end) table.set(end, table.get(end - 1));
  moveItems(table, position, end - 2, 1);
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
  moveItems(table, position + 1, last, -1);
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
  insert: withShortcuts(insert, {
    with2(table, value) {
      if (!(table instanceof LuaTable) || table.readonly) return undefined;
      table.set(table.length() + 1, value);
      return NO_RESULTS;
    },
  }),
  remove,
  setn,
  sort,
};
