import type { Watchdog } from '../../watchdog';
import { sampleRunningFunction } from '../jit/tier';
import { LuaTable } from '../table';
import type { LuaValue } from '../values';
import type { Statement } from './statements';
import { LuaThread } from './thread';

export interface Hooks {
  /** Before each statement. `previous` ran just before it in the same call, unless a loop has gone back since. */
  statement?(statement: Statement, previous: Statement | undefined): void;
  /** Where to count how often each instruction of the chunk runs: see `counterOf`. */
  counts?: Float64Array;
  /** When an error is raised, with its frames still in place. `caught`: whether Lua code will catch it. */
  error?(value: LuaValue, caught: boolean): void;
}

export const NO_HOOKS: Hooks = {};

/** What the threads of one Lua runtime share. */
export class State {
  readonly main: LuaThread = new LuaThread(this);
  /** The environment that `loadstring` gives to a chunk. */
  globals = new LuaTable();
  readonly stringMetatable = new LuaTable(0, 1);
  /** How many calls are nested on the JavaScript stack. */
  nativeDepth = 0;
  /** How many `pcall`, `xpcall` and `coroutine.resume` calls are under way. */
  catchers = 0;
  hooks: Hooks = NO_HOOKS;
  /** The chunk of the function that the host called. Hooks and stack traces leave other chunks out. */
  userSource = '';
  /** Replaces the watchdog's poll while the debugger evaluates an expression. */
  countSteps: ((steps: number) => void) | undefined = undefined;
  /** The 48 bits of `math.random`, in halves. Redis starts with the default seed of `drand48`. */
  random = { high: 0x1234ab, low: 0xcd330e };
  /** The settings of `collectgarbage`, which it only reports back. */
  readonly collector = { setpause: 200, setstepmul: 200 };
  /** Addresses are handed out in order of need, so that a replay sees the same ones. */
  readonly addresses = new WeakMap<object, number>();
  addressCount = 0;
  /** Where an `AddressMark` collects the objects that get one. */
  addressed: object[] | undefined = undefined;

  constructor(readonly watchdog: Watchdog) {}

  poll(steps: number): void {
    if (this.countSteps) this.countSteps(steps);
    else this.watchdog.poll();
    sampleRunningFunction();
  }
}
