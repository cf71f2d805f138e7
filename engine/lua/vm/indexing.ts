import { type LuaError, runtimeError } from '../errors';
import { LuaTable } from '../table';
import { isFunction, type LuaValue } from '../values';
import { Op } from './bytecode';
import { call, callWithTwo } from './calls';
import { FieldCache } from './field-cache';
import { currentInstruction, operandError } from './names';
import { charge, currentThread, running } from './running';

/** How many `__index` or `__newindex` tables Lua 5.1 follows. */
const MAX_CHAIN = 100;

const INDEX = new FieldCache('__index');

/** Scripts can give a metatable only to a table, and all strings share one. */
export function metatableOf(value: LuaValue): LuaTable | undefined {
  if (value instanceof LuaTable) return value.metatable;
  return typeof value === 'string' ? currentThread().state.stringMetatable : undefined;
}

export function metamethod(value: LuaValue, event: string): LuaValue {
  return metatableOf(value)?.get(event);
}

/** Only the object that the script itself indexed has a name, not one further along the chain. */
function indexError(value: LuaValue, links: number): LuaError {
  const instruction = links === 0 ? currentInstruction() : undefined;
  return operandError('index', value, instruction?.opcode === Op.setTable ? instruction.A : instruction?.B);
}

/** `object[key]`. A `cache` is for that key. */
export function index(object: LuaValue, key: LuaValue, cache?: FieldCache): LuaValue {
  let current = object;
  for (let links = 0; links < MAX_CHAIN; links++) {
    let metatable: LuaTable | undefined;
    if (current instanceof LuaTable) {
      const value = cache === undefined ? current.get(key) : cache.get(current);
      metatable = current.metatable;
      if (value !== undefined || metatable === undefined) return value;
    } else {
      metatable = metatableOf(current);
    }
    const handler = metatable && INDEX.get(metatable);
    if (handler === undefined) {
      if (current instanceof LuaTable) return undefined;
      throw indexError(current, links);
    }
    charge('metatableHop');
    if (isFunction(handler)) return callWithTwo(handler, current, key);
    current = handler;
  }
  throw runtimeError('loop in gettable');
}

/** `object[key] = value`. A `cache` is for that key. */
export function assign(object: LuaValue, key: LuaValue, value: LuaValue, cache?: FieldCache): void {
  if (!(object instanceof LuaTable) || object.readonly || running.undoLog !== undefined || hasNewIndex(object)) {
    assignThroughMetatables(object, key, value);
  } else if (cache === undefined) {
    object.set(key, value);
  } else {
    cache.set(object, value);
  }
}

const NEW_INDEX = new FieldCache('__newindex');

function hasNewIndex({ metatable }: LuaTable): boolean {
  return metatable !== undefined && NEW_INDEX.get(metatable) !== undefined;
}

function assignThroughMetatables(object: LuaValue, key: LuaValue, value: LuaValue): void {
  let current = object;
  for (let links = 0; links < MAX_CHAIN; links++) {
    let handler: LuaValue;
    if (current instanceof LuaTable) {
      current.checkWritable();
      if (current.get(key) === undefined) handler = metamethod(current, '__newindex');
      // Lua 5.1 makes room for the key before it looks for the metamethod.
      current.set(key, handler === undefined ? value : undefined);
      if (handler === undefined) return;
    } else {
      handler = metamethod(current, '__newindex');
      if (handler === undefined) throw indexError(current, links);
    }
    if (isFunction(handler)) {
      call(handler, [current, key, value]);
      return;
    }
    current = handler;
  }
  throw runtimeError('loop in settable');
}
