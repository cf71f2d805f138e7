// Calls and returns. Stack slots and frames are reused, where fengari makes new ones for each call.
import { runtimeError, UnhandledError } from '../errors';
import { allResults, applyCode, firstResult, PENDING } from '../jit/calls';
import { leaveInterpreter, type Task } from '../jit/tasks';
import { codeFor, existingCode } from '../jit/tier';
import { isFunction, LuaClosure, type LuaValue, type NativeFunction, nils, type Results } from '../values';
import { type CompiledFunction, Op } from './bytecode';
import { lvm } from './fengari';
import { metamethod } from './indexing';
import { currentInstruction, operandError } from './names';
import { chargeCall, currentThread, running, spend } from './running';
import type { State } from './state';
import { type Frame, LUA_FRAME, type LuaThread, MAX_FRAMES } from './thread';

/** As a number of results. */
export const ALL = -1;

/** How deep calls through native code may nest (`LUAI_MAXCCALLS`). It also keeps the JavaScript stack small. */
export const MAX_NATIVE_DEPTH = 200;
const MAX_NATIVE_DEPTH_IN_HANDLER = 225;

/** A longer list would take much of the JavaScript stack, uncounted. */
const MOST_DIRECT_ARGUMENTS = 16;

export const ERROR_IN_HANDLER = 'error in error handling';

/** Starts the call whose function is at `at` and whose arguments reach the top. True if it has also finished. */
export function startCall(thread: LuaThread, at: number, wanted: number): boolean {
  const callee = thread.stack[at].value;
  spend(1);
  if (typeof callee === 'function') {
    callNative(thread, callee, at, wanted);
    return true;
  }
  if (callee instanceof LuaClosure) {
    enterFunction(thread, callee, at, wanted);
    thread.ci.l_code = codeFor(thread, callee.p);
    return false;
  }
  insertCallMetamethod(thread, at);
  return startCall(thread, at, wanted);
}

function callNative(thread: LuaThread, callee: NativeFunction, at: number, wanted: number): void {
  const { stack, top } = thread;
  const args = nils(top - at - 1);
  for (let i = 0; i < args.length; i++) args[i] = stack[at + 1 + i].value;
  const frame = pushFrame(thread, at, wanted);
  frame.callstatus = 0;
  frame.top = top;
  const results = callee(args);
  chargeCall(args, results);
  if (results === PENDING) leaveInterpreter(thread, frame.previous as Frame, awaitResume(thread, frame));
  else returnValues(thread, frame, results);
}

/** The rest of a call of `coroutine.yield`. */
function* awaitResume(thread: LuaThread, frame: Frame): Task {
  returnValues(thread, frame, yield PENDING);
  return undefined;
}

export function enterFunction(thread: LuaThread, callee: LuaClosure, at: number, wanted: number): void {
  running.undoLog?.beforeCall(callee);
  const prototype = callee.p;
  const { stack, top } = thread;
  const base = prototype.isVararg ? top : at + 1;
  const end = base + prototype.maxstacksize;
  if (end > stack.length) thread.grow(end);
  const given = top - at - 1;
  // The VM finds the extra arguments just below the base, so the named ones move above them.
  if (prototype.isVararg) {
    for (let i = Math.min(given, prototype.numparams) - 1; i >= 0; i--) stack[base + i].value = stack[at + 1 + i].value;
  }
  for (let i = given; i < prototype.numparams; i++) stack[base + i].value = undefined;
  const frame = pushFrame(thread, at, wanted);
  frame.callstatus = LUA_FRAME;
  frame.l_base = base;
  frame.l_code = prototype.code;
  frame.l_savedpc = 0;
  frame.tracedPc = -1;
  frame.polls = 0;
  frame.top = end;
  thread.top = end;
}

function pushFrame(thread: LuaThread, at: number, wanted: number): Frame {
  const caller = thread.ci;
  if (caller.depth + 1 >= thread.frameLimit) overflow(thread);
  const frame = caller.inner ?? caller.addInner();
  frame.compiled = undefined;
  frame.func = thread.stack[at];
  frame.funcOff = at;
  frame.nresults = wanted;
  frame.tailCalls = 0;
  frame.callsBelow = caller.callsBelow + caller.tailCalls + 1;
  thread.ci = frame;
  return frame;
}

function overflow(thread: LuaThread): never {
  if (thread.frameLimit > MAX_FRAMES) throw new UnhandledError(ERROR_IN_HANDLER);
  thread.frameLimit *= 2;
  throw runtimeError('stack overflow');
}

/** What is called in place of a value that is no function. */
export function callHandler(callee: LuaValue): LuaValue {
  const handler = metamethod(callee, '__call');
  if (isFunction(handler)) return handler;
  const instruction = currentInstruction();
  const isCall = instruction?.opcode === Op.call || instruction?.opcode === Op.tailCall;
  const iterator = instruction?.opcode === Op.iterate ? instruction.A + 3 : undefined;
  throw operandError('call', callee, isCall ? instruction.A : iterator);
}

