import { printable } from '../../core/display';
import { type Location, placedMessage } from '../../core/user-error';
import type { CaseResult } from '../../runner/cases/judge';
import { reportedPath } from '../report-files';

/** A wider line of the expected reply goes on in the next row. Two columns then fit a terminal. */
const COLUMN_WIDTH = 48;
/** Of a long reply, this many lines are shown, from a little before the first difference. */
const MAX_COMPARED_LINES = 40;
const LEAD_LINES = 5;

export function placed(text: string, location: Location | undefined): string {
  return printable(placedMessage(text, location && { ...location, file: reportedPath(location.file) }));
}

function sideBySide(expected: string, actual: string): string[] {
  const [left, right] = [expected, actual].map((text) => text.split('\n').map(printable));
  const differs = (at: number): boolean => left[at]?.trimStart() !== right[at]?.trimStart();
  const total = Math.max(left.length, right.length);
  let first = 0;
  while (first < total - 1 && !differs(first)) first++;
  const from = total > MAX_COMPARED_LINES ? Math.max(0, first - LEAD_LINES) : 0;
  const to = Math.min(total, from + MAX_COMPARED_LINES);
  const width = Math.min(COLUMN_WIDTH, Math.max('Expected'.length, ...left.slice(from, to).map((line) => line.length)));
  const row = (mark: string, leftText: string, rightText: string): string =>
    `${mark} ${leftText.padEnd(width)} | ${rightText}`.trimEnd();
  const pieces = (line: string): string[] => line.match(new RegExp(`.{1,${width}}`, 'gu')) ?? [];
  const rows = [row(' ', 'Expected', 'Actual'), ...(from > 0 ? [row(' ', '…', '…')] : [])];
  for (let at = from; at < to; at++) {
    const [leftText = '', rightText = ''] = [left[at], right[at]];
    const [leftParts, rightParts] =
      leftText.length > width ? [pieces(leftText), pieces(rightText)] : [[leftText], [rightText]];
    for (let part = 0; part < Math.max(leftParts.length, rightParts.length); part++) {
      rows.push(row(part === 0 && differs(at) ? '>' : ' ', leftParts[part] ?? '', rightParts[part] ?? ''));
    }
  }
  return to < total ? [...rows, row(' ', '…', '…')] : rows;
}

/** The lines that say why a case did not pass. */
export function explain({ message, location, expected, actual, raisedAt, trace }: CaseResult): string[] {
  const lines = message === undefined ? [] : [placed(message, location)];
  if (raisedAt) lines.push(placed('the script ended here', raisedAt));
  if (expected !== undefined && actual !== undefined) lines.push(...sideBySide(expected, actual));
  if (trace?.length) lines.push('The script ran:', ...trace.map((line) => `  ${placed(line.text, line.location)}`));
  return lines;
}
