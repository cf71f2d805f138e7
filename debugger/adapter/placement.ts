// Which statements of a script a breakpoint in a file stands for.
import { realpathSync } from 'node:fs';
import path from 'node:path';
import { toText } from '../../core/bytes';
import { cached } from '../../core/cached';
import { isHostFile } from '../../core/hosts/hosts';
import { lineInFile, locateSpan, type Span } from '../../core/script/locations';
import type { Script, SourceFile } from '../../core/script/script';
import { isLibrary } from '../../core/script/shebang';
import { isFile, isLuaFile } from '../../core/script/source';
import { mapCode } from '../../engine/lua/code-map';
import { LuaError } from '../../engine/lua/errors';

/** A line of a file, or with a column one statement on it. */
export interface Position {
  line: number;
  column?: number;
}

/** Where a breakpoint lands, and where its statements start in the script's bytes. */
export type Placement = (Position & { offsets: number[] }) | { problem: string };

interface PlacedStatement extends Span {
  offset: number;
}

const sourcesByName = new WeakMap<Script, Map<string, SourceFile>>();
const placedStatements = new WeakMap<Script, PlacedStatement[] | string>();

/** One name for a file, however a client spells it. An untitled buffer has a URI for its name. */
export function canonicalFile(file: string): string {
  if (isFile(file)) return realpathSync.native(file);
  return path.isAbsolute(file) ? path.resolve(file) : file;
}

/** The script's copy of a file, by that file's canonical name. */
export function sourceNamed(script: Script, name: string): SourceFile | undefined {
  const index = (): Map<string, SourceFile> =>
    new Map(script.sources.map((source) => [canonicalFile(source.path), source]));
  return cached(sourcesByName, script, index).get(name);
}

/** The statements in one file at which the script can stop, in order. Or why it does not compile. */
export function statementsIn(script: Script, source: SourceFile): PlacedStatement[] | string {
  const all = cached(placedStatements, script, () => {
    try {
      // A library's top level runs while it loads, when nothing stops.
      return mapCode(script.bytes)
        .statements.filter(({ inFunction }) => inFunction || !isLibrary(script.bytes))
        .map(({ start, end }): PlacedStatement => ({ ...locateSpan(script, start, end), offset: start }))
        .sort((first, second) => first.line - second.line || first.column - second.column);
    } catch (thrown) {
      if (thrown instanceof LuaError) return `The script does not compile: ${toText(`${thrown.value}`)}`;
      throw thrown;
    }
  });
  return typeof all === 'string' ? all : all.filter(({ file }) => file === source.path);
}

/** A script has all the lines of a Lua file, but in a host file only those of its strings. */
function holdsLine(script: Script, { path: file }: SourceFile, line: number): boolean {
  const host = file === script.file ? script.host : undefined;
  if (!host && (isLuaFile(file) || !isHostFile(file))) return true;

  const ranges = [
    ...(host ? [host] : []),
    ...script.segments.flatMap(({ source }) => (source.file === file ? source : [])),
  ];
  return ranges.some(
    ({ start, end }) => lineInFile(script, file, start) <= line && line <= lineInFile(script, file, end),
  );
}

/** Returns nothing if that line is not in the script. */
export function place(script: Script, source: SourceFile, { line, column }: Position): Placement | undefined {
  if (!holdsLine(script, source, line)) return undefined;
  const statements = statementsIn(script, source);
  if (typeof statements === 'string') return { problem: statements };
  const next = statements.find((statement) => statement.line >= line);
  const previous = statements.findLast((statement) => statement.line < line);
  // A line in the middle of a statement belongs to it, unless the statement holds a function with code further down.
  const isInside = previous && previous.endLine >= line && !(next && next.line <= previous.endLine);
  const found = isInside ? previous : next;
  if (!found)
    return { problem: `There is no code ${isLibrary(script.bytes) ? 'in a function ' : ''}on or after this line.` };
  const onLine = statements.filter((statement) => statement.line === found.line);
  if (column === undefined || found.line !== line)
    return { line: found.line, offsets: onLine.map(({ offset }) => offset) };
  const start = (onLine.findLast((statement) => statement.column <= column) ?? found).column;
  const offsets = onLine.filter((statement) => statement.column === start).map(({ offset }) => offset);
  return { line, column: start, offsets };
}
