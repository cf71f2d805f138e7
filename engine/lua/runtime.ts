// What the rest of the program sees of Lua 5.1. `inspect.ts` adds what the debugger needs.
import type { Bytes } from '../../core/bytes';
import type { Abort, Watchdog } from '../watchdog';
import type { StackLevel } from './errors';
import type { LuaTable } from './table';
import type { LuaClosure, LuaFunction, LuaValue, NativeFunction } from './values';
import { type Hooks, State } from './vm/state';

export * from './arguments';
export { cString, LuaError, libraryError, type StackLevel, stackLevel, where } from './errors';
export { asNumber, asString, castToLong, formatFloat, formatNumber, isNegative, parseNumber } from './numbers';
export { LuaTable } from './table';
export * from './values';
export { reserve, spend } from './vm/running';

export type CallOutcome = { kind: 'returned'; values: LuaValue[] } | { kind: 'failed'; error: LuaValue };

/** `place` is the innermost line of the chunk that was run. */
export type RunOutcome = CallOutcome | { kind: 'aborted'; abort: Abort; place: StackLevel | undefined };

/** One Lua state, with the standard libraries of Redis's sandbox. Redis has one for EVAL and one for Functions. */
export class Lua {
  readonly state: State;
  /** It is writable until `protectGlobals`. */
  readonly globals: LuaTable;

  constructor(watchdog: Watchdog) {
    this.state = new State(watchdog);
    this.globals = this.state.globals;
  }

  /** Throws a `LuaError` whose value is the message. `chunkName` is such as `@user_script`. */
  compile(_source: Bytes, _chunkName: Bytes, _environment: LuaTable = this.globals): LuaClosure {
    throw new Error('not implemented');
  }

  /**
   * Calls a function from outside Lua. As with `xpcall`, `handler` is called with an error before the stack
   * unwinds, and gives the error's final value; in it, `stackLevel(1)` is the function that raised the error.
   */
  run(_callee: LuaFunction, _args: LuaValue[], _handler?: LuaFunction): RunOutcome {
    throw new Error('not implemented');
  }

  /** Replaces the hooks. It takes effect at once, also in a script that is running. */
  setHooks(_hooks: Hooks): void {}

  /** `redisSrand48`. */
  seedRandom(_seed: number): void {}
}

/** Makes reading a missing global an error, and locks the table and all that it reaches. */
export function protectGlobals(_globals: LuaTable): void {}

/** Makes a table read-only, with its metatable and the tables in it. */
export function lockDeeply(_table: LuaTable): void {}

/** The `__index` that refuses to read a missing global. */
export const refuseMissingGlobal: NativeFunction = () => undefined;

/** Sets the functions as fields, in order, in a table sized as `luaL_register` does. */
export function libraryTable(_functions: Record<string, NativeFunction>): LuaTable {
  throw new Error('not implemented');
}

/** For native functions: calls any value. Errors pass through. */
export function call(_callee: LuaValue, _args: LuaValue[]): LuaValue[] {
  throw new Error('not implemented');
}

/** For native functions: `lua_pcall`. An `Abort` passes through. */
export function protectedCall(_callee: LuaValue, _args: LuaValue[], _handler?: LuaValue): CallOutcome {
  throw new Error('not implemented');
}

/** `object[key]`, with `__index`. */
export function index(_object: LuaValue, _key: LuaValue): LuaValue {
  throw new Error('not implemented');
}

/** `tostring(value)`, with `__tostring`, which may give any value. */
export function tostring(_value: LuaValue): LuaValue {
  throw new Error('not implemented');
}

/** The line that the running script's own chunk has reached, across coroutines and `pcall`; 0 outside one. */
export function currentLine(): number {
  return 0;
}
