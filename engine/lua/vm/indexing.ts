import { runtimeError } from '../errors';
import { LuaTable } from '../table';
import { isFunction, type LuaValue } from '../values';
import { call, callWithTwo } from './calls';
import { metamethod } from './metatables';
import { operandError } from './names';
import { running } from './running';
import { Slot } from './slot';

/** How many `__index` or `__newindex` tables Lua 5.1 follows. */
const MAX_CHAIN = 100;

/** The offset of a string key in a table's nodes, or -1. Most code finds a field where it found it last time. */
function findField(table: LuaTable, key: Slot): number {
  const { hint, value } = key;
  if (hint < table.nodes.length && table.nodes[hint] === value) return hint;
  const at = table.find(value);
  if (at >= 0) key.hint = at;
  return at;
}

function rawGet(table: LuaTable, key: Slot): LuaValue {
  if (typeof key.value !== 'string') return table.get(key.value);
  const at = findField(table, key);
  return at < 0 ? undefined : table.nodes[at + 1];
}

/** `object[key]`, for the VM. */
export function getField(object: Slot, key: Slot): LuaValue {
  let current = object.value;
  for (let links = 0; links < MAX_CHAIN; links++) {
    if (current instanceof LuaTable) {
      const value = rawGet(current, key);
      if (value !== undefined || current.metatable === undefined) return value;
    }
    const handler = metamethod(current, '__index');
    if (handler === undefined) {
      if (current instanceof LuaTable) return undefined;
      throw operandError('index', current, links === 0 ? object : undefined);
    }
    if (isFunction(handler)) return callWithTwo(handler, current, key.value);
    current = handler;
  }
  throw runtimeError('loop in gettable');
}

/** `object[key] = value`, for the VM. */
export function setField(object: Slot, key: Slot, value: LuaValue): void {
  const table = object.value;
  if (!(table instanceof LuaTable) || table.metatable !== undefined || table.readonly || running.trial !== undefined) {
    setThroughMetatables(object, key, value);
  } else if (typeof key.value === 'string') {
    const at = findField(table, key);
    if (at < 0) table.add(key.value, value);
    else table.nodes[at + 1] = value;
  } else {
    table.set(key.value, value);
  }
}

function setThroughMetatables(object: Slot, key: Slot, value: LuaValue): void {
  let current = object.value;
  for (let links = 0; links < MAX_CHAIN; links++) {
    let handler: LuaValue;
    if (current instanceof LuaTable) {
      current.checkWritable();
      if (rawGet(current, key) === undefined) handler = metamethod(current, '__newindex');
      // Lua 5.1 makes room for the key before it looks for the metamethod.
      current.set(key.value, handler === undefined ? value : undefined);
      if (handler === undefined) return;
    } else {
      handler = metamethod(current, '__newindex');
      if (handler === undefined) throw operandError('index', current, links === 0 ? object : undefined);
    }
    if (isFunction(handler)) {
      call(handler, [current, key.value, value]);
      return;
    }
    current = handler;
  }
  throw runtimeError('loop in settable');
}

/** `object[key]`, for native functions. */
export function index(object: LuaValue, key: LuaValue): LuaValue {
  return getField(new Slot(object), new Slot(key));
}
