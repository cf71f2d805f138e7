import path from 'node:path';
import { locateRange } from '../script/locations';
import { findSharedNames, outlineOf } from '../script/outline';
import type { Script } from '../script/script';
import { UserError } from '../user-error';
import { type Chain, findChains, matchBrackets } from './chains';
import { hasUnknownStatements, withPlaceholders, withUnknownRest } from './holes';
import { csharp } from './languages/csharp';
import { go } from './languages/go';
import { java } from './languages/java';
import { javascript } from './languages/javascript';
import { php } from './languages/php';
import { python } from './languages/python';
import { ruby } from './languages/ruby';
import type { Piece } from './pieces';
import { recognizeScript } from './recognize';
import type { HostLanguage } from './scanner';
import { trimPieces } from './trimming';
import { type Usage, usageReader } from './usage';

const LANGUAGES = new Map<string, HostLanguage>([
  ...['.js', '.jsx', '.mjs', '.cjs', '.ts', '.tsx', '.mts', '.cts'].map((ending) => [ending, javascript] as const),
  ['.py', python],
  ['.go', go],
  ['.rb', ruby],
  ['.rake', ruby],
  ['.java', java],
  ['.cs', csharp],
  ['.php', php],
]);

/** With no word boundary in front, as `\n` may stand there. It spares nearly all files the tokenizer. */
const MENTION = /(?:KEYS|ARGV)\b|#!lua|(?:redis|server)\.(?:p?call|\w+_reply|sha1hex|log\b|set|register_f|acl_|REDIS_)/;

function languageOf(file: string): HostLanguage | undefined {
  return LANGUAGES.get(path.extname(file).toLowerCase());
}

/** Whether the file's language is one whose strings we read. */
export function isHostFile(file: string): boolean {
  return languageOf(file) !== undefined;
}

function piecesOf(text: string, { parts }: Chain, { steps, placeholders }: Usage): Piece[] {
  let pieces = parts.flatMap((part) => ('body' in part ? part.decode(part.body.pieces) : [part]));
  for (const step of steps) pieces = trimPieces(text, pieces, step);
  return placeholders ? withPlaceholders(text, pieces, placeholders) : pieces;
}

/** The Redis scripts in a host file's strings, in order. */
export function findHostScripts(file: string, text: string): Script[] {
  const language = languageOf(file);
  if (!language || !MENTION.test(text)) return [];
  const lists = language.tokenize(text).map(matchBrackets);
  const chains = lists
    .flatMap((code) => findChains(code, language))
    .filter(({ parts }) =>
      parts.some((part) => 'body' in part && MENTION.test(text.slice(part.body.start, part.body.end))),
    );
  if (chains.length === 0) return [];
  const source = { path: file, text };
  const usageOf = usageReader(text, lists, language.concat);
  const scripts = chains.flatMap((chain) => {
    const usage = usageOf(chain);
    usage.partial ||= chain.parts.some((part) => 'body' in part && !part.body.closed);
    const script = !usage.discarded && recognizeScript(source, piecesOf(text, chain, usage), usage);
    if (!script) return [];
    const [start, end] = [script.segments[0].source.start, script.segments[script.segments.length - 1].source.end];
    return { ...script, host: { name: usage.variable, isNameUnique: false, start, end, statementStart: start } };
  });
  const namesakes = new Map<string | undefined, number>();
  for (const { host } of scripts) namesakes.set(host.name, (namesakes.get(host.name) ?? 0) + 1);
  for (const { host } of scripts) host.isNameUnique = host.name !== undefined && namesakes.get(host.name) === 1;
  // Strings that use each other's locals are joined somewhere that we cannot see. Only a part can lend.
  const { users } = findSharedNames(scripts.some(hasUnknownStatements) ? scripts : [], ({ bytes }) => outlineOf(bytes));
  // A string within another script's interpolation is a part of that script.
  let reached = 0;
  return scripts
    .map((script) => (users.has(script) ? withUnknownRest(script) : script))
    .sort((a, b) => a.segments[0].source.start - b.segments[0].source.start)
    .filter(({ segments }) => {
      if (segments[0].source.start < reached) return false;
      reached = segments[segments.length - 1].source.end;
      return true;
    });
}

/** Whether a script's text is at an offset of its host file. */
export function holdsOffset({ segments }: Script, offset: number): boolean {
  return segments.some(({ source }) => source.start <= offset && offset <= source.end);
}

/** The script whose text is at an offset of the host file. */
export function hostScriptAt(file: string, text: string, offset: number): Script | undefined {
  return findHostScripts(file, text).find((script) => holdsOffset(script, offset));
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
