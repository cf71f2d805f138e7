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

/** A function written in JavaScript. It owns `args`, and fails by throwing a `LuaError`. */
export type NativeFunction = (args: LuaValue[]) => Results;

export type TypeName = 'nil' | 'boolean' | 'number' | 'string' | 'table' | 'function' | 'userdata' | 'thread';

/** A function written in Lua. The VM fills in the fields, and dictates their names. */
export class LuaClosure {
  p = undefined as unknown as Prototype;
  /** The first holds the global environment. */
  readonly upvals: Slot[] = [];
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
  }
  const values: LuaValue[] = [undefined];
  values.pop();
  for (let i = 0; i < length; i++) values.push(undefined);
  return values;
}
