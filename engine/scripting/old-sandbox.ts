// What only older servers have: errors as strings, globals that scripts can change, and more of Lua's own globals.

import type { Bytes } from '../../core/bytes';
import type { Engine } from '../engine';
import { notImplemented, ReplyError } from '../errors';
import {
  asString,
  checkTable,
  currentLine,
  currentOffset,
  type LuaError,
  type LuaTable,
  type LuaValue,
  libraryError,
  libraryTable,
  type NativeFunction,
  type Results,
  type StackLevel,
  stackLevel,
  tostring,
  typeName,
} from '../lua/runtime';
import { Abort } from '../watchdog';
import { raisedAt } from './script-errors';

/** Redis guards the globals with Lua code, so that is where these errors count as raised. */
let lastGuardError: { value: LuaValue; place: StackLevel } | undefined;

function guardError(action: string, name: LuaValue, line: number): LuaError {
  const error = libraryError(`Script attempted to ${action} global variable '${asString(tostring(name))}'`);
  lastGuardError = { value: error.value, place: { source: '@enable_strict_lua', line } };
  return error;
}

/** Makes it an error for a script to read a missing global, or to add one. All else can be changed. */
export function guardGlobals(globals: LuaTable): void {
  globals.metatable = libraryTable({
    __newindex(args: LuaValue[]): Results {
      if (stackLevel(1)?.source === '@user_script') throw guardError('create', args[1], 8);
      checkTable(args, 0).set(args[1], args[2]);
      return [];
    },
    __index(args: LuaValue[]): Results {
      if (stackLevel(1)?.source !== '=[C]') throw guardError('access nonexistent', args[1], 15);
      return [undefined];
    },
  });
}

/** `__redis__err__handler` where errors are strings: puts the place in front. It fails on any other value. */
export function prefixError([error]: LuaValue[]): Bytes {
  const text = asString(error);
  if (text === undefined) {
    return `@err_handler_def:8: err_handler_def:8: attempt to concatenate local 'err' (a ${typeName(error)} value)`;
  }
  const place = lastGuardError?.value === error ? lastGuardError?.place : raisedAt();
  return place ? `${place.source}:${place.line}: ${text}` : text;
}

/** One of the dialect's `oldGlobals`. */
export function oldGlobal(name: string, engine: Engine, globals: LuaTable): NativeFunction {
  return (args: LuaValue[]): Results => {
    // With no `setfenv`, every function has the globals as its environment.
    if (name === 'getfenv') return globals;
    if (name === 'print') {
      engine.observer?.logged?.(
        'debug',
        args.map((arg) => asString(tostring(arg))).join('\t'),
        currentLine(),
        currentOffset(),
      );
      return [];
    }
    const { text } = notImplemented(`Lua's '${name}'`);
    engine.unsupported ??= text;
    throw new Abort(text);
  };
}

/** A long string or comment, with its level and contents; or a short comment or string. */
const QUOTED = /(?:--)?\[(=*)\[([\s\S]*?)\]\1\]|--.*|"(?:\\[\s\S]|[^"\\])*"|'(?:\\[\s\S]|[^'\\])*'/g;

/** Stock Lua 5.1 refuses `[[` between `[[` and `]]`. The code must compile otherwise. */
export function refuseNestedBrackets(code: Bytes, chunkName: Bytes, failure: Bytes): void {
  for (const { 0: token, 1: level, 2: contents, index } of code.matchAll(QUOTED)) {
    if (level !== '' || !contents.includes('[[')) continue;
    const at = index + token.indexOf('[[') + 2 + contents.indexOf('[[');
    const line = code.slice(0, at).split(/\r\n|\n\r|[\r\n]/).length;
    throw new ReplyError(`${failure}: ${chunkName.slice(1)}:${line}: nesting of [[...]] is deprecated near '['`);
  }
}
