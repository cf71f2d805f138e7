import { LuaClosure, LuaTable, type LuaValue } from '../lua/runtime';
import type { Sandbox } from './sandbox';

/** Puts back what was saved. It may be called any number of times. */
export type Restore = () => void;

export function saveFields(object: object): Restore {
  const fields = { ...object };
  return () => void Object.assign(object, fields);
}

/** Saves cjson's settings, `math.random`, and the count that gives tables their addresses. */
export function saveSandbox({ lua: { state }, json }: Sandbox): Restore {
  const restoreJson = saveFields(json);
  const random = { ...state.random };
  const { addressCount } = state;
  return () => {
    restoreJson();
    Object.assign(state, { random: { ...random }, addressCount });
  };
}

/** Saves the tables and upvalues that can be reached from `roots`, such as a library's own variables. */
export function saveReachable(roots: LuaValue[]): Restore[] {
  const restores: Restore[] = [];
  // A Set's loop also visits what is added on the way.
  const reached = new Set(roots);
  for (const value of reached) {
    if (value instanceof LuaClosure) {
      for (const slot of value.upvals) {
        restores.push(saveFields(slot));
        reached.add(slot.value);
      }
    } else if (value instanceof LuaTable && !value.readonly) {
      restores.push(value.save());
      reached.add(value.metatable);
      for (const [key, item] of value.entries()) reached.add(key).add(item);
    }
  }
  return restores;
}
