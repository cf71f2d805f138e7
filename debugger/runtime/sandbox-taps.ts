import { type Lua, LuaTable, type LuaValue, type NativeFunction, type Results } from '../../engine/lua/runtime';

export interface Taps {
  /** `os.clock` is real time, which a replay must not read again. */
  clock(read: () => Results): Results;
  /** `redis.pcall` returns its error, so no hook sees it. */
  commandFailed(error: LuaTable): void;
}

const tapped = new WeakSet<Lua>();

/** Puts the debugger behind two functions of a Lua state. Scripts cannot tell. */
export function tapSandbox(lua: Lua, taps: Taps): void {
  if (tapped.has(lua)) return;
  tapped.add(lua);
  wrap(lua, 'os', 'clock', (clock, args) => taps.clock(() => clock(args)));
  wrap(lua, 'redis', 'pcall', (pcall, args) => {
    const result = pcall(args);
    if (result instanceof LuaTable && result.get('err') !== undefined) taps.commandFailed(result);
    return result;
  });
}

function wrap(
  lua: Lua,
  library: string,
  name: string,
  around: (inner: NativeFunction, args: LuaValue[]) => Results,
): void {
  const table = lua.globals.get(library) as LuaTable;
  const inner = table.get(name) as NativeFunction;
  table.set(name, (args: LuaValue[]): Results => around(inner, args));
}