function insertCallMetamethod(thread: LuaThread, at: number): void {
  const stack = thread.stack;
  const handler = callHandler(stack[at].value);
  thread.grow(thread.top + 1);
  for (let i = thread.top++; i > at; i--) stack[i].value = stack[i - 1].value;
  stack[at].value = handler;
}

/** Ends a Lua function's call, whose results are on the stack. True if the caller wanted a fixed number. */
export function finishCall(thread: LuaThread, frame: Frame, first: number, count: number): boolean {
  if (thread.detour !== undefined) return false;
  const stack = thread.stack;
  const { funcOff: at, nresults: wanted } = frame;
  const kept = wanted === ALL ? count : wanted;
  for (let i = 0; i < kept; i++) stack[at + i].value = i < count ? stack[first + i].value : undefined;
  thread.ci = frame.previous as Frame;
  thread.top = at + kept;
  return wanted !== ALL;
}

/** Ends a native function's call. */
function returnValues(thread: LuaThread, frame: Frame, results: Results): void {
  const stack = thread.stack;
  const { funcOff: at, nresults: wanted } = frame;
  let kept = wanted;
  if (Array.isArray(results)) {
    if (wanted === ALL) {
      kept = results.length;
      thread.grow(at + kept);
      spend(kept >> 3);
    }
    for (let i = 0; i < kept; i++) stack[at + i].value = i < results.length ? results[i] : undefined;
  } else {
    if (wanted === ALL) kept = 1;
    stack[at].value = results as LuaValue;
    for (let i = 1; i < kept; i++) stack[at + i].value = undefined;
  }
  thread.ci = frame.previous as Frame;
  thread.top = at + kept;
}

/** Starts a call that is nested on the JavaScript stack. After an error, the catcher restores the depth. */
export function nest(state: State): void {
  if (++state.nativeDepth < MAX_NATIVE_DEPTH) return;
  if (state.nativeDepth === MAX_NATIVE_DEPTH) throw runtimeError('C stack overflow');
  if (state.nativeDepth >= MAX_NATIVE_DEPTH_IN_HANDLER) throw new UnhandledError(ERROR_IN_HANDLER);
}

/** Runs a whole call, with its function and arguments on the stack. */
export function runCall(thread: LuaThread, at: number, wanted: number): void {
  nest(thread.state);
  if (!startCall(thread, at, wanted)) lvm.luaV_execute(thread);
  thread.state.nativeDepth--;
}

/** Puts values on the stack from `at` up. */
export function pushValues(thread: LuaThread, at: number, values: readonly LuaValue[]): void {
  thread.grow(at + values.length);
  for (let i = 0; i < values.length; i++) thread.stack[at + i].value = values[i];
  thread.top = at + values.length;
}

/** The values from `at` to the top. */
export function valuesFrom(thread: LuaThread, at: number): LuaValue[] {
  const values = nils(thread.top - at);
  for (let i = 0; i < values.length; i++) values[i] = thread.stack[at + i].value;
  return values;
}

/** Calls any value from native code. Errors pass through. */
export function call(callee: LuaValue, args: readonly LuaValue[]): LuaValue[] {
  const thread = currentThread();
  const { top, free: at } = thread;
  let results: LuaValue[];
  const compiled = args.length <= MOST_DIRECT_ARGUMENTS ? takesDirectCall(thread, callee) : undefined;
  if (compiled !== undefined) {
    nest(thread.state);
    spend(1);
    thread.top = at;
    results = allResults(applyCode(compiled, 0, callee as LuaClosure, args as LuaValue[]));
    thread.state.nativeDepth--;
  } else {
    pushValues(thread, at + 1, args);
    thread.stack[at].value = callee;
    runCall(thread, at, ALL);
    results = valuesFrom(thread, at);
  }
  thread.top = top;
  return results;
}

/** The first result of a call with two arguments, as metamethods and comparisons are made. */
export function callWithTwo(callee: LuaValue, first: LuaValue, second: LuaValue): LuaValue {
  const thread = currentThread();
  const { stack, top, free: at } = thread;
  const compiled = takesDirectCall(thread, callee);
  let result: LuaValue;
  if (compiled !== undefined) {
    nest(thread.state);
    spend(1);
    thread.top = at;
    const results = compiled(0, callee as LuaClosure, first, second);
    result = Array.isArray(results) ? firstResult(results) : (results as LuaValue);
    thread.state.nativeDepth--;
  } else {
    if (at + 3 > stack.length) thread.grow(at + 3);
    stack[at].value = callee;
    stack[at + 1].value = first;
    stack[at + 2].value = second;
    thread.top = at + 3;
    runCall(thread, at, 1);
    result = stack[at].value;
  }
  thread.top = top;
  return result;
}

/** Compiled code needs no slots. It cannot yield across native code in any case, so it may run in a coroutine too. */
function takesDirectCall(thread: LuaThread, callee: LuaValue): CompiledFunction | undefined {
  return callee instanceof LuaClosure ? existingCode(thread, callee.p) : undefined;
}
