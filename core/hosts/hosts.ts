// The scripts in the strings of other languages.
import { isRedisLua } from '../project/detect';
import { locateRange } from '../script/locations';
import type { HostString, Script } from '../script/script';
import type { ReadText, Source } from '../script/source';
import { UserError } from '../user-error';
import { findScriptsIn } from './find';
import { languageOf } from './languages/languages';
import { lua } from './languages/lua';
import { mayHoldScripts } from './mentions';
import { parseHostFile, releaseTrees } from './syntax/tree';

/** Whether the file is in a language other than Lua whose strings we read. */
export function isHostFile(file: string): boolean {
  return (languageOf(file) ?? lua) !== lua;
}

/** Gives each script the first of its names that picks no other. */
function markUniqueNames(hosts: HostString[]): void {
  const count = (names: (string | undefined)[]): Map<string | undefined, number> =>
    names.reduce((counts, name) => counts.set(name, (counts.get(name) ?? 0) + 1), new Map());
  const wholes = hosts.filter(({ isFragment }) => !isFragment);
  const first = count(wholes.map(({ name }) => name));
  const other = count(wholes.flatMap(({ otherNames }) => otherNames));
  for (const host of wholes) {
    const isUnique = host.name !== undefined && first.get(host.name) === 1;
    host.uniqueName = isUnique ? host.name : host.otherNames.find((name) => !first.has(name) && other.get(name) === 1);
  }
}

/** The Redis scripts in a host file's strings, in order. `read` serves the files that it imports constants from. */
export function findHostScripts(file: string, text: string, read?: ReadText): Script[] {
  const language = languageOf(file);
  const source = { path: file, text };
  if (!language || !mayHoldScripts(source)) return [];
  releaseTrees();
  const scripts = findScriptsIn(parseHostFile(source, language), read).map(({ script }) => script);
  markUniqueNames(scripts.map(({ host }) => host));
  return scripts;
}

/**
 * The scripts in a file's strings, or nothing where the file is Lua for Redis itself. A Lua file is a host, as in
 * OpenResty, if only its strings use Redis's API.
 */
export function stringsOf({ path, text, bytes }: Source, read?: ReadText): Script[] | undefined {
  if (isHostFile(path)) return findHostScripts(path, text, read);
  const scripts = mayHoldScripts({ path, text }) && !isRedisLua(bytes) ? findHostScripts(path, text, read) : [];
  return scripts.length > 0 ? scripts : undefined;
}

/** Whether all the bytes are known, so that the script can run and has a SHA1. */
export function isComplete(script: Script): boolean {
  return script.problems.length === 0 && script.segments.every(({ kind }) => kind !== 'hole');
}

/** Throws a `UserError` that says which bytes are not known, if any. */
export function completeScript(script: Script): Script {
  if (isComplete(script)) return script;
  const [problem] = script.problems;
  if (problem) throw new UserError(problem.message, locateRange(script, problem.range));
  const hole = script.segments.find(({ kind }) => kind === 'hole');
  const message = 'this part of the script is computed when the program runs, so it cannot be run from here';
  throw new UserError(message, hole && locateRange(script, hole.source));
}
