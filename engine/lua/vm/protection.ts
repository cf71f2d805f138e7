// Catching errors. A throw leaves the thread's frames in place, so the catcher can still show them to the error
// handler and to the debugger, before it unwinds.
import { LuaError, UnhandledError } from '../errors';
import { isFunction, type LuaValue } from '../values';
import { call, ERROR_IN_HANDLER } from './calls';
import { charge, currentThread, running } from './running';
import type { State } from './state';

export type LuaCallResult = { kind: 'returned'; values: LuaValue[] } | { kind: 'failed'; error: LuaValue };

/** An error handler, which may be any value. */
export interface Handler {
  value: LuaValue;
}

/** Catches a `LuaError`, and nothing else. `catchers` is 1 if Lua code gets the error, and 0 if the host does. */
export function catchErrors(callee: LuaValue, args: LuaValue[], catchers: 0 | 1, handler?: Handler): LuaCallResult {
  const thread = currentThread();
  const { state, ci: frame, top } = thread;
  const { nativeDepth, catchers: outerCatchers } = state;
  const { stackLeft } = running;
  state.catchers += catchers;
  charge('protectedCall', catchers);
  try {
    const values = call(callee, args);
    state.catchers = outerCatchers;
    return { kind: 'returned', values };
  } catch (thrown) {
    running.stackLeft = stackLeft;
    charge('error');
    const error = reportError(state, thrown);
    const value = handler ? handleError(error, handler.value) : error.value;
    thread.unwind(frame, top);
    state.nativeDepth = nativeDepth;
    state.catchers = outerCatchers;
    return { kind: 'failed', error: value };
  }
}

/** Shows a Lua error to the debugger, once. Throws anything else on. */
export function reportError(state: State, thrown: unknown): LuaError {
  if (!(thrown instanceof LuaError)) throw thrown;
  if (!thrown.reported) state.hooks.error?.(thrown.value, state.catchers > 0);
  thrown.reported = true;
  return thrown;
}

/** An error in the handler calls it again, one level deeper, until the limit of nesting ends that. */
function handleError(first: LuaError, handler: LuaValue): LuaValue {
  let error = first;
  while (!(error instanceof UnhandledError)) {
    if (!isFunction(handler)) return ERROR_IN_HANDLER;
    try {
      return call(handler, [error.value])[0];
    } catch (thrown) {
      if (!(thrown instanceof LuaError)) throw thrown;
      error = thrown;
    }
  }
  return error.value;
}
