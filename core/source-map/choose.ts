// Which occurrences are believed. A doubtful match is no match.

import { lastPassing } from '../binary-search';
import { cached } from '../cached';
import { isVariable, type Token } from '../script/tokens';
import type { Declarations, Occurrence, SentTokens } from './occurrences';
import { endsBlock, isBetweenStatements, type Pattern } from './pattern';

/** With fewer tokens, or only one statement, code is often the same by chance. */
const MIN_DISTINCTIVE_TOKENS = 10;

/** Occurrences of several patterns on the very same tokens: copies of one text. */
export type Copies = Occurrence[];

export interface Choice {
  parts: Copies[];
  /** Whether every token that was sent is in a part, or fills a hole of one. */
  isComplete: boolean;
}

/** How many ties in one script are settled by trying each side. Real scripts have none. */
const MAX_TRIALS = 200;
/** More rivals than this are a tie, as comparing them takes too long. */
const MAX_RIVALS = 250;

/** A string that is known in full says more than one with a value in it. */
function weightOf([{ pattern }]: Copies): number {
  return pattern.tokens.reduce((sum, { parts }) => sum + (parts ? 1 : 2), 0);
}

/** Chooses occurrences that fit together. */
export function chooseParts(occurrences: Occurrence[], sent: SentTokens): Choice {
  const byTokens = new Map<string, Copies>();
  for (const occurrence of occurrences) {
    cached(byTokens, `${weightOf([occurrence])} ${occurrence.positions}`, (): Copies => []).push(occurrence);
  }
  const weights = new Map([...byTokens.values()].map((copies) => [copies, weightOf(copies)]));
  let trials = 0;

  /** `candidates` has the largest first, and those win. */
  function choose(candidates: Copies[]): Copies[] {
    const parts: Copies[] = [];
    for (let open = candidates; open.length > 0; ) {
      let best = open.filter((copies) => weights.get(copies) === weights.get(open[0]));
      // Of equally large ones in conflict, the one that lets most other code match wins: first by a quick estimate.
      const isUndecided = (): boolean => best.length <= MAX_RIVALS && withoutRivals(best).length === 0;
      if (isUndecided()) best = highest(best, (copies) => reachOf([copies, ...fitting(open, [copies])]));
      if (isUndecided() && trials + best.length <= MAX_TRIALS) {
        trials += best.length;
        best = highest(best, (copies) => reachOf([copies, ...choose(fitting(open, [copies]))]));
      }
      const winners = withoutRivals(best);
      parts.push(...winners);
      // In a tie none wins, and nothing smaller may take their place.
      open = fitting(open, winners.length > 0 ? winners : best);
    }
    return parts;
  }

  const largestFirst = [...weights].sort(([, first], [, second]) => second - first).map(([copies]) => copies);
  return dropChanceMatches(choose(largestFirst), sent);
}

/** Two parts can follow one another, or one can stand in a gap of the other. They cannot share tokens, or cross. */
function conflict({ positions: first }: Occurrence, { positions: second }: Occurrence): boolean {
  if (first[first.length - 1] < second[0] || second[second.length - 1] < first[0]) return false;
  const reachesInto = (positions: number[], other: number[]): boolean => {
    const last = positions[lastPassing(positions, (at) => at <= other[other.length - 1])];
    return other[0] <= last && last <= other[other.length - 1];
  };
  return reachesInto(first, second) && reachesInto(second, first);
}

function fitting(candidates: Copies[], chosen: Copies[]): Copies[] {
  return candidates.filter(([candidate]) => chosen.every(([part]) => !conflict(part, candidate)));
}

function withoutRivals(all: Copies[]): Copies[] {
  return all.filter((copies) => all.every((other) => other === copies || !conflict(copies[0], other[0])));
}

function highest(all: Copies[], scoreOf: (copies: Copies) => number): Copies[] {
  const scores = all.map(scoreOf);
  const top = Math.max(...scores);
  return all.filter((_, at) => scores[at] === top);
}

/** How many tokens are in at least one of them. */
function reachOf(all: Copies[]): number {
  return new Set(all.flatMap(([{ positions }]) => positions)).size;
}

function isPassive(declared: Declarations | undefined): boolean {
  return declared !== undefined && !declared.runsCommands;
}

/** Whether a part can be believed although code next to it has no source. `declared` is set if that only declares. */
function isDistinctive({ tokens, script }: Pattern, declared: Declarations | undefined): boolean {
  const isStatementStart = (token: Token, at: number): boolean =>
    at > 0 && !endsBlock(token) && isBetweenStatements(tokens[at - 1], token);
  const isLong = tokens.length >= MIN_DISTINCTIVE_TOKENS && tokens.some(isStatementStart);
  const namesFunction = tokens.some(({ text }, at) => text === 'function' && tokens[at + 1]?.kind === 'name');
  // The scripts in a program's strings are often copied from one another, and then added to.
  if (namesFunction || (isLong && (isPassive(declared) || script.host?.isFragment !== false))) return true;
  // A part that uses a pasted helper cannot have run without it.
  const own = new Set(tokens.filter((_, at) => tokens[at - 1]?.text === 'local').map(({ text }) => text));
  return tokens.some(({ text }, at) => declared?.names.has(text) && !own.has(text) && isVariable(tokens, at));
}

/** A small part is believed only where all the code next to it and inside it has a source too. */
function dropChanceMatches(chosen: Copies[], sent: SentTokens): Choice {
  const size = sent.tokens.length;
  for (let parts = chosen; ; ) {
    const owned = new Uint8Array(size);
    for (const [{ positions }] of parts) for (const at of positions) owned[at] = 1;
    const explained = owned.slice();
    for (const [{ fillings }] of parts) for (const [start, end] of fillings) explained.fill(1, start, end);
    const declared = sent.declarationsIn(explained);
    const kept = parts.filter(([{ pattern, positions, fillings, insertions }]) => {
      // Steps with no source, where nothing asks for them, make it a sibling of this script or another version of it.
      if (!insertions.every((range) => isPassive(sent.declarationsIn(explained, range)))) return false;
      if (isDistinctive(pattern, declared)) return true;
      const unknown = fillings.flatMap(([start, end]) => [...owned.subarray(start, end)]).filter((isOwned) => !isOwned);
      const around = explained.subarray(Math.max(positions[0] - 1, 0), positions[positions.length - 1] + 2);
      return unknown.length * 2 < positions.length && !around.includes(0);
    });
    if (kept.length === parts.length) return { parts, isComplete: !explained.includes(0) };
    parts = kept;
  }
}
