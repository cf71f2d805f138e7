// What the rest of the program sees of Lua 5.1. `inspect.ts` adds what the debugger needs.
import { type StringHash, useStringHash } from './hashing';
import './vm/overrides';
import type { Bytes } from '../../core/bytes';
import type { Watchdog } from '../watchdog';
import { ChunkCache } from './compiler/chunk-cache';
import { compile } from './compiler/compile';
import { openLibraries } from './library/sandbox';
import type { LuaTable } from './table';
import { LuaClosure, type LuaFunction, type LuaValue } from './values';
import { enter, type LuaRunResult, underWatchdog } from './vm/entry';
import { catchErrors, type LuaCallResult } from './vm/protection';
import { type Hooks, State } from './vm/state';
import { statementAt } from './vm/statements';
import { findUserFrame, setHooks } from './vm/tracing';

export * from './arguments';
export { cString, LuaError, libraryError, type StackLevel, stackLevel, where } from './errors';
export { tostring } from './library/base';
export { libraryTable, protectGlobals } from './library/sandbox';
export {
  asNumber,
  asString,
  castToLong,
  castToUnsigned,
  formatFloat,
  formatNumber,
  isNegative,
  parseNumber,
} from './numbers';
export { reserveString, substring } from './strings';
export { LuaTable } from './table';
export * from './values';
export { call } from './vm/calls';
export { index } from './vm/indexing';
export { charge, chargeString, reserve, running, spend } from './vm/running';
export type { Hooks, LuaCallResult, LuaRunResult };
export { ChunkCache };

/** One Lua state, with the standard libraries of Redis's sandbox. Redis has one for EVAL and one for Functions. */
export class Lua {
  readonly state: State;
  /** It is writable until `protectGlobals`. */
  readonly globals: LuaTable;

  constructor(
    watchdog: Watchdog,
    private readonly compiler: Pick<ChunkCache, 'compile'> = { compile },
    private readonly stringHash: StringHash = 'whole',
  ) {
    this.activate();
    this.state = new State(watchdog);
    this.globals = this.state.globals;
    openLibraries(this.state);
  }

  /** Call it before touching this state's tables, where another state may have run since. */
  activate(): void {
    useStringHash(this.stringHash);
  }

  /** Throws a `LuaError` whose value is the message, or an `Abort`. `chunkName` is such as `@user_script`. */
  compile(source: Bytes, chunkName: Bytes, environment: LuaTable = this.globals): LuaClosure {
    this.activate();
    return underWatchdog(this.state, () => this.compiler.compile(source, chunkName, environment));
  }

  /**
   * Calls a function from outside Lua. As with `xpcall`, `handler` is called with an error before the stack
   * unwinds, and gives the error's final value; in it, `stackLevel(1)` is the function that raised the error.
   */
  run(callee: LuaFunction, args: LuaValue[], handler?: LuaFunction): LuaRunResult {
    if (callee instanceof LuaClosure) {
      this.state.userSource = callee.p.source;
      this.state.globals = callee.upvals[0].value as LuaTable;
    }
    return enter(this.state, callee, args, handler);
  }

  /** Replaces the hooks. It takes effect at once, but not in compiled code that is already running. */
  setHooks(hooks: Hooks): void {
    setHooks(this.state, hooks);
  }
}

/** For native functions: `lua_pcall`. An `Abort` passes through. */
export function protectedCall(callee: LuaValue, args: LuaValue[], handler?: LuaValue): LuaCallResult {
  return catchErrors(callee, args, 1, handler === undefined ? undefined : { value: handler });
}

/** The line that the running script's own chunk has reached, across coroutines and `pcall`; 0 outside one. */
export function currentLine(): number {
  return findUserFrame()?.line ?? 0;
}

/** Where the statement starts that the running script's own chunk has reached. */
export function currentOffset(): number | undefined {
  const frame = findUserFrame();
  return frame && statementAt(frame.prototype, frame.pc).start;
}
