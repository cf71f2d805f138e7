import type { Bytes } from '../../core/bytes';
import type { Command } from '../../core/catalog/catalog';
import type { Reply } from '../../core/reply';
import type { Connection } from '../../engine/connection';
import { Engine } from '../../engine/engine';
import { type Lua, LuaTable, type LuaValue, type NativeFunction, type Results } from '../../engine/lua/runtime';

/** What the engine asks of the script that is being debugged. */
export interface Replayable {
  /** Called once the script has ended. True if all is back as it was, and the script must run again. */
  restoreForReplay(): boolean;
  /** A value that a replay could not work out again. */
  recorded<T>(read: () => T): T;
}

/** A rollback restores neither statistics nor idle times. */
const UNREPEATABLE = new Set(['info', 'object|idletime']);
const LOADS = new Set(['script|load', 'function|load']);

/** An engine that can run a script several times for one command, also inside a transaction. */
export class DebugEngine extends Engine {
  script?: Replayable;
  /** Time that went by on the clock while a script was paused, and that expiries have yet to be moved by. */
  pausedMs = 0;
  /** Called for each script and library that a client loads. */
  onLoad?: (source: Bytes) => void;

  /** A lock that the application took is still there after a pause, and TIME still agrees with its own clock. */
  override tick(): void {
    if (this.pausedMs > 0) for (const db of this.keyspace.databases) db.postpone(Math.ceil(this.pausedMs));
    this.pausedMs = 0;
    super.tick();
  }

  override invokeWithinLimits(command: Command, argv: Bytes[], connection: Connection): Reply {
    for (;;) {
      const reply = super.invokeWithinLimits(command, argv, connection);
      if (!this.script?.restoreForReplay()) return reply;
    }
  }

  override invoke(command: Command, argv: Bytes[], connection: Connection): Reply {
    if (LOADS.has(command.name)) this.onLoad?.(argv[argv.length - 1]);
    if (!this.script || !UNREPEATABLE.has(command.name)) return super.invoke(command, argv, connection);
    return this.script.recorded(() => super.invoke(command, argv, connection));
  }
}

interface Wrappers {
  /** `os.clock` is real time, which a replay must not read again. */
  clock(read: () => Results): Results;
  /** `redis.pcall` returns its error, so no hook sees it. */
  commandFailed(error: LuaTable): void;
}

const wrapped = new WeakSet<Lua>();

/** Wraps two functions of a Lua state for the debugger. Scripts see no difference. */
export function wrapSandbox(lua: Lua, wrappers: Wrappers): void {
  if (wrapped.has(lua)) return;
  wrapped.add(lua);
  wrap(lua, 'os', 'clock', (clock, args) => wrappers.clock(() => clock(args)));
  wrap(lua, 'redis', 'pcall', (pcall, args) => {
    const result = pcall(args);
    if (result instanceof LuaTable && result.get('err') !== undefined) wrappers.commandFailed(result);
    return result;
  });
}

function wrap(
  lua: Lua,
  library: string,
  name: string,
  around: (inner: NativeFunction, args: LuaValue[]) => Results,
): void {
  const table = lua.globals.get(library);
  // Older servers have no `os`.
  if (!(table instanceof LuaTable)) return;
  const inner = table.get(name) as NativeFunction;
  table.set(name, (args: LuaValue[]): Results => around(inner, args));
}
