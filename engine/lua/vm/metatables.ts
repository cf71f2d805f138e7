import { LuaTable } from '../table';
import type { LuaValue } from '../values';
import { currentThread } from './running';

/** Scripts can give a metatable only to a table, and all strings share one. */
export function metatableOf(value: LuaValue): LuaTable | undefined {
  if (value instanceof LuaTable) return value.metatable;
  return typeof value === 'string' ? currentThread().state.stringMetatable : undefined;
}

export function metamethod(value: LuaValue, event: string): LuaValue {
  return metatableOf(value)?.get(event);
}
