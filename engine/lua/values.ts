import type { Bytes } from '../../core/bytes';
import { LuaTable } from './table';
import type { Prototype } from './vm/bytecode';
import type { Slot } from './vm/slot';
import type { LuaThread } from './vm/thread';

/** `undefined` is nil. */
export type LuaValue = undefined | boolean | number | Bytes | LuaTable | LuaFunction | Userdata | LuaThread;

export type LuaFunction = NativeFunction | LuaClosure;

/** One value (`undefined` is one nil), or an array for any other number of them. */
export type Results = LuaValue | readonly LuaValue[];

export const NO_RESULTS: readonly LuaValue[] = [undefined].slice(1);

/** A function written in JavaScript. It owns `args`, and fails by throwing a `LuaError`. */
export type NativeFunction = ((args: LuaValue[]) => Results) & Shortcuts;

/**
 * What compiled code tries first, by the number of arguments, as it needs no frame and no list. A shortcut takes only
 * the usual case and raises no Lua error. For any other it does nothing and gives nil, and the function is called.
 */
interface Shortcuts {
  with1?(first: LuaValue): Results;
  with2?(first: LuaValue, second: LuaValue): Results;
  with3?(first: LuaValue, second: LuaValue, third: LuaValue): Results;
}

export function withShortcuts(native: NativeFunction, shortcuts: Shortcuts): NativeFunction {
  return Object.assign(native, shortcuts);
}

type TypeName = 'nil' | 'boolean' | 'number' | 'string' | 'table' | 'function' | 'userdata' | 'thread';

/** A function written in Lua. The VM fills in the fields, and dictates their names. */
export class LuaClosure {
  p = undefined as unknown as Prototype;
  /** The first holds the global environment. */
  upvals: Slot[] = [];
}

/** An opaque value, such as `cjson.null`. */
export class Userdata {
  /** `address` is what `tostring` shows. */
  constructor(readonly address = 0) {}
}

export function typeName(value: LuaValue): TypeName {
  switch (typeof value) {
    case 'undefined':
      return 'nil';
    case 'boolean':
      return 'boolean';
    case 'number':
      return 'number';
    case 'string':
      return 'string';
    case 'function':
      return 'function';
  }
  if (value instanceof LuaTable) return 'table';
  if (value instanceof LuaClosure) return 'function';
  return value instanceof Userdata ? 'userdata' : 'thread';
}

export function isTruthy(value: LuaValue): boolean {
  return value !== undefined && value !== false;
}

export function isFunction(value: LuaValue): value is LuaFunction {
  return typeof value === 'function' || value instanceof LuaClosure;
}

/** The results of a protected call that went well. */
export function withStatus(values: readonly LuaValue[]): LuaValue[] {
  const results = nils(values.length + 1);
  results[0] = true;
  for (let i = 0; i < values.length; i++) results[i + 1] = values[i];
  return results;
}

/** Copying these is quicker than filling a new array. */
const NILS: LuaValue[] = [undefined];
const MOST_KEPT_NILS = 2 ** 15;

/** An array of nils. V8 keeps it as an array of any values, so storing a NaN never changes its sign. */
export function nils(length: number): LuaValue[] {
  switch (length) {
    case 1:
      return [undefined];
    case 2:
      return [undefined, undefined];
    case 3:
      return [undefined, undefined, undefined];
    case 4:
      return [undefined, undefined, undefined, undefined];
    case 5:
      return [undefined, undefined, undefined, undefined, undefined];
    case 8:
      return [undefined, undefined, undefined, undefined, undefined, undefined, undefined, undefined];
  }
  if (length > MOST_KEPT_NILS) {
    while (NILS.length < MOST_KEPT_NILS) NILS.push(undefined);
    const parts = Array<LuaValue[]>(Math.floor(length / MOST_KEPT_NILS)).fill(NILS);
    return nils(length % MOST_KEPT_NILS).concat(...parts);
  }
  while (NILS.length < length) NILS.push(undefined);
  return NILS.slice(0, length);
}
