// Narrows a project's patterns down to the few that a sent script may hold, however many there are.
import { cached } from '../cached';
import type { Pattern, PatternToken } from './pattern';

interface Keyed {
  pattern: Pattern;
  keys: number[];
}

/** A script can hold the patterns under a child only if it has that child's key. */
export interface PatternIndex {
  patterns: Pattern[];
  children: Map<number, PatternIndex>;
}

/** Adds a hash of each token, and of each three in a row. */
function keysOf(tokens: PatternToken[], keys: Set<number>): Set<number> {
  let [older, old] = [0, 0];
  for (const { text, parts } of tokens) {
    let hash = 0;
    for (let at = 0; !parts && at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 16777619);
    // V8 keeps integers of 30 bits without allocating.
    if (hash) keys.add(hash >> 2);
    if (hash && old && older) keys.add((hash + Math.imul(old, 31) + Math.imul(older, 961)) >> 2);
    [older, old] = [old, hash];
  }
  return keys;
}

export function indexPatterns(patterns: Pattern[]): PatternIndex {
  return split(
    patterns.map((pattern) => {
      const keys = new Set<number>();
      for (const { tokens } of pattern.runs) keysOf(tokens, keys);
      return { pattern, keys: [...keys] };
    }),
  );
}

/** Each pattern goes under the key that fewest of the others have. It stays here if all have all its keys. */
function split(all: Keyed[]): PatternIndex {
  if (all.length === 1) return { patterns: [all[0].pattern], children: new Map() };
  const uses = new Map<number, number>();
  for (const { keys } of all) for (const key of keys) uses.set(key, (uses.get(key) ?? 0) + 1);
  const patterns: Pattern[] = [];
  const groups = new Map<number, Keyed[]>();
  for (const keyed of all) {
    let [rarest, fewest] = [0, all.length];
    for (const key of keyed.keys) {
      const count = uses.get(key) as number;
      if (count < fewest) [rarest, fewest] = [key, count];
    }
    if (fewest === all.length) patterns.push(keyed.pattern);
    else cached(groups, rarest, (): Keyed[] => []).push(keyed);
  }
  return { patterns, children: new Map([...groups].map(([key, group]) => [key, split(group)])) };
}

export function candidatesFor(index: PatternIndex, sent: PatternToken[]): Pattern[] {
  const keys = keysOf(sent, new Set());
  const reached = [index];
  for (const { children } of reached) {
    for (const key of children.size < keys.size ? children.keys() : keys) {
      const child = keys.has(key) && children.get(key);
      if (child) reached.push(child);
    }
  }
  return reached.flatMap(({ patterns }) => patterns);
}
