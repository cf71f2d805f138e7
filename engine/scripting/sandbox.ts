import type { Bytes } from '../../core/bytes';
import type { Dialect } from '../../core/dialect/dialect';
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
import { guardGlobals, oldGlobal, prefixError, refuseNestedBrackets } from './old-sandbox';
import { createRedisApi, evalMembers } from './redis-api';
import { pcall, placeError } from './script-errors';

/** A Lua state with Redis's read-only globals. As in Redis, scripts share one, and Functions another. */
export interface Sandbox {
  lua: Lua;
  json: JsonSettings;
  dialect: Dialect;
}

export function createSandbox(engine: Engine, kind: 'eval' | 'functions', watchdog: Watchdog): Sandbox {
  const { dialect } = engine;
  const lua = new Lua(watchdog, engine.chunks, dialect.stringHash);
  const json = defaultJsonSettings(dialect.jsonArrayMarks);
  const { globals } = lua;
  if (dialect.osLibrary) globals.set('os', libraryTable({ clock: (): number => engine.cpuTime() / 1000 }));
  globals.set('cjson', createCjson(json));
  globals.set('struct', createStruct());
  globals.set('cmsgpack', createCmsgpack());
  globals.set('bit', createBit());
  if (dialect.errorTables) globals.set('pcall', pcall);
  for (const name of dialect.oldGlobals) globals.set(name, oldGlobal(name, engine, globals));
  globals.set('redis', createRedisApi(engine, kind === 'eval' ? evalMembers(engine) : {}));
  if (dialect.serverAlias) globals.set('server', globals.get('redis'));
  if (kind === 'eval') globals.set('__redis__err__handler', dialect.errorTables ? placeError : prefixError);
  if (dialect.serverErrorHandler) globals.set('__server__err__handler', globals.get('__redis__err__handler'));
  if (dialect.readonlyGlobals) protectGlobals(globals);
  else guardGlobals(globals);

  lua.state.stringMetatable.readonly = dialect.patchedLua;
  return { lua, json, dialect };
}

/** Compiles a script or a library's code. `failure` starts the error reply for code that does not compile. */
export function compile(
  { lua, dialect }: Sandbox,
  code: Bytes,
  chunkName: Bytes,
  failure: Bytes,
  globals?: LuaTable,
): LuaClosure {
  try {
    const closure = lua.compile(code, chunkName, globals);
    if (!dialect.patchedLua) refuseNestedBrackets(code, chunkName, failure);
    return closure;
  } catch (error) {
    if (error instanceof LuaError) throw new ReplyError(`${failure}: ${cString(String(error.value))}`);
    throw error;
  }
}
