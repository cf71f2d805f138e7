import { cached } from '../../core/cached';
import { locateSpan, type Span, segmentAt } from '../../core/script/locations';
import type { Script } from '../../core/script/script';
import type { ScriptCounts } from './counters';

interface CoveredStatement {
  span: Span;
  hits: number;
}

/** The condition of an `if` or `elseif`, or the left side of an `and` or `or`. It makes two branches. */
interface CoveredCondition {
  span: Span;
  whenTrue: number;
  whenFalse: number;
}

/** Keyed by place, so that code which several scripts share counts once. */
export interface FileCoverage {
  statements: Map<string, CoveredStatement>;
  conditions: Map<string, CoveredCondition>;
}

/** By file. */
export type Coverage = Map<string, FileCoverage>;

/** Adds counts to the files where the code was written. Each of `scripts` has the bytes that were counted. */
export function addCounts(coverage: Coverage, scripts: Script[], { code, counts }: ScriptCounts): void {
  const fileOf = ({ file }: Span): FileCoverage =>
    cached(coverage, file, () => ({ statements: new Map(), conditions: new Map() }));
  const sum = (counters: number[]): number => counters.reduce((total, counter) => total + counts[counter], 0);
  for (const { start, end, kind, counter } of code.statements) {
    for (const span of kind === 'end' ? [] : spansOf(scripts, start, end)) {
      cached(fileOf(span).statements, `${span.line}:${span.column}`, () => ({ span, hits: 0 })).hits += counts[counter];
    }
  }
  // In `if a and b`, two conditions start at one place. Their ends may be values that a program fills in, so they are numbered.
  const ends = new Map<number, number[]>();
  for (const { start, end } of code.branches) cached(ends, start, (): number[] => []).push(end);
  for (const { start, end, whenTrue, whenFalse } of code.branches) {
    const shorter = new Set(ends.get(start)?.filter((other) => other < end)).size;
    for (const span of spansOf(scripts, start, end)) {
      const place = `${span.line}:${span.column} ${shorter}`;
      const condition = cached(fileOf(span).conditions, place, () => ({ span, whenTrue: 0, whenFalse: 0 }));
      condition.whenTrue += sum(whenTrue);
      condition.whenFalse += sum(whenFalse);
    }
  }
}

/** Each place where that code was written, once. Code that is only known at run time has none. */
function spansOf(scripts: Script[], start: number, end: number): Span[] {
  const spans = new Map<string, Span>();
  for (const script of scripts) {
    const span = locateSpan(script, start, end);
    const isWritten = span.file !== script.sentSource && segmentAt(script, start)?.kind !== 'hole';
    if (isWritten) spans.set(`${span.file}:${span.line}:${span.column}`, span);
  }
  return [...spans.values()];
}

export interface LineCoverage {
  line: number;
  /** The count of the line's statement that ran most often. */
  hits: number;
}

export function linesOf({ statements }: FileCoverage): LineCoverage[] {
  const lines = new Map<number, number>();
  for (const { span, hits } of statements.values()) lines.set(span.line, Math.max(lines.get(span.line) ?? 0, hits));
  return [...lines].map(([line, hits]) => ({ line, hits })).sort((first, second) => first.line - second.line);
}

export function conditionsOf({ conditions }: FileCoverage): CoveredCondition[] {
  return [...conditions.values()].sort(
    ({ span: a }, { span: b }) =>
      a.line - b.line || a.column - b.column || a.endLine - b.endLine || a.endColumn - b.endColumn,
  );
}
