// A bundle of its own, as only an attach searches folders.
import path from 'node:path';
import picomatch from 'picomatch';
import type { Bytes } from '../../core/bytes';
import { isComplete, isHostFile } from '../../core/hosts/hosts';
import { isLuaFile } from '../../core/project/project-index';
import { listFiles } from '../../core/project/walk';
import { LUA_LINE_END } from '../../core/script/lines';
import type { Script } from '../../core/script/script';
import { isFile } from '../../core/script/source';
import { isUserError } from '../../core/user-error';
import { scriptsIn } from './file-scripts';

/** A file's script that is the one that runs. Add `shift` to its lines to get those of the bytes that were sent. */
export interface Match {
  script: Script;
  shift: number;
}

/** The files that a script comes from: those with its very bytes, or else those that differ only in white space. */
export type ScriptMatcher = (source: Bytes) => Match[];

/** An application may send ever new scripts. Searching again for them takes no more than this share of the time. */
const SEARCH_SHARE = 0.1;
/** A search that is this quick is always made again. */
const QUICK_SEARCH_MS = 50;

/** Without surrounding white space, and with one kind of line end. `trim` would take bytes of UTF-8 characters for spaces. */
function essence(bytes: Bytes): Bytes {
  const isBlank = (character: string): boolean => ' \t\n\r'.includes(character);
  let [start, end] = [0, bytes.length];
  while (start < end && isBlank(bytes[start])) start++;
  while (end > start && isBlank(bytes[end - 1])) end--;
  return bytes.slice(start, end).replace(/\r\n?/g, '\n');
}

function leadingLines(bytes: Bytes): number {
  return /^[ \t\n\r]*/.exec(bytes)?.[0].match(LUA_LINE_END)?.length ?? 0;
}

/** A search starts at the folder that a glob names, so it also finds what git ignores there. */
function findFiles(folder: string, globs: string[]): string[] {
  const patterns = globs.map((glob) => picomatch.scan(path.sep === '\\' ? glob.replaceAll('\\', '/') : glob));
  const found = (negated: boolean): string[] =>
    patterns.flatMap(({ base, glob, negated: own }) => {
      const start = path.resolve(folder, base);
      if (own !== negated) return [];
      if (isFile(start)) return [start];
      const matches = picomatch(glob || '**', { dot: true });
      const files = listFiles(start, (name) => isLuaFile(name) || isHostFile(name));
      return files.filter((file) => matches(path.relative(start, file).split(path.sep).join('/')));
    });
  const excluded = new Set(found(true));
  return [...new Set(found(false))].filter((file) => !excluded.has(file));
}

function index(folder: string, globs: string[]): Map<Bytes, Script[]> {
  const scripts = new Map<Bytes, Script[]>();
  for (const script of findFiles(folder, globs).flatMap(readableScripts).filter(isComplete)) {
    const key = essence(script.bytes);
    scripts.set(key, [...(scripts.get(key) ?? []), script]);
  }
  return scripts;
}

function readableScripts(file: string): Script[] {
  try {
    return scriptsIn(file);
  } catch (error) {
    if (isUserError(error)) return [];
    throw error;
  }
}

/** The files are read again for a script that none matches. */
export function createMatcher(folder: string, globs: string[]): ScriptMatcher {
  let scripts = new Map<Bytes, Script[]>();
  let nextSearch = 0;
  return (source) => {
    const key = essence(source);
    const start = performance.now();
    if (!scripts.has(key) && start >= nextSearch) {
      scripts = index(folder, globs);
      const took = performance.now() - start;
      nextSearch = took < QUICK_SEARCH_MS ? 0 : start + took / SEARCH_SHARE;
    }
    const alike = scripts.get(key) ?? [];
    const exact = alike.filter(({ bytes }) => bytes === source);
    const shiftOf = (script: Script): number => leadingLines(source) - leadingLines(script.bytes);
    return (exact.length > 0 ? exact : alike).map((script) => ({ script, shift: shiftOf(script) }));
  };
}
