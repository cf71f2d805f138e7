import path from 'node:path';
import { lastPassing } from '../binary-search';
import { cached } from '../cached';
import type { Location } from '../user-error';
import { LUA_LINE_END, lineStarts, positionIn } from './lines';
import type { FileRange, Script, Segment, SourceFile } from './script';

/** Scripts are plain data, so their indexes are kept beside them. */
const lineTables = new WeakMap<Script | SourceFile, number[]>();
const unitTables = new WeakMap<Segment, Uint32Array>();
const lineLocations = new WeakMap<Script, Location[]>();

/** The file as the script holds it, however its path is spelt. */
export function sourceOf(script: Script, file: string): SourceFile | undefined {
  return (
    script.sources.find((source) => source.path === file) ??
    script.sources.find((source) => path.relative(source.path, file) === '')
  );
}

/** The offset of each line of a file. */
export function sourceLines(source: SourceFile): number[] {
  return cached(lineTables, source, () => lineStarts(source.text));
}

/** For each byte of a copied segment and for its end, the UTF-16 units before it. Nothing where all is ASCII. */
function unitsOf(script: Script, segment: Segment): Uint32Array | undefined {
  const length = segment.end - segment.start;
  if (length === segment.source.end - segment.source.start) return undefined;
  return cached(unitTables, segment, () => {
    const units = new Uint32Array(length + 1);
    for (let index = 0; index < length; index++) {
      const byte = script.bytes.charCodeAt(segment.start + index);
      units[index + 1] = units[index] + (byte >= 0xf0 ? 2 : (byte & 0xc0) === 0x80 ? 0 : 1);
    }
    return units;
  });
}

/** The segment that holds a byte, or the last one for the end of the script. */
export function segmentAt({ segments }: Script, offset: number): Segment | undefined {
  return segments[lastPassing(segments, ({ start }) => start <= offset)];
}

/** Whether any of these bytes stands for text that is not known. */
export function touchesHole(script: Script, start: number, end: number): boolean {
  for (let at = start; at < end; ) {
    const segment = segmentAt(script, at);
    if (!segment || segment.kind === 'hole') return segment !== undefined;
    at = Math.max(segment.end, at + 1);
  }
  return false;
}

function fileOffset(script: Script, segment: Segment, offset: number, side: 'start' | 'end'): number {
  if (offset >= segment.end) return segment.source.end;
  if (offset <= segment.start) return segment.source.start;
  if (segment.kind !== 'copy') return segment.source[side];
  const inside = offset - segment.start;
  return segment.source.start + (unitsOf(script, segment)?.[inside] ?? inside);
}

/** Where the bytes from `start` to `end` were written. A range that runs into another file is cut short. */
export function toFileRange(script: Script, start: number, end: number = start): FileRange {
  const first = segmentAt(script, start);
  if (!first) return { file: script.file, start: 0, end: 0 };
  const { file } = first.source;
  const from = fileOffset(script, first, start, 'start');
  if (end <= start) return { file, start: from, end: from };
  const last = segmentAt(script, end - 1) ?? first;
  const to = last.source.file === file ? fileOffset(script, last, end, 'end') : first.source.end;
  return { file, start: from, end: Math.max(from, to) };
}

/** The byte for an offset in a file's text, or nothing where that text is not part of the script. */
export function toScriptOffset(script: Script, file: string, offset: number): number | undefined {
  const spelling = sourceOf(script, file)?.path;
  const touching = script.segments.filter(
    ({ source, kind }) =>
      kind !== 'added' && source.file === spelling && source.start <= offset && offset <= source.end,
  );
  const segment = touching.find(({ source }) => offset < source.end) ?? touching.at(-1);
  if (!segment) return undefined;
  if (offset === segment.source.end) return segment.end;
  if (segment.kind !== 'copy') return segment.start;
  const inside = offset - segment.source.start;
  const units = unitsOf(script, segment);
  return segment.start + (units ? lastPassing(units, (unit) => unit <= inside) : inside);
}

/** The line and column where a range starts. */
export function locateRange(script: Script, { file, start }: FileRange): Location {
  const source = sourceOf(script, file);
  return source ? { file, ...positionIn(sourceLines(source), start) } : { file, line: 1 };
}

/** The line of an offset in one of the script's files. */
export function lineInFile(script: Script, file: string, offset: number): number {
  return locateRange(script, { file, start: offset, end: offset }).line;
}

/** A range by lines and columns. Its end is the place after its last character. */
export interface Span extends Required<Location> {
  endLine: number;
  endColumn: number;
}

/** Where the bytes from `start` to `end` were written. */
export function locateSpan(script: Script, start: number, end: number): Span {
  const range = toFileRange(script, start, end);
  const { line, column = 1 } = locateRange(script, range);
  const last = locateRange(script, { ...range, start: range.end });
  return { file: range.file, line, column, endLine: last.line, endColumn: last.column ?? 1 };
}

function luaLines(script: Script): number[] {
  return cached(lineTables, script, () => lineStarts(script.bytes, LUA_LINE_END));
}

export function isOnLine(script: Script, offset: number, line: number): boolean {
  return positionIn(luaLines(script), offset).line === line;
}

function locateLines(script: Script): Location[] {
  return cached(lineLocations, script, () => {
    const code = /[^ \t]|$/g;
    return luaLines(script).map((start) => {
      // The indentation before an include, or in an earlier piece of a string, does not say where the line is.
      code.lastIndex = start;
      const { file, line } = locateRange(script, toFileRange(script, code.exec(script.bytes)?.index ?? start));
      return { file, line };
    });
  });
}

/**
 * Where a line of the script's bytes, counted from 1 as Lua counts, was written. One such line may span several of a
 * host file, so the `offset` of a statement on it says more.
 */
export function locateLine(script: Script, line: number, offset?: number): Location {
  if (offset !== undefined && isOnLine(script, offset, line)) {
    const found = locateRange(script, toFileRange(script, offset));
    return { file: found.file, line: found.line };
  }
  const lines = locateLines(script);
  return { ...lines[Math.min(Math.max(line, 1), lines.length) - 1] };
}

/** The line that an error reply names. Its first line number is where the error was raised. */
export function errorLine(errorText: string): number | undefined {
  const match = /\buser_(?:script|function): ?(\d+)/.exec(errorText);
  return match ? Number(match[1]) : undefined;
}

export function locateError(script: Script, errorText: string, offset?: number): Location | undefined {
  const line = errorLine(errorText);
  return line === undefined ? undefined : locateLine(script, line, offset);
}
