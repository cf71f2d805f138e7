import { closeSync, openSync, readSync, statSync } from 'node:fs';
import path from 'node:path';
import { sha1 } from '../bytes';
import { findHostScripts, isComplete, isHostFile } from '../hosts/hosts';
import type { Script, SourceFile } from '../script/script';
import { fileError, isLuaFile, MAX_SOURCE_BYTES, type ReadText, readSource } from '../script/source';
import { isUserError } from '../user-error';
import { isRedisLua } from './detect';
import { withoutIgnored } from './ignored';
import { ProjectIndex } from './project-index';
import { listFiles } from './walk';

/** A file that may hold scripts, by its absolute path. */
export interface Candidate {
  file: string;
  /** The user named it, so it is a script whatever it holds, and a failure to read it is an error. */
  named: boolean;
  /** The folder that the user gave, or that holds the file that they gave. */
  origin: string;
}

/** The files that are named, and the Lua and host files in the folders that are. */
export function listCandidates(paths: string[]): Candidate[] {
  const candidates = new Map<string, Candidate>();
  for (const given of paths) {
    const full = path.resolve(given);
    let isFolder: boolean;
    try {
      isFolder = statSync(full).isDirectory();
    } catch (error) {
      throw fileError('read', given, error);
    }
    if (!isFolder) candidates.set(full, { file: full, named: true, origin: path.dirname(full) });
    const found = isFolder ? listFiles(full, (name) => isLuaFile(name) || isHostFile(name)) : [];
    for (const file of withoutIgnored(found, full)) {
      if (!candidates.has(file)) candidates.set(file, { file, named: false, origin: full });
    }
  }
  return [...candidates.values()];
}

/**
 * In a folder, a host file that is too large or cannot be read is most likely none of ours.
 * `afterwards` gets the file while its syntax tree is still kept.
 */
export function readHostScripts(
  { file, named }: Candidate,
  read?: ReadText,
  afterwards?: (source: SourceFile, scripts: Script[]) => void,
): Script[] {
  try {
    const { text } = readSource(file, read);
    const scripts = findHostScripts(file, text, read);
    afterwards?.({ path: file, text }, scripts);
    return scripts;
  } catch (error) {
    if (named || !isUserError(error)) throw error;
    return [];
  }
}

/** Whether a Lua file that we refuse, as too large or as UTF-16, could be a script. Other Lua is none of our concern. */
export function mayBeScript(file: string): boolean {
  const start = Buffer.alloc(MAX_SOURCE_BYTES);
  try {
    const descriptor = openSync(file, 'r');
    const length = readSync(descriptor, start);
    closeSync(descriptor);
    return isRedisLua(start.toString('latin1', 0, length).replaceAll('\0', ''));
  } catch {
    return true;
  }
}

/**
 * The whole scripts in files and folders, by absolute path: Lua files and strings that are not fragments. `stringsIn`
 * is for a caller that has already read the host files.
 */
export function findScripts(
  paths: string[],
  read?: ReadText,
  index: ProjectIndex = new ProjectIndex(read),
  stringsIn: (candidate: Candidate) => Script[] = (candidate) => readHostScripts(candidate, read),
): Script[] {
  const candidates = listCandidates(paths);
  for (const { file } of candidates) if (!isHostFile(file)) index.factsOf(file);
  const folders = new Set(
    candidates
      .filter(({ file }) => !isHostFile(file) && index.factsOf(file).usesRedis)
      .map(({ file }) => path.dirname(file)),
  );
  // A program may put helpers before a file that has no Redis code of its own.
  const usesHelpers = (file: string): boolean =>
    folders.has(path.dirname(file)) &&
    index.usesRedisThrough(file, [...new Set(index.sharedNamesIn(path.dirname(file)).declaredIn.values())]);
  return candidates.flatMap((candidate) => {
    const { file, named } = candidate;
    const strings = index.isHost(file) ? stringsIn(candidate) : [];
    if (strings.length > 0 || isHostFile(file)) return strings.filter(({ host }) => !host?.isFragment);
    return named || (index.usersOf(file).length === 0 && (index.isScript(file) || usesHelpers(file)))
      ? [index.load(file)]
      : [];
  });
}

/** The script under `root` whose bytes have this SHA1. */
export function findScriptBySha(root: string, sha: string, read?: ReadText): Script | undefined {
  return findScripts([root], read).find((script) => isComplete(script) && sha1(script.bytes) === sha.toLowerCase());
}
