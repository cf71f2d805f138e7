import { argumentError, MAX_NATIVE_STACK } from '../arguments';
import { LuaError, libraryError, runtimeError, where } from '../errors';
import { allResults, deferCall, PENDING } from '../jit/calls';
import { runTasks } from '../jit/tasks';
import { asString } from '../numbers';
import { LuaClosure, type LuaValue, type NativeFunction, type Results, withStatus } from '../values';
import { MAX_NATIVE_DEPTH, pushValues } from '../vm/calls';
import { reportError } from '../vm/protection';
import { charge, currentThread, running } from '../vm/running';
import { LuaThread } from '../vm/thread';
import { applyHooks } from '../vm/tracing';
import { wrappedThreads } from './collector';

function create(args: LuaValue[]): LuaThread {
  if (!(args[0] instanceof LuaClosure)) throw argumentError(0, 'Lua function expected');
  const thread = new LuaThread(currentThread().state);
  charge('coroutine');
  running.undoLog?.made(thread);
  pushValues(thread, 1, [args[0]]);
  return thread;
}

/** Runs a coroutine's function, or goes on after its `yield`, until it returns or yields. */
function runUntilPause(thread: LuaThread, args: LuaValue[]): LuaValue[] {
  const first = thread.tasks ? args : deferCall(0, thread.stack[1].value, args);
  thread.tasks ??= [];
  const results = runTasks(thread, thread.tasks, first);
  const { yielded } = thread;
  thread.yielded = undefined;
  thread.status = yielded ? 'suspended' : 'dead';
  return yielded ?? allResults(results);
}

/** `catchers` is 1 if the resumer gets an error as a value, and 0 if it raises it again. */
function resumeThread(thread: LuaThread, args: LuaValue[], catchers: 0 | 1): LuaValue[] | LuaError {
  const resumer = currentThread();
  const state = resumer.state;
  const { nativeDepth, catchers: outerCatchers } = state;
  const { stackLeft } = running;
  if (thread.status !== 'suspended') return new LuaError(`cannot resume ${thread.status} coroutine`);
  if (args.length > MAX_NATIVE_STACK) throw libraryError('too many arguments to resume');
  if (nativeDepth >= MAX_NATIVE_DEPTH) return new LuaError('C stack overflow');
  running.undoLog?.beforeAdvance(thread);
  thread.resumer = resumer;
  thread.yieldDepth = ++state.nativeDepth;
  thread.taskDepth = thread.yieldDepth;
  state.catchers += catchers;
  resumer.status = 'normal';
  switchTo(thread);
  let outcome: LuaValue[] | LuaError;
  try {
    outcome = runUntilPause(thread, args);
  } catch (thrown) {
    running.stackLeft = stackLeft;
    outcome = reportError(state, thrown);
    thread.status = 'dead';
  }
  thread.resumer = undefined;
  state.nativeDepth = nativeDepth;
  state.catchers = outerCatchers;
  switchTo(resumer);
  if (Array.isArray(outcome) && outcome.length >= MAX_NATIVE_STACK) throw libraryError('too many results to resume');
  return outcome;
}

function switchTo(thread: LuaThread): void {
  thread.status = 'running';
  running.thread = thread;
  applyHooks(thread);
}

function checkThread(args: LuaValue[]): LuaThread {
  if (args[0] instanceof LuaThread) return args[0];
  throw argumentError(0, 'coroutine expected');
}

function resume(args: LuaValue[]): Results {
  const outcome = resumeThread(checkThread(args), args.slice(1), 1);
  return outcome instanceof LuaError ? [false, outcome.value] : withStatus(outcome);
}

function wrap(args: LuaValue[]): NativeFunction {
  const thread = create(args);
  const wrapper = (values: LuaValue[]): Results => {
    const outcome = resumeThread(thread, values, 0);
    if (!(outcome instanceof LuaError)) return outcome;
    const message = asString(outcome.value);
    const error = new LuaError(message === undefined ? outcome.value : where(1) + message);
    error.reported = outcome.reported;
    throw error;
  };
  wrappedThreads.set(wrapper, thread);
  return wrapper;
}

function yieldValues(args: LuaValue[]): Results {
  const thread = currentThread();
  if (thread.state.nativeDepth !== thread.yieldDepth) {
    throw runtimeError('attempt to yield across metamethod/C-call boundary');
  }
  thread.yielded = args;
  return PENDING;
}

export const COROUTINE_FUNCTIONS: Record<string, NativeFunction> = {
  create,
  resume,
  running: () => (currentThread().resumer ? currentThread() : undefined),
  status: (args) => checkThread(args).status,
  wrap,
  yield: yieldValues,
};
