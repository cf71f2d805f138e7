import type { Bytes } from '../../core/bytes';
import { beforeZero } from '../c-string';
import type { LuaValue } from './values';
import { running, spendOnBytes } from './vm/running';
import type { Frame } from './vm/thread';

/** An error that Lua code can catch. Anything else that is thrown passes through `pcall`. */
export class LuaError {
  /** Whether the debugger's error hook has seen it. */
  reported = false;

  constructor(readonly value: LuaValue) {}
}

/** An error that Lua gives to no error handler. */
export class UnhandledError extends LuaError {}

/** What `debug.getinfo` says of a stack level. A native function is `=[C]`, on line -1. */
export interface StackLevel {
  source: Bytes;
  line: number;
}

/** Room for a chunk's name in a run-time message. */
const CHUNK_NAME_SIZE = 60;

/** Level 0 is the running function, 1 its caller, and so on. */
export function stackLevel(level: number): StackLevel | undefined {
  let left = level;
  for (let frame: Frame | undefined = running.thread?.ci; frame?.previous; frame = frame.previous) {
    if (left === 0) return frame.isLua ? { source: frame.prototype.source, line: frame.line } : NATIVE_LEVEL;
    left -= 1 + frame.tailCalls;
    if (left < 0) return { source: '=(tail call)', line: -1 };
  }
  return undefined;
}

const NATIVE_LEVEL: StackLevel = { source: '=[C]', line: -1 };

/** The prefix of a message, such as `user_script:3: `, or nothing if no Lua function is at that level. */
export function where(level: number): Bytes {
  const place = stackLevel(level);
  return place && place.line > 0 ? `${chunkLabel(place.source, CHUNK_NAME_SIZE)}:${place.line}: ` : '';
}

/** `luaL_error`: an error of a native function, placed at its caller. */
export function libraryError(message: Bytes): LuaError {
  return new LuaError(where(1) + message);
}

/** An error of the language itself, placed at the running function if that is a Lua one. */
export function runtimeError(message: Bytes): LuaError {
  return new LuaError(where(0) + message);
}

/** How messages show a chunk's name, in a buffer of `size` bytes. */
export function chunkLabel(source: Bytes, size: number): Bytes {
  const name = source.slice(1);
  if (source[0] === '=') return name.slice(0, size - 1);
  if (source[0] === '@') return name.length > size - 8 ? `...${name.slice(8 - size)}` : name;
  const shown = source.slice(0, size - 17).split(/[\r\n]/, 1)[0];
  return `[string "${shown}${shown.length < source.length ? '...' : ''}"]`;
}

/** The part of a string that C code sees. */
export function cString(text: Bytes): Bytes {
  spendOnBytes(text.length);
  return beforeZero(text);
}
