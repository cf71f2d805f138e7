import { lineEndOf, lineStarts } from '../script/lines';
import type { SourceFile } from '../script/script';
import { UserError } from '../user-error';
import type { Case } from './case';
import { parseCaseFile } from './parse-cases';
import { entriesOf, parseYaml, type YamlCollection } from './yaml-tree';

/** Text to put in place of a range. */
interface Insertion {
  start: number;
  end: number;
  text: string;
}

/** The end of the last line of the list, or of a comment that is indented under it. */
function endOfCases(text: string, from: number, nextField: number): number {
  const lines = [...text.slice(from, nextField).matchAll(/[^\r\n]+/g)];
  const last = lines.findLast(([line]) => !/^(#|\.\.\.|---|\s*$|\s*["']$)/.test(line));
  return from + (last ? last.index + last[0].length : 0);
}

function insertionInto(text: string, lines: string[]): Insertion {
  const eol = lineEndOf(text);
  const item = (indent: number): string => lines.map((line) => eol + ' '.repeat(indent) + line).join('');
  const root = parseYaml(text) as YamlCollection | undefined;
  if (!root)
    return { start: text.length, end: text.length, text: `${/[^\r\n]$/.test(text) ? eol : ''}cases:${item(2)}${eol}` };
  const entries = entriesOf(root);
  const at = entries.findIndex(({ key }) => key.kind === 'scalar' && key.text === 'cases');
  const { key, value } = entries[at];
  const end = endOfCases(text, key.start, entries[at + 1]?.key.start ?? text.length);
  const columnOf = (offset: number): number => offset - (lineStarts(text.slice(0, offset)).at(-1) ?? 0);
  if (value.kind === 'list' && !value.flow) return { start: end, end, text: eol + item(columnOf(value.start)) };
  const start = value.kind === 'list' ? value.start : end;
  const rest = text.slice(start, end).replace(/^\[\s*\]/, '');
  return { start, end, text: rest + item(columnOf(key.start) + 2) };
}

/** Adds a case, and leaves all else as it was typed. Throws a `UserError` where the file cannot take it. */
export function appendCase({ path: file, text }: SourceFile, lines: string[]): { insertion: Insertion; added: Case } {
  const isBlank = !/^[ \t]*[^\s#]/m.test(text);
  const before = isBlank ? { cases: [], problems: [] } : parseCaseFile({ path: file, text });
  if (before.problems.length > 0) throw new UserError(before.problems[0].message, before.problems[0].location);
  const insertion = insertionInto(text, lines);
  const after = parseCaseFile({
    path: file,
    text: text.slice(0, insertion.start) + insertion.text + text.slice(insertion.end),
  });
  const kept = JSON.stringify(after.cases.slice(0, -1)) === JSON.stringify(before.cases);
  if (after.problems.length === 0 && kept) return { insertion, added: after.cases[before.cases.length] };
  const cause = /\bcases["']?\s*:\s*\[/.test(text)
    ? 'write the cases as a list with "- ", not in [ ]'
    : after.problems[0]?.message;
  throw new UserError(`cannot add the case to this file: ${cause ?? 'it would change the last case'}`, {
    file,
    line: 1,
  });
}
