import { Abort } from '../../watchdog';
import type { StackLevel } from '../errors';
import { forgetHashes } from '../hashing';
import type { LuaValue } from '../values';
import { catchErrors, type LuaCallResult } from './protection';
import { running } from './running';
import type { State } from './state';
import { statementAt } from './statements';
import type { LuaThread } from './thread';
import { applyHooks, findUserFrame } from './tracing';

/** `place` is the innermost line of the chunk that was run, and `offset` the start of its statement. */
export type LuaRunResult =
  LuaCallResult | { kind: 'aborted'; abort: Abort; place: StackLevel | undefined; offset?: number };

/** A stack that has grown beyond this is given back after the run. */
const KEPT_SLOTS = 256;
const KEPT_FRAMES = 32;

/** Calls into Lua from outside, perhaps while a script is paused. Whatever is thrown, the state stays usable. */
export function enter(state: State, callee: LuaValue, args: LuaValue[], handler?: LuaValue): LuaRunResult {
  const outer = running.thread;
  const thread = outer?.state === state ? outer : state.main;
  const { ci: frame, top } = thread;
  const { nativeDepth, catchers } = state;
  const { stackLeft } = running;
  running.thread = thread;
  running.runs++;
  applyHooks(thread);
  try {
    return catchErrors(callee, args, 0, handler === undefined ? undefined : { value: handler });
  } catch (thrown) {
    const last = findUserFrame();
    abandonCoroutines(thread);
    thread.unwind(frame, top);
    state.nativeDepth = nativeDepth;
    state.catchers = catchers;
    // V8 has run out of stack, or of room in a string or a list.
    const abort =
      thrown instanceof RangeError ? new Abort(`ERR too much for the embedded engine: ${thrown.message}`) : thrown;
    if (!(abort instanceof Abort)) throw thrown;
    const place = last && { source: last.prototype.source, line: last.line };
    return { kind: 'aborted', abort, place, offset: last && statementAt(last.prototype, last.pc).start };
  } finally {
    running.thread = outer;
    running.stackLeft = stackLeft;
    if (frame.depth === 0) releaseStack(thread);
  }
}

/** Lets work that runs no Lua code reach the state's watchdog. */
export function underWatchdog<T>(state: State, work: () => T): T {
  const outer = running.thread;
  running.thread = state.main;
  try {
    return work();
  } finally {
    running.thread = outer;
  }
}

function abandonCoroutines(survivor: LuaThread): void {
  for (let thread = running.thread; thread && thread !== survivor; thread = thread.resumer) thread.status = 'dead';
  survivor.status = 'running';
}

/** Lets go of what the script left in its registers. */
function releaseStack({ stack, ci: frame }: LuaThread): void {
  if (stack.length > KEPT_SLOTS) {
    stack.length = 1;
    frame.inner = undefined;
  }
  for (let inner = frame.inner; inner; inner = inner.inner) {
    inner.readRegisters = undefined;
    inner.node = undefined;
    if (inner.depth === KEPT_FRAMES) inner.inner = undefined;
  }
  for (let at = 1; at < stack.length; at++) stack[at].value = undefined;
  forgetHashes();
}
