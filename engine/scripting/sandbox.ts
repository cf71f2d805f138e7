import type { Bytes } from '../../core/bytes';
import type { Engine } from '../engine';
import { ReplyError } from '../errors';
import { libraryTable } from '../lua/library/sandbox';
import { createBit } from '../lua/modules/bit';
import { createCjson } from '../lua/modules/cjson';
import { createCmsgpack } from '../lua/modules/cmsgpack';
import { defaultJsonSettings, type JsonSettings } from '../lua/modules/json-settings';
import { createStruct } from '../lua/modules/struct';
import { cString, Lua, type LuaClosure, LuaError, type LuaTable, protectGlobals } from '../lua/runtime';
import type { Watchdog } from '../watchdog';
import { createRedisApi, evalMembers } from './redis-api';
import { pcall, placeError } from './script-errors';

/** A Lua state with Redis's read-only globals. As in Redis, scripts share one, and Functions another. */
export interface Sandbox {
  lua: Lua;
  json: JsonSettings;
}

export function createSandbox(engine: Engine, kind: 'eval' | 'functions', watchdog: Watchdog): Sandbox {
  const lua = new Lua(watchdog, engine.chunks);
  const json = defaultJsonSettings();
  const { globals } = lua;
  if (engine.dialect.osLibrary) globals.set('os', libraryTable({ clock: (): number => engine.cpuTime() / 1000 }));
  globals.set('cjson', createCjson(json));
  globals.set('struct', createStruct());
  globals.set('cmsgpack', createCmsgpack());
  globals.set('bit', createBit());
  globals.set('pcall', pcall);
  globals.set('redis', createRedisApi(engine, kind === 'eval' ? evalMembers(engine) : {}));
  if (engine.dialect.serverAlias) globals.set('server', globals.get('redis'));
  if (kind === 'eval') globals.set('__redis__err__handler', placeError);
  protectGlobals(globals);
  return { lua, json };
}

/** Compiles a script or a library's code. `failure` starts the error reply for code that does not compile. */
export function compile(lua: Lua, code: Bytes, chunkName: Bytes, failure: Bytes, globals?: LuaTable): LuaClosure {
  try {
    return lua.compile(code, chunkName, globals);
  } catch (error) {
    if (error instanceof LuaError) throw new ReplyError(`${failure}: ${cString(String(error.value))}`);
    throw error;
  }
}
