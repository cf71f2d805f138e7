import type { Bytes } from '../../core/bytes';
import type { Engine } from '../engine';
import { ReplyError } from '../errors';
import { libraryTable } from '../lua/library/sandbox';
import { createBit } from '../lua/modules/bit';
import { createCjson } from '../lua/modules/cjson';
import { createCmsgpack } from '../lua/modules/cmsgpack';
import { defaultJsonSettings, type JsonSettings } from '../lua/modules/json-settings';
import { createStruct } from '../lua/modules/struct';
import { cString, Lua, type LuaClosure, LuaError, LuaTable, protectGlobals } from '../lua/runtime';
import type { Watchdog } from '../watchdog';
import { createRedisApi, evalMembers } from './redis-api';
import { pcall, placeError } from './script-errors';

const VALKEY_MEMBERS = { SERVER_NAME: 'valkey', VALKEY_VERSION: '9.1.0', VALKEY_VERSION_NUM: 0x090100 };

/** A Lua state with Redis's read-only globals. As in Redis, scripts share one, and Functions another. */
export interface Sandbox {
  lua: Lua;
  json: JsonSettings;
  flavor: Engine['flavor'];
}

export function createSandbox(engine: Engine, kind: 'eval' | 'functions', watchdog: Watchdog): Sandbox {
  const lua = new Lua(watchdog, engine.chunks);
  const json = defaultJsonSettings();
  const { globals } = lua;
  globals.set('os', libraryTable({ clock: (): number => engine.cpuTime() / 1000 }));
  globals.set('cjson', createCjson(json));
  globals.set('struct', createStruct());
  globals.set('cmsgpack', createCmsgpack());
  globals.set('bit', createBit());
  globals.set('pcall', pcall);
  globals.set('redis', createRedisApi(engine, kind === 'eval' ? evalMembers(engine) : {}));
  if (kind === 'eval') globals.set('__redis__err__handler', placeError);
  protectGlobals(globals);
  return { lua, json, flavor: 'redis' };
}

/** Adds what Valkey has beyond Redis to the globals, or takes it away. */
export function applyFlavor(globals: LuaTable, flavor: Engine['flavor']): void {
  const api = globals.get('redis');
  if (!(api instanceof LuaTable)) return;
  const isValkey = flavor === 'valkey';
  globals.set('server', isValkey ? api : undefined);
  for (const [name, value] of Object.entries(VALKEY_MEMBERS)) api.set(name, isValkey ? value : undefined);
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
