// JavaScript's collector frees the memory. What scripts can see of Lua's is done by walking what they can reach:
// the size of the heap, as an estimate, and the clearing of weak tables in a full collection.
import { BytesSet } from '../../../core/bytes-map';
import { checkOption, optionalInt } from '../arguments';
import { LuaTable } from '../table';
import { LuaClosure, type LuaValue, type NativeFunction, type Results } from '../values';
import { Op } from '../vm/bytecode';
import { charge, currentThread, running, spend } from '../vm/running';
import { type Frame, LuaThread } from '../vm/thread';

const OPTIONS = ['stop', 'restart', 'collect', 'count', 'step', 'setpause', 'setstepmul'] as const;

/** What Lua 5.1 spends on a 64-bit machine. */
const SIZES = { table: 64, value: 16, node: 40, string: 25, closure: 40, upvalue: 48, thread: 1000 };

/** The coroutine behind each function that `coroutine.wrap` has made. */
export const wrappedThreads = new WeakMap<NativeFunction, LuaThread>();

function weakness(table: LuaTable): { keys: boolean; values: boolean } {
  const mode = table.metatable?.get('__mode');
  const letters = typeof mode === 'string' ? mode : '';
  return { keys: letters.includes('k'), values: letters.includes('v') };
}

function compiledRegisters({ compiled, readRegisters, pc }: Frame): LuaValue[] {
  if (!compiled || !readRegisters) return [];
  const { opcode, A } = compiled.code[pc];
  // Registers above a call hold only what earlier statements left there.
  return readRegisters(opcode === Op.call || opcode === Op.tailCall ? A : undefined);
}

function* references(value: LuaValue): Generator<LuaValue> {
  if (value instanceof LuaTable) {
    const weak = weakness(value);
    yield value.metatable;
    for (const [key, item] of value.entries()) {
      if (!weak.keys || typeof key === 'string') yield key;
      if (!weak.values || typeof item === 'string') yield item;
    }
  } else if (value instanceof LuaClosure) {
    for (const upvalue of value.upvals) yield upvalue.value;
  } else if (value instanceof LuaThread) {
    for (let at = 0; at < value.top; at++) yield value.stack[at].value;
    for (let frame: Frame | undefined = value.ci; frame; frame = frame.previous) yield* compiledRegisters(frame);
  } else if (typeof value === 'function') {
    yield wrappedThreads.get(value);
  }
}

function isObject(value: LuaValue): boolean {
  return typeof value === 'object' || typeof value === 'function';
}

function reachableValues(): { objects: Set<LuaValue>; strings: BytesSet } {
  const thread = currentThread();
  const { main, globals, stringMetatable } = thread.state;
  const objects = new Set<LuaValue>([thread, main, globals, stringMetatable]);
  const strings = new BytesSet();
  // A Set's iterator also visits what is added on the way.
  for (const value of objects) {
    for (const reference of references(value)) {
      if (typeof reference === 'string') strings.add(reference);
      else if (isObject(reference)) objects.add(reference);
      spend(typeof reference === 'string' ? 1 + (reference.length >> 6) : 1);
    }
  }
  return { objects, strings };
}

function sizeOf(value: LuaValue): number {
  if (typeof value === 'string') return SIZES.string + value.length;
  if (value instanceof LuaTable) return SIZES.table + value.array.length * SIZES.value + value.nodeCount * SIZES.node;
  if (value instanceof LuaClosure) return SIZES.closure + (value.upvals.length - 1) * SIZES.upvalue;
  return value instanceof LuaThread ? SIZES.thread : SIZES.closure;
}

function kilobytesInUse(): number {
  let bytes = 0;
  const { objects, strings } = reachableValues();
  for (const value of [...objects, ...strings]) bytes += sizeOf(value);
  return bytes / 1024;
}

function clearWeakTables(): void {
  const { objects: reached, strings } = reachableValues();
  charge('collected', reached.size + strings.size);
  const isGone = (value: LuaValue): boolean => isObject(value) && !reached.has(value);
  for (const table of reached) {
    if (!(table instanceof LuaTable) || table.metatable === undefined) continue;
    for (const [key, value] of table.entries()) if (isGone(key) || isGone(value)) table.set(key, undefined);
  }
}

export function gcinfo(): Results {
  return Math.floor(kilobytesInUse());
}

export function collectgarbage(args: LuaValue[]): Results {
  const option = checkOption(args, 0, OPTIONS, 'collect');
  const amount = optionalInt(args, 1, 0);
  if (option === 'count') return kilobytesInUse();
  if (option === 'setpause' || option === 'setstepmul') {
    const settings = currentThread().state.collector;
    const previous = settings[option];
    if (!running.undoLog) settings[option] = amount;
    return previous;
  }
  if ((option === 'collect' || option === 'step') && !running.undoLog) clearWeakTables();
  // Each step is a whole cycle.
  return option === 'step' ? true : 0;
}
