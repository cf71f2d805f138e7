// The calls of compiled code. Arguments and results are JavaScript's own, as those of native functions are.
import { LuaClosure, type LuaValue, type NativeFunction, nils, type Results } from '../values';
import type { CompiledFunction } from '../vm/bytecode';
import { ALL, callHandler, enterFunction, pushValues, valuesFrom } from '../vm/calls';
import { lvm } from '../vm/fengari';
import { chargeCall, currentThread, reserve, running } from '../vm/running';
import type { LuaThread } from '../vm/thread';
import { callAsTask } from './tasks';
import { compiledFor, isStackLow } from './tier';

/** What these take of the JavaScript stack, in bytes, at most. */
const INTERPRETER_BYTES = 1000;
const DETOUR_BYTES = 400;
const ARGUMENT_BYTES = 24;

/**
 * A function returns this in place of results, to have its caller make its tail call. So a chain of tail calls needs
 * no more stack as it goes on. `coroutine.yield` returns it too. It is a list, so callers that expect one value need
 * no check of their own for it.
 */
export const PENDING = list();
const pending = { tailCalls: 0, callee: undefined as LuaClosure | undefined, args: PENDING };

/** V8 keeps this array as one of any values. In an array of numbers, a NaN would lose its sign. */
export function list(...values: LuaValue[]): LuaValue[] {
  return values;
}

/** Stands in for a compiled function, where the callee has none. */
export function callValue(tailCalls: number, callee: LuaValue, ...args: LuaValue[]): Results {
  return typeof callee === 'function' ? callNative(callee, args) : callWithList(tailCalls, callee, args);
}

/** A native function takes `args` over. */
export function callWithList(tailCalls: number, callee: LuaValue, args: LuaValue[]): Results {
  if (typeof callee === 'function') return callNative(callee, args);
  if (!(callee instanceof LuaClosure))
    return callWithList(tailCalls, callHandler(callee), joinLists(list(callee), args));
  const thread = currentThread();
  const { stackLeft } = running;
  running.stackLeft -= DETOUR_BYTES + args.length * ARGUMENT_BYTES;
  const compiled = compiledFor(thread, callee.p);
  let results: Results;
  if (compiled) results = applyCode(compiled, tailCalls, callee, args);
  else results = (isStackLow() ? callAsTask : interpret)(thread, tailCalls, callee, args);
  running.stackLeft = stackLeft;
  return results;
}

/** Spreading a list is slow. */
export function applyCode<T>(code: CompiledFunction<T>, tailCalls: number, callee: LuaClosure, args: LuaValue[]): T {
  if (args.length === 0) return code(tailCalls, callee);
  if (args.length === 1) return code(tailCalls, callee, args[0]);
  return args.length === 2 ? code(tailCalls, callee, args[0], args[1]) : code(tailCalls, callee, ...args);
}

function callNative(callee: NativeFunction, args: LuaValue[]): Results {
  const thread = currentThread();
  const caller = thread.ci;
  const frame = caller.inner ?? caller.addInner();
  frame.compiled = undefined;
  frame.callstatus = 0;
  frame.tailCalls = 0;
  frame.top = thread.top;
  thread.ci = frame;
  const results = callee(args);
  chargeCall(args, results);
  thread.ci = caller;
  return results;
}

/** It is no native call to Lua, and so does not count toward the limit on those. */
function interpret(thread: LuaThread, tailCalls: number, callee: LuaClosure, args: LuaValue[]): Results {
  const { top, free: at } = thread;
  enterInterpreter(thread, tailCalls, callee, args);
  running.stackLeft -= INTERPRETER_BYTES;
  lvm.luaV_execute(thread);
  return takeReturned(thread, at, top);
}

/** Starts a call at the first free slot. */
export function enterInterpreter(thread: LuaThread, tailCalls: number, callee: LuaClosure, args: LuaValue[]): void {
  const at = thread.free;
  pushValues(thread, at + 1, args);
  thread.stack[at].value = callee;
  enterFunction(thread, callee, at, ALL);
  thread.ci.tailCalls = tailCalls;
}

/** The results of the call at the slot `at`. `top` is the thread's top from before that call. */
export function takeReturned(thread: LuaThread, at: number, top: number): Results {
  const results = thread.top === at + 1 ? thread.stack[at].value : valuesFrom(thread, at);
  thread.top = top;
  return results;
}

/** Leaves a call pending. A native function is called at once, as it leaves its caller's frame in place. */
export function deferCall(tailCalls: number, callee: LuaValue, args: LuaValue[]): Results {
  if (typeof callee === 'function') return callNative(callee, args);
  if (!(callee instanceof LuaClosure)) return deferCall(tailCalls, callHandler(callee), joinLists(list(callee), args));
  pending.tailCalls = tailCalls;
  pending.callee = callee;
  pending.args = args;
  return PENDING;
}

export function takePending<T>(start: (tailCalls: number, callee: LuaClosure, args: LuaValue[]) => T): T {
  const { tailCalls, callee, args } = pending;
  pending.callee = undefined;
  pending.args = PENDING;
  return start(tailCalls, callee as LuaClosure, args);
}

/** Makes the tail calls that are pending, if any. */
export function finalResults(first: Results): Results {
  let results = first;
  while (results === PENDING) results = takePending(callWithList);
  return results;
}

export function firstResult(results: Results): LuaValue {
  const final = finalResults(results);
  return Array.isArray(final) ? final[0] : (final as LuaValue);
}

export function allResults(results: Results): LuaValue[] {
  const final = finalResults(results);
  return Array.isArray(final) ? final : list(final as LuaValue);
}

/** A new list: `fixed`, and then the values of a call or of `...`. */
export function joinLists(fixed: LuaValue[], open: Results): LuaValue[] {
  const rest = Array.isArray(open) ? open : list(open as LuaValue);
  if (rest.length >= 8) reserve(rest.length * 8);
  const all = nils(fixed.length + rest.length);
  for (let i = 0; i < fixed.length; i++) all[i] = fixed[i];
  for (let i = 0; i < rest.length; i++) all[fixed.length + i] = rest[i];
  return all;
}
