import { lastPassing } from '../core/binary-search';
import { LUA_LINE_END, lineStarts } from '../core/script/lines';
import { segmentAt } from '../core/script/locations';
import type { Script } from '../core/script/script';
import { tokenize } from '../core/script/tokens';

const DIRECTIVE = /^--[-[=]*\s*redis-lua-ignore(-file)?(?![\w-])([^\r\n]*)/;

/** Whether a comment silences a rule at an offset of the script's bytes, which is in `file`. */
export type Suppression = (rule: string, file: string, offset?: number) => boolean;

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
    // After the rules, any words are the reason.
    const rules = rest.split(/\s--\s/)[0].match(/[\w-]+/g) ?? ['*'];
    const line = lineStart(token.start);
    for (const rule of rules) {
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
