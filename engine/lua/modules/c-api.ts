// The traits of Lua's C API that scripts can see in Redis's modules.
import type { Bytes } from '../../../core/bytes';
import { LuaTable, type LuaValue, libraryError, MAX_NATIVE_STACK } from '../runtime';

/** Sets the fields in order, in a table that grows as it goes. That decides the order of `pairs`. */
export function tableOf(fields: Record<string, LuaValue>): LuaTable {
  const table = new LuaTable();
  for (const name in fields) table.set(name, fields[name]);
  return table;
}

/**
 * Whether C code could hold this many values on Lua's stack. We count what Redis's would hold, as that is what
 * limits the depth of nested data.
 */
export function fitsStack(slots: number): boolean {
  return slots <= MAX_NATIVE_STACK;
}

export function checkStack(slots: number, activity: Bytes): void {
  if (!fitsStack(slots)) throw libraryError(`stack overflow (${activity})`);
}
