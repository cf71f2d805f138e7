import { type CompletionItem, CompletionItemKind } from 'vscode-languageserver';

/** A filter text that no typed word matches. The item still shows while nothing is typed. */
export const NO_MATCH = ' ';

/** A word, and the slips that VS Code also takes for it: two letters after the first in each other's place. */
function spellings(word: string): string[] {
  const swapped = (at: number): string => word.slice(0, at) + word[at + 1] + word[at] + word.slice(at + 2);
  return [word, ...Array.from({ length: Math.max(0, word.length - 2) }, (_, at) => swapped(at + 1))];
}

/** Where the first fuzzy match of a word in a label has its last letter. A match starts where a part of a name does. */
function endOfMatch(label: string, word: string): number {
  const lower = label.toLowerCase();
  const startsPart = (at: number): boolean =>
    at === 0 || /^(?:[^a-zA-Z].|[a-z][A-Z])/.test(label.slice(at - 1, at + 1));
  let at = lower.indexOf(word[0]);
  while (at >= 0 && !startsPart(at)) at = lower.indexOf(word[0], at + 1);
  for (let letter = 1; letter < word.length && at >= 0; letter++) at = lower.indexOf(word[letter], at + 1);
  return at < 0 ? label.length : at;
}

/**
 * While a list of suggestions is open, Enter accepts one. So the list must be empty once a word of it is typed in
 * full, or Enter would not start a new line. Asking the server again would be too late for a quick typist. Instead,
 * each item's filter text ends just before it could match such a word. The next letter opens a new list.
 */
export function closeAtWholeWords(items: CompletionItem[], typed: string): CompletionItem[] {
  const words = items
    .filter(
      ({ label, kind }) => kind !== CompletionItemKind.Snippet && label.toLowerCase().startsWith(typed.toLowerCase()),
    )
    .flatMap(({ label }) => spellings(label.toLowerCase()));
  return items.map((item) => {
    const { label } = item;
    const end = words.reduce((least, word) => Math.min(least, endOfMatch(label, word)), label.length);
    return end < label.length ? { ...item, filterText: label.slice(0, end) || NO_MATCH } : item;
  });
}
