import { realpathSync } from 'node:fs';
import path from 'node:path';
import { toBytes } from '../../core/bytes';
import { findHostScripts, isHostFile } from '../../core/hosts/hosts';
import { loadScript, scriptFromBytes } from '../../core/script/load';
import { locateRange } from '../../core/script/locations';
import type { Script } from '../../core/script/script';
import { isFile, type ReadText, readSource } from '../../core/script/source';

/** One name for a file, however a client spells it. An untitled buffer has a URI for its name. */
export function canonicalFile(file: string): string {
  if (isFile(file)) return realpathSync.native(file);
  return path.isAbsolute(file) ? path.resolve(file) : file;
}

/** A Lua file's script, or the strings of another language's file. */
export function scriptsIn(file: string, read?: ReadText): Script[] {
  if (isHostFile(file)) return findHostScripts(file, readSource(file, read).text);
  const untitled = path.isAbsolute(file) ? undefined : read?.(file);
  return [untitled === undefined ? loadScript(file, read) : scriptFromBytes(toBytes(untitled), file)];
}

/** The lines of its file that a script may claim: all of a Lua file, and only its own string in another. */
export function spanOf(script: Script): { first: number; last: number } {
  const { file, segments } = script;
  if (!isHostFile(file)) return { first: 1, last: Infinity };
  const lineAt = (offset = 0): number => locateRange(script, { file, start: offset, end: offset }).line;
  return { first: lineAt(segments[0]?.source.start), last: lineAt(segments.at(-1)?.source.end) };
}
