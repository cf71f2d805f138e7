import type { Bytes } from '../../core/bytes';
import { ReplyError } from '../errors';
import { cString, type Lua, type LuaClosure, LuaError, type LuaTable } from '../lua/runtime';

/** Compiles a script or a library's code. `failure` starts the error reply for code that does not compile. */
export function compile(lua: Lua, code: Bytes, chunkName: Bytes, failure: Bytes, globals?: LuaTable): LuaClosure {
  try {
    return lua.compile(code, chunkName, globals);
  } catch (error) {
    if (error instanceof LuaError) throw new ReplyError(`${failure}: ${cString(String(error.value))}`);
    throw error;
  }
}
