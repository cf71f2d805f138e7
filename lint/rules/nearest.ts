import { distance } from 'fastest-levenshtein';

/** No name that we suggest is longer, and comparing costs the product of the lengths. */
const MAX_NAME_LENGTH = 40;

const sorted = (text: string): string => [...text].sort().join('');

/** The candidate that `name` is most likely a misspelling of. */
export function nearest(name: string, candidates: Iterable<string>): string | undefined {
  if (name.length > MAX_NAME_LENGTH) return undefined;
  const wanted = name.toLowerCase();
  let best: string | undefined;
  let least = Math.max(1, Math.floor(name.length / 3)) + 0.5;
  for (const candidate of candidates) {
    const other = candidate.toLowerCase();
    const edits = distance(wanted, other);
    // Swapping two letters is the commonest slip, and counts as two edits.
    const cost = edits === 2 && sorted(wanted) === sorted(other) ? 0.9 : edits;
    if (cost < least) [best, least] = [candidate, cost];
  }
  return best;
}
