// The parts of a script that its host program computes.
import { type Bytes, toBytes } from '../bytes';
import { appendSegment, emptyScript } from '../script/assemble';
import { segmentAt } from '../script/locations';
import type { Script, SourceFile } from '../script/script';
import { codeTokens } from '../script/tokens';
import type { Text } from './text/text';

/** After these tokens, and before those, a hole is a value. Anywhere else it stands for statements. */
const BEFORE_VALUE = /^(?:[^\w)\]};"']+|return|local|and|or|not|if|elseif|while|until|in|for|function)$/;
const AFTER_VALUE = /^[=(.,:[]$/;

/** A hole becomes a name, which the analysis takes as an unknown value, or a blank where it stands for statements. */
export function scriptFromText(main: SourceFile, text: Text): Script {
  const build = (blanks: Set<number>): Script => {
    const script = { ...emptyScript(main.path), sources: [...new Set([main, ...text.map(({ source }) => source)])] };
    for (const [index, run] of text.entries()) {
      const { kind, source, start, end } = run;
      const range = { file: source.path, start, end };
      if (run.kind === 'hole') {
        appendSegment(script, run.name === undefined ? '' : blanks.has(index) ? ' ' : `__hole${index}`, range, kind);
        script.segments[script.segments.length - 1].name = run.name;
      } else {
        appendSegment(script, run.kind === 'escape' ? run.bytes : toBytes(source.text.slice(start, end)), range, kind);
      }
    }
    return script;
  };
  const draft = build(new Set());
  if (text.every(({ kind }) => kind !== 'hole')) return draft;
  const blanks = new Set<number>();
  const code = codeTokens(draft.bytes);
  for (const [index, { kind, text, start, end }] of code.entries()) {
    const segment = segmentAt(draft, start);
    if (kind !== 'name' || segment?.kind !== 'hole' || segment.start !== start) continue;
    if (index > 0 && code[index - 1].kind !== 'string' && BEFORE_VALUE.test(code[index - 1].text)) continue;
    // With `PRELUDE + "local x"` the stand-in has run into the first word.
    if (segment.end < end || !AFTER_VALUE.test(code[index + 1]?.text)) {
      for (const [digits] of text.matchAll(/(?<=__hole)\d+/g)) blanks.add(Number(digits));
    }
  }
  return blanks.size > 0 ? build(blanks) : draft;
}

/** Marks a script as a part of a larger one. */
export function withUnknownRest<Part extends Script>(script: Part): Part {
  const source = script.segments[0]?.source ?? { file: script.file, start: 0 };
  return {
    ...script,
    segments: [{ start: 0, end: 0, source: { ...source, end: source.start }, kind: 'hole' }, ...script.segments],
  };
}

/** Whether there are statements that we cannot see, which may declare or use any name. */
export function hasUnknownStatements({ segments }: Script): boolean {
  return segments.some(({ kind, start, end }) => kind === 'hole' && end - start <= 1);
}

/** Whether a name in the script is, in whole or in part, the stand-in for a hole. */
export function namesHole({ bytes, segments }: Script, name: string): boolean {
  return segments.some(
    ({ kind, start, end }) => kind === 'hole' && end - start > 1 && name.includes(bytes.slice(start, end)),
  );
}

/** The names of the values that the host program puts into a script when it runs. */
export function holeNames({ segments }: Script): string[] {
  return [...new Set(segments.flatMap(({ kind, name }) => (kind === 'hole' && name !== undefined ? name : [])))];
}

/** Puts text in place of the holes that have these names. */
export function fillHoles(script: Script, values: ReadonlyMap<string, Bytes>): Script {
  const filled: Script = { ...script, bytes: '', segments: [] };
  for (const segment of script.segments) {
    const value = segment.name === undefined ? undefined : values.get(segment.name);
    const start = filled.bytes.length;
    filled.bytes += value ?? script.bytes.slice(segment.start, segment.end);
    filled.segments.push({
      ...segment,
      start,
      end: filled.bytes.length,
      kind: value === undefined ? segment.kind : 'escape',
    });
  }
  return filled;
}

/** What `fillHoles` has put in. */
export function filledValues({ bytes, segments }: Script): Map<string, Bytes> {
  return new Map(
    segments.flatMap(({ kind, name, start, end }) =>
      kind === 'hole' || name === undefined ? [] : [[name, bytes.slice(start, end)]],
    ),
  );
}

/** Whether the text is known, or will be once the user has given the values. */
export function canBeCompleted({ problems, segments }: Script): boolean {
  return problems.length === 0 && segments.every(({ kind, name }) => kind !== 'hole' || name !== undefined);
}
