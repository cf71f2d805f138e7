import { lastPassing } from '../core/binary-search';
import { LUA_LINE_END, lineStartAt, lineStarts } from '../core/script/lines';
import { segmentAt } from '../core/script/locations';
import type { Script, SourceFile } from '../core/script/script';
import { tokenize } from '../core/script/tokens';

const DIRECTIVE = /^--[-[=]*\s*redis-lua-ignore(-file)?(?![\w-])([^\r\n]*)/;
const HOST_DIRECTIVE = /(?:\/\/|\/\*|#|--)[ \t]*redis-lua-ignore(-file)?(?![\w-])([^\r\n]*)/g;

/** The rules that follow a directive, or `*` for all. Any words after ` -- ` are the reason. */
function rulesIn(rest: string): string[] {
  return rest.split(/\s--\s/)[0].match(/[\w-]+/g) ?? ['*'];
}

/** Whether a comment silences a rule at an offset of the script's bytes, which is in `file`. */
type Suppression = (rule: string, file: string, offset?: number) => boolean;

/** Reads the `redis-lua-ignore` comments. They work in a script that does not parse, too. */
export function readSuppressions(script: Script): Suppression {
  const { bytes } = script;
  if (!bytes.includes('redis-lua-ignore')) return () => false;
  const starts = lineStarts(bytes, LUA_LINE_END);
  const lineStart = (offset: number): number => starts[lastPassing(starts, (start) => start <= offset)];
  const silenced = new Set<string>();
  let waiting: string[] = [];
  let codeEnd = -1;
  for (const token of tokenize(bytes)) {
    if (token.kind !== 'comment') {
      for (const rule of waiting) silenced.add(`${rule} line ${lineStart(token.start)}`);
      waiting = [];
      codeEnd = token.start + token.text.length;
      continue;
    }
    const [, wholeFile, rest] = DIRECTIVE.exec(token.text) ?? [];
    if (rest === undefined) continue;

    const line = lineStart(token.start);
    for (const rule of rulesIn(rest)) {
      if (wholeFile) silenced.add(`${rule} file ${segmentAt(script, token.start)?.source.file}`);
      else if (codeEnd > line) silenced.add(`${rule} line ${line}`);
      else waiting.push(rule);
    }
  }
  return (rule, file, offset) => {
    const places = [`file ${file}`, ...(offset === undefined ? [] : [`line ${lineStart(offset)}`])];
    return places.some((place) => silenced.has(`${rule} ${place}`) || silenced.has(`* ${place}`));
  };
}

/** Whether a host's comment silences a rule in its file, at the end of the line of one of these offsets, or above that line. */
export function isSilencedInHost({ text }: SourceFile, rule: string, offsets: number[]): boolean {
  if (!text.includes('redis-lua-ignore')) return false;
  const lineStart = (offset: number): number => lineStartAt(text, offset);
  const lines = offsets.map(lineStart);
  return [...text.matchAll(HOST_DIRECTIVE)].some(({ 0: comment, 1: wholeFile, 2: rest, index }) => {
    // A Lua comment is about its own script.
    if (comment.startsWith('--') || !rulesIn(rest).some((named) => named === rule || named === '*')) return false;
    if (wholeFile) return true;
    const standsAlone = text.slice(lineStart(index), index).trim() === '';
    const end = index + comment.length;
    const next = /^(?:\s*(?:\/\/|#).*)*\s*/.exec(text.slice(end, end + 2000))?.[0].length ?? 0;
    return lines.includes(lineStart(standsAlone ? end + next : index));
  });
}
