// The tables that Lua code makes.
import { LuaTable } from '../table';
import type { LuaValue } from '../values';
import { reserve } from './running';

export function createTable(arraySize: number, hashSize: number): LuaTable {
  if (arraySize >= 8 || hashSize >= 8) reserve(arraySize * 8 + hashSize * 64);
  return new LuaTable(arraySize, hashSize);
}

/** Stores a constructor's list items, from the key `first` on. */
export function setItems(table: LuaTable, first: number, items: LuaValue[]): void {
  if (items.length > 0) table.ensureArray(first + items.length - 1);
  for (let i = 0; i < items.length; i++) table.set(first + i, items[i]);
}

/** The value of the local `arg`, in a vararg function that never says `...`. It takes over `values`. */
export function argTable(values: LuaValue[]): LuaTable {
  reserve(values.length * 8);
  const table = LuaTable.of(values, 1);
  table.set('n', values.length);
  return table;
}
