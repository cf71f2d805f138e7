import { type CompletionItem, CompletionItemKind } from 'vscode-languageserver';
import { cached } from '../../core/cached';

/** A filter text that matches no typed word. The item still shows while nothing is typed. */
export const NO_MATCH = ' ';

/** Each item is compared with each word. Past this number, only the shortest words count, as they match the most. */
const MAX_WORDS = 100;

/** A word, and the typos that VS Code also accepts for it: two letters swapped, after the first. */
function spellings(word: string): string[] {
  const swapped = (at: number): string => word.slice(0, at) + word[at + 1] + word[at] + word.slice(at + 2);
  return [word, ...Array.from({ length: Math.max(0, word.length - 2) }, (_, at) => swapped(at + 1))];
}

/** Where the parts of a name start. A fuzzy match must start at one. */
function partStarts(label: string): number[] {
  return [...label.matchAll(/^.|(?<=[^a-zA-Z]).|(?<=[a-z])[A-Z]/g)].map(({ index }) => index);
}

/** Where the first fuzzy match of a word from `start` has its last letter. Both are in lower case. */
function endOfMatch(label: string, start: number, word: string): number {
  let at = start;
  for (let letter = 1; letter < word.length && at >= 0; letter++) at = label.indexOf(word[letter], at + 1);
  return at < 0 ? label.length : at;
}

/**
 * While a list of suggestions is open, Enter accepts one. So the list must be empty once a word of it is typed in
 * full, or Enter would not start a new line. Asking the server again would be too late for a quick typist. Instead,
 * each item's filter text ends just before it could match such a word. The next letter opens a new list.
 */
export function closeAtWholeWords(items: CompletionItem[], typed: string): CompletionItem[] {
  const words = items
    .filter(({ kind }) => kind !== CompletionItemKind.Snippet)
    .map(({ label }) => label.toLowerCase())
    .filter((word) => word.startsWith(typed.toLowerCase()))
    .sort((a, b) => a.length - b.length)
    .slice(0, MAX_WORDS);
  const byInitial = new Map<string, string[]>();
  for (const word of words) cached(byInitial, word[0], () => []).push(...spellings(word));
  return items.map((item) => {
    const { label } = item;
    const lower = label.toLowerCase();
    let end = item.kind === CompletionItemKind.Snippet ? label.length : label.length - 1;
    for (const start of partStarts(label)) {
      for (const word of byInitial.get(lower[start]) ?? []) end = Math.min(end, endOfMatch(lower, start, word));
    }
    return end < label.length ? { ...item, filterText: label.slice(0, end) || NO_MATCH } : item;
  });
}
