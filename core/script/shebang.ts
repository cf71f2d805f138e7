import type { Bytes } from '../bytes';
import { splitWords } from '../quoting';

/** The flags of a script's shebang, and of a Function, in the order that FUNCTION LIST gives them. */
export const SCRIPT_FLAGS = ['no-writes', 'allow-oom', 'allow-stale', 'no-cluster', 'allow-cross-slot-keys'] as const;

export type ScriptFlag = (typeof SCRIPT_FLAGS)[number];

/** A first line that starts with `#!`. */
export interface Shebang {
  /** The length of the line, without its line feed. The Lua code starts here, so its lines keep their numbers. */
  length: number;
  /** A script's known flags. A library has none: each of its functions has its own. */
  flags: ScriptFlag[];
  /** A library's name. */
  name?: Bytes;
  /** Redis's error reply, without `ERR`, if it refuses the line. */
  problem?: Bytes;
}

/** Whether this is a Function library: it has a shebang with a `name=`. */
export function isLibrary(source: Bytes): boolean {
  return /^#![^\n]*[ \t]["']?name=/i.test(source);
}

/** The code that Lua compiles. Spaces stand for the shebang, so that offsets in it are those of the script. */
export function withBlankShebang(source: Bytes): Bytes {
  return source.replace(/^#![^\n]*/, (shebang) => ' '.repeat(shebang.length));
}

/** Reads the shebang, if there is one, as FUNCTION LOAD does for a library, and as EVAL does for a script. */
export function parseShebang(source: Bytes, kind?: 'script' | 'library'): Shebang | undefined {
  if (!source.startsWith('#!')) return undefined;
  const library = kind ? kind === 'library' : isLibrary(source);
  const end = source.indexOf('\n');
  const line = end < 0 ? source : source.slice(0, end);
  const shebang: Shebang = { length: line.length, flags: [] };
  // Redis searches for the line's end as in a C string.
  const ended = end >= 0 && !line.includes('\0');
  const words = splitWords(line);
  let problem: Bytes | undefined;
  if (library) problem = ended && words ? readLibraryWords(words, shebang) : 'Invalid library metadata';
  else if (!ended) problem = 'Invalid script shebang';
  else problem = words ? readScriptWords(words, shebang) : 'Invalid engine in script shebang';
  return problem === undefined ? shebang : { ...shebang, problem };
}

export function isScriptFlag(word: Bytes): word is ScriptFlag {
  return (SCRIPT_FLAGS as readonly string[]).includes(word);
}

/** Gives the first problem, but reads on: a hosted service may know a flag that Redis does not. */
function readScriptWords([engine, ...options]: Bytes[], shebang: Shebang): Bytes | undefined {
  let problem = engine === '#!lua' ? undefined : `Unexpected engine in script shebang: ${engine}`;
  for (const option of options) {
    if (!option.startsWith('flags=')) problem ??= `Unknown lua shebang option: ${option}`;
    else if (option !== 'flags=') {
      for (const flag of option.slice('flags='.length).split(',')) {
        if (isScriptFlag(flag)) shebang.flags.push(flag);
        else problem ??= `Unexpected flag in script shebang: ${flag}`;
      }
    }
  }
  return problem;
}

function readLibraryWords([first, ...options]: Bytes[], shebang: Shebang): Bytes | undefined {
  for (const option of options) {
    if (!/^name=/i.test(option)) return `Invalid metadata value given: ${option}`;
    if (shebang.name !== undefined) return 'Invalid metadata value, name argument was given multiple times';
    shebang.name = option.slice('name='.length);
  }
  if (shebang.name === undefined) return 'Library name was not given';
  if (!isFunctionName(shebang.name)) return BAD_NAME;
  const engine = first.slice('#!'.length);
  return engine.toLowerCase() === 'lua' ? undefined : `Engine '${engine}' not found`;
}

/** Redis says this of a function's name too. */
export const BAD_NAME =
  'Library names can only contain letters, numbers, or underscores(_) and must be at least one character long';

/** Whether a library or a function may have this name. */
export function isFunctionName(name: Bytes): boolean {
  return /^\w+$/.test(name);
}
