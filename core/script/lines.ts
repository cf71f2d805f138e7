import { lastPassing } from '../binary-search';

/** Editors end a line at CRLF, LF or CR. */
const EDITOR_LINE_END = /\r\n?|\n/g;

/** Lua also takes LF then CR as one line end. */
export const LUA_LINE_END = /\r\n?|\n\r?/g;

/** The offset of each line. */
export function lineStarts(text: string, lineEnd: RegExp = EDITOR_LINE_END): number[] {
  const starts = [0];
  lineEnd.lastIndex = 0;
  while (lineEnd.test(text)) starts.push(lineEnd.lastIndex);
  return starts;
}

/** The start of the line that holds an offset. */
export function lineStartAt(text: string, offset: number): number {
  let start = offset;
  while (start > 0 && text[start - 1] !== '\n' && text[start - 1] !== '\r') start--;
  return start;
}

/** The line and column of an offset, counted from 1. */
export function positionIn(starts: number[], offset: number): { line: number; column: number } {
  const index = lastPassing(starts, (start) => start <= offset);
  return { line: index + 1, column: offset - starts[index] + 1 };
}

export function splitLines(text: string): string[] {
  return text.split(EDITOR_LINE_END);
}

/** The line end that a text uses. */
export function lineEndOf(text: string): string {
  return /\r\n?|\n/.exec(text)?.[0] ?? '\n';
}
