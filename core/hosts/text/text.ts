// The value of a string expression, as runs of text that each know where they were written.
import type { Bytes } from '../../bytes';
import type { SourceFile } from '../../script/script';
import type { SyntaxNode } from '../syntax/tree';

export type Run = { source: SourceFile; start: number; end: number } & (
  | { kind: 'copy' }
  | { kind: 'escape'; bytes: Bytes }
  /** A value that is known only at run time. With no name, it marks a change to the text that we cannot follow. */
  | { kind: 'hole'; name?: string }
);

export type Text = Run[];

export type Place = Pick<Run, 'source' | 'start' | 'end'>;

const MAX_NAME_LENGTH = 60;

export function placeOf({ file, start, end }: SyntaxNode): Place {
  return { source: file.source, start, end };
}

export function bytesAt({ source, start, end }: Place, bytes: Bytes): Run {
  return { kind: 'escape', source, start, end, bytes };
}

/** A value that the user can give, under the name that the host program has for it. */
export function holeAt({ source, start, end }: Place, code: string = source.text.slice(start, end)): Run {
  const name = code
    .slice(0, 4 * MAX_NAME_LENGTH)
    .replace(/\s+/g, ' ')
    .replace(/^[$@&]+(?=\w)/, '');
  return { kind: 'hole', source, start, end, name: name.slice(0, MAX_NAME_LENGTH) };
}

/** The same text, marked as one that the program changes in a way that we cannot follow. */
export function changedAt({ source, start }: Place, text: Text): Text {
  return [{ kind: 'hole', source, start, end: start }, ...text];
}

/** What patterns see of a run. A hole is a character that no real string has. */
const HOLE = '\uffff';

function charactersOf(run: Run): string {
  if (run.kind === 'hole') return run.name === undefined ? '' : HOLE;
  return run.kind === 'copy' ? run.source.text.slice(run.start, run.end) : run.bytes;
}

export function spell(text: Text): string {
  return text.map(charactersOf).join('');
}

export function isKnown(text: Text): boolean {
  return text.every(({ kind }) => kind !== 'hole');
}

function sliceRun(run: Run, from: number, to: number): Run {
  if (run.kind === 'copy') return { ...run, start: run.start + from, end: run.start + to };
  return run.kind === 'escape' ? { ...run, bytes: run.bytes.slice(from, to) } : run;
}

/**
 * Replaces the matches of a pattern in a text's value, and not in its spelling, so an escaped line end counts too.
 * `replacement` gives nothing to leave a match as it is. The pattern must be global.
 */
export function replaceIn(
  text: Text,
  pattern: RegExp,
  replacement: (match: RegExpExecArray, place: Place) => Text | Bytes | undefined,
): Text {
  const lengths = text.map((run) => charactersOf(run).length);
  const result: Text = [];
  let index = 0;
  let runStart = 0;
  let position = 0;
  /** The runs from the position reached to `end`. */
  const take = (end: number): Text => {
    const taken: Text = [];
    while (index < text.length && (position < end || lengths[index] === 0)) {
      const stop = Math.min(end, runStart + lengths[index]);
      taken.push(sliceRun(text[index], position - runStart, stop - runStart));
      position = stop;
      if (stop === runStart + lengths[index]) runStart += lengths[index++];
    }
    return taken;
  };
  const keep = (runs: Text): void => {
    for (const run of runs) result.push(run);
  };
  for (const match of spell(text).matchAll(pattern)) {
    if (match[0] === '') continue;
    keep(take(match.index));
    const matched = take(match.index + match[0].length);
    const [{ source, start, end }] = matched;
    const last = matched.findLast((run) => run.source === source && run.end > run.start && run.end >= end);
    const place = { source, start, end: last?.end ?? end };
    const given = replacement(match, place);
    if (given !== undefined) keep(matched.filter((run) => run.kind === 'hole' && run.name === undefined));
    keep(typeof given === 'string' ? [bytesAt(place, given)] : (given ?? matched));
  }
  keep(take(Infinity));
  return result;
}
