import type { Profiler } from '../../profile/profiler';
import type { Unit } from '../../profile/units';
import type { LuaValue, Results } from '../values';
import type { LuaThread } from './thread';
import type { UndoLog } from './undo-log';

/** A step is a call, a turn of a loop, or about as much work in a library function. */
export const STEPS_PER_POLL = 2000;

/** Smaller allocations are left to the polls. */
const LARGE_ALLOCATION = 16 * 1024;

/** About a third of V8's stack. Redis allows more frames than all of it would hold, so deeper calls are interpreted. */
const STACK_BUDGET = 350_000;

/** Lua runs synchronously, so library functions find their thread here, and need no handle on it. */
export const running = {
  thread: undefined as LuaThread | undefined,
  stepsLeft: STEPS_PER_POLL,
  /** How many more bytes of the JavaScript stack compiled functions may take. Whoever catches an error restores it. */
  stackLeft: STACK_BUDGET,
  /** Tells one call from outside Lua from the next. */
  runs: 0,
  /** Set while a run is profiled. */
  profiler: undefined as Profiler | undefined,
  /** Set while the debugger evaluates something that must leave no trace. */
  undoLog: undefined as UndoLog | undefined,
};

export function currentThread(): LuaThread {
  return running.thread as LuaThread;
}

/** Counts work toward the next poll of the watchdog. Any loop that may be long calls it. */
export function spend(steps: number): void {
  running.stepsLeft -= steps;
  if (running.stepsLeft < 0) poll();
}

export function poll(): void {
  running.stepsLeft = STEPS_PER_POLL;
  running.thread?.state.poll(STEPS_PER_POLL);
}

/** Asks the watchdog before an allocation, and counts the work of filling it. */
export function reserve(bytes: number): void {
  if (bytes >= LARGE_ALLOCATION) running.thread?.state.watchdog.reserve(bytes);
  spendOnBytes(bytes);
}

/** Tells a profile of work that Redis does here, beside Lua's instructions. */
export function charge(unit: Unit, amount = 1): void {
  running.profiler?.charge(unit, amount);
}

/** The same, for making a string. */
export function chargeString(length: number): void {
  if (running.profiler === undefined) return;
  charge('string');
  charge('stringByte', length);
}

/** The same, for the call of a native function. */
export function chargeCall(args: LuaValue[], results: Results): void {
  if (running.profiler === undefined) return;
  charge('nativeCall');
  charge('nativeValue', args.length + (Array.isArray(results) ? results.length : 1));
}

/** Counts one pass over a string. */
export function spendOnBytes(bytes: number): void {
  spend(bytes >>> 6);
}
