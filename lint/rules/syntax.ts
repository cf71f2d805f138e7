import { toText } from '../../core/bytes';
import { isScriptFlag, parseShebang, SCRIPT_FLAGS } from '../../core/script/shebang';
import { nearest } from './nearest';
import { type Rule, replace } from './rule';

/** What does not parse is reported by `lintScript`. This checks the one line that is not Lua. */
export const syntax: Rule = {
  id: 'syntax',
  severity: 'error',
  summary: 'Code that is not Lua 5.1, or a `#!` line that Redis refuses.',
  check({ bytes, isLibrary, report }) {
    const { problem, length } = parseShebang(bytes) ?? {};
    if (!problem || isLibrary) return;
    const line = bytes.slice(0, length).trimEnd();
    if (!problem.startsWith('Unexpected flag'))
      report({ range: [0, line.length] }, `Redis refuses this line: ${toText(problem)}.`);
    for (const { flag, range } of unknownFlags(line)) {
      const guess = nearest(flag, SCRIPT_FLAGS);
      if (!guess) continue;
      const fixes = [replace({ range }, guess, `Change to ${guess}`, false)];
      report({ range }, `Redis has no flag '${toText(flag)}'. Did you mean '${guess}'?`, { fixes });
    }
  },
};

/** The flags of a shebang line that Redis does not know. */
export function unknownFlags(line: string): { flag: string; range: [number, number] }[] {
  return [...line.matchAll(/ flags=(\S*)/g)]
    .flatMap((option) =>
      [...option[1].matchAll(/[^,]+/g)].map(({ 0: flag, index }) => ({
        flag,
        start: option.index + ' flags='.length + index,
      })),
    )
    .filter(({ flag }) => !isScriptFlag(flag))
    .map(({ flag, start }) => ({ flag, range: [start, start + flag.length] }));
}
