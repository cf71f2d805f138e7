// The `redis-lua-ignore` comments of a host program, which silence the findings in its own code.
import type { SourceFile } from '../../core/script/script';

const DIRECTIVE = /(?:\/\/|\/\*|#|--)[ \t]*redis-lua-ignore(-file)?(?![\w-])([^\r\n]*)/g;

/** Whether a comment silences a rule in the file, at the end of the line of one of these offsets, or above that line. */
export function isSilencedInHost({ text }: SourceFile, rule: string, offsets: number[]): boolean {
  if (!text.includes('redis-lua-ignore')) return false;
  const lineStart = (offset: number): number => text.lastIndexOf('\n', offset - 1) + 1;
  const lines = offsets.map(lineStart);
  return [...text.matchAll(DIRECTIVE)].some(({ 0: comment, 1: wholeFile, 2: rest, index }) => {
    // A Lua comment is about its own script.
    if (
      comment.startsWith('--') ||
      !(
        rest
          .split(/\s--\s/)[0]
          .match(/[\w-]+/g)
          ?.includes(rule) ?? true
      )
    )
      return false;
    if (wholeFile) return true;
    const standsAlone = text.slice(lineStart(index), index).trim() === '';
    const end = index + comment.length;
    const next = /^(?:\s*(?:\/\/|#).*)*\s*/.exec(text.slice(end, end + 2000))?.[0].length ?? 0;
    return lines.includes(lineStart(standsAlone ? end + next : index));
  });
}
