// The map from the bytes that an application sent to the files and strings that they came from.
import path from 'node:path';
import type { Bytes } from '../bytes';
import { cached } from '../cached';
import { isHostFile } from '../hosts/hosts';
import { plainScript } from '../script/assemble';
import { loadScripts, sentScript } from '../script/load';
import { segmentAt, sourceOf, toFileRange } from '../script/locations';
import type { Script, Segment, SourceFile } from '../script/script';
import { type ReadText, readSource } from '../script/source';
import type { Token } from '../script/tokens';
import { unlessUserError } from '../user-error';
import { type Copies, chooseParts } from './choose';
import { type Occurrence, SentTokens } from './occurrences';
import { isBetweenStatements, patternsOf } from './pattern';
import { candidatesFor, indexPatterns, type PatternIndex } from './pattern-index';

export class SourceMatcher {
  private readonly index: PatternIndex;

  /** `scripts` are the files and strings of a project: see `projectSources`. */
  constructor(scripts: Script[]) {
    this.index = indexPatterns(scripts.flatMap(patternsOf));
  }

  /**
   * Gives scripts with exactly these bytes, whose segments lead to the files. There are several where the project has
   * several copies, and the likeliest is first. Code with no source leads to the script's `sentSource`.
   */
  match(bytes: Bytes): Script[] {
    const sent = new SentTokens(bytes);
    const size = sent.tokens.length;
    const occurrences = candidatesFor(this.index, sent.tokens).flatMap((pattern) => sent.find(pattern));
    const { parts } = chooseParts(occurrences, sent);
    const readings = readingsOf(parts, bytes);
    // A build may have left the whole script in a file or a string. Its parts are where people edit it.
    if (parts.length === 1 && parts[0][0].positions.length === size && !hasIncludes(readings)) {
      const smaller = occurrences.filter(({ pattern, positions }) => !pattern.script.host && positions.length < size);
      const pieces = chooseParts(smaller, sent);
      if (pieces.isComplete && pieces.parts.length > 1) readings.unshift(...readingsOf(pieces.parts, bytes));
    }
    if (readings.length === 0) return [sentScript(bytes)];
    return readings.map((reading) => toScript(reading, sent.tokens, bytes));
  }
}

function hasIncludes(readings: Occurrence[][]): boolean {
  return readings.some(([{ pattern }]) => !pattern.script.host && pattern.script.sources.length > 1);
}

/** Without those that are the same text in the same file, or that differ from what was sent while another does not. */
function distinctCopies(copies: Copies, bytes: Bytes): Copies {
  const byPlace = new Map<string, Occurrence>();
  for (const copy of copies) {
    const { script, tokens } = copy.pattern;
    const ends = [tokens[0], tokens[tokens.length - 1]].map(({ start }) => toFileRange(script, start));
    cached(byPlace, JSON.stringify(ends), () => copy);
  }
  const ofKind = (inHost: boolean): Copies => {
    const all = [...byPlace.values()].filter(({ pattern }) => Boolean(pattern.script.host) === inHost);
    const exact = all.filter(({ pattern }) => pattern.script.bytes === bytes);
    return exact.length > 0 ? exact : all;
  };
  return [...ofKind(false), ...ofKind(true)];
}

/** A reading has one copy of each part, and starts with the script's main part, which is the one that ends last. */
function readingsOf(parts: Copies[], bytes: Bytes): Occurrence[][] {
  const endOf = ([{ positions }]: Copies): number => positions[positions.length - 1];
  const [main = [], ...others] = parts
    .map((copies) => distinctCopies(copies, bytes))
    .sort((a, b) => endOf(b) - endOf(a));
  return main.map((first) => [first, ...others.flatMap((copies) => likeliestCopy(copies, first.pattern.script))]);
}

/** The copy that the main part names, or else the one in the nearest folder. None where that does not decide. */
function likeliestCopy(copies: Copies, main: Script): Copies {
  if (copies.length === 1) return copies;
  const scores = copies.map(({ pattern: { script } }) => {
    const name = path.parse(script.file).name.replace(/^_/, '');
    const isNamed = main.bytes.split(/[^\w-]+/).includes(name);
    const steps = path.relative(main.file, script.file).split(path.sep);
    return (isNamed ? 1000 : 0) - steps.filter((step) => step === '..').length;
  });
  const best = Math.max(...scores);
  return scores.indexOf(best) === scores.lastIndexOf(best) ? [copies[scores.indexOf(best)]] : [];
}

interface Origin {
  script: Script;
  token: { start: number; end: number };
}

/** A value that is filled in within a statement is at its mark, as a condition may start with it. */
function placeValues({ pattern: { script, tokens }, positions }: Occurrence, sent: Token[], origins: Origin[]): void {
  for (let index = 1; index < positions.length; index++) {
    const [first, end] = [positions[index - 1] + 1, positions[index]];
    if (first === end) continue;
    if (sent.slice(first, end).some((token, at) => isBetweenStatements(sent[first + at - 1], token))) continue;
    const between = script.bytes.slice(tokens[index - 1].end, tokens[index].start);
    const start = tokens[index].start - between.trimStart().length;
    const token = { start, end: start + between.trim().length };
    if (segmentAt(script, start)?.kind !== 'hole') origins.fill({ script, token }, first, end);
  }
}

/** Each token becomes a segment, with the white space and comments after it. */
function toScript(reading: Occurrence[], tokens: Token[], bytes: Bytes): Script {
  const main = reading[0].pattern.script;
  if (main.bytes === bytes && reading.length === 1) return main;
  const origins: Origin[] = new Array(tokens.length);
  for (const occurrence of reading) placeValues(occurrence, tokens, origins);
  for (const { pattern, positions } of reading) {
    for (const [index, at] of positions.entries())
      origins[at] = { script: pattern.script, token: pattern.tokens[index] };
  }
  let unknown: Script | undefined;
  const sources = new Map<string, SourceFile>();
  const segments = tokens.map((sent, at): Segment => {
    if (!origins[at]) unknown ??= sentScript(bytes);
    const { script, token } = origins[at] ?? { script: unknown, token: sent };
    const source = toFileRange(script, token.start, token.end);
    cached(sources, source.file, () => sourceOf(script, source.file) as SourceFile);
    return { start: at === 0 ? 0 : sent.start, end: tokens[at + 1]?.start ?? bytes.length, source, kind: 'escape' };
  });
  return { ...main, bytes, segments, sources: [...sources.values()], problems: [], sentSource: unknown?.file };
}

/**
 * All that an application could send from these files, for a `SourceMatcher`: each string, and each Lua file both with
 * its includes and alone. A file that cannot be read is passed over.
 */
export function projectSources(files: string[], read?: ReadText): Script[] {
  const sourcesIn = (file: string): Script[] => {
    const scripts = loadScripts(file, read);
    if (isHostFile(file) || scripts[0].host) return scripts;
    const alone = plainScript(readSource(file, read));
    return scripts.some(({ bytes }) => bytes === alone.bytes) ? scripts : [...scripts, alone];
  };
  return files.flatMap((file) => unlessUserError(() => sourcesIn(file)) ?? []);
}
