// The scripts in the strings of other languages.
import { sha1 } from '../bytes';
import { isRedisLua } from '../project/detect';
import { addressOf, writeValues } from '../script/address';
import { locateRange, segmentAt, toFileRange } from '../script/locations';
import type { HostString, Script } from '../script/script';
import type { ReadText, Source } from '../script/source';
import { codeTokens } from '../script/tokens';
import { UserError } from '../user-error';
import { findScriptsIn } from './find';
import { canBeCompleted, filledValues, holeNames } from './holes';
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
  const scripts = !isRedisLua(bytes) && mayHoldScripts({ path, text }) ? findHostScripts(path, text, read) : [];
  return scripts.length > 0 ? scripts : undefined;
}

/** Where a string holds U+FFFD for bytes of its file that are not UTF-8. What the program sends there is not known. */
function undecodedOffsets(script: Script): number[] {
  if (!script.host) return [];
  const offsets = [...script.bytes.matchAll(/\xef\xbf\xbd/g)].map(({ index }) => index);
  return offsets.filter((offset) => segmentAt(script, offset)?.kind === 'copy');
}

/** In a comment, such bytes change only the SHA1. */
function refuseUndecodedCode(script: Script): void {
  const offsets = new Set(undecodedOffsets(script));
  if (offsets.size === 0) return;
  for (const { start, end } of codeTokens(script.bytes)) {
    for (let at = start; at < end; at++) {
      if (!offsets.has(at)) continue;
      const place = locateRange(script, toFileRange(script, at));
      throw new UserError(
        'this string holds bytes that are not UTF-8, or their stand-in U+FFFD: save the file as UTF-8',
        place,
      );
    }
  }
}

/** Whether all the bytes are known, so that the script has a SHA1. */
export function isComplete(script: Script): boolean {
  return hasAllText(script) && undecodedOffsets(script).length === 0;
}

/** The SHA1 by which Redis will know the script, where we can be sure of it. */
export function certainSha(script: Script): string | undefined {
  return isComplete(script) && !script.host?.isRewritten ? sha1(script.bytes) : undefined;
}

function hasAllText(script: Script): boolean {
  return script.problems.length === 0 && script.segments.every(({ kind }) => kind !== 'hole');
}

/** Throws a `UserError` that says which bytes are not known, if any. `address` is the script's, for advice. */
export function completeScript(script: Script, address: string = addressOf(script)): Script {
  refuseUndecodedCode(script);
  if (hasAllText(script)) return script;
  const [problem] = script.problems;
  if (problem) throw new UserError(problem.message, locateRange(script, problem.range));
  const holes = script.segments.filter(({ kind }) => kind === 'hole');
  const place = locateRange(script, (holes.find(({ name }) => name === undefined) ?? holes[0]).source);
  if (script.host?.isFragment)
    throw new UserError('this string is only a part of a script, so it cannot be run', place);
  if (!canBeCompleted(script)) {
    throw new UserError(
      'the program changes this script in a way that cannot be followed, so it cannot be run from here',
      place,
    );
  }
  const names = holeNames(script);
  const query = writeValues(new Map([...filledValues(script), ...names.map((name) => [name, 'VALUE'] as const)]));
  const example = address.replace(/\?[^?=]+=.*$/s, '') + query;
  throw new UserError(
    `the program fills in ${names.join(', ')} when it runs. Give the text for each in the address: '${example}'`,
    place,
  );
}
