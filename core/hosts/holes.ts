import { type Bytes, toBytes } from '../bytes';
import { appendSegment, emptyScript } from '../script/assemble';
import { segmentAt } from '../script/locations';
import type { Script, SourceFile } from '../script/script';
import { codeTokens } from '../script/tokens';
import { type Piece, rewrite, UNKNOWN } from './pieces';

const PLACEHOLDERS = {
  percent: /%%|%n|%(?:\(\w+\)|\[\d+\]|\d+\$|<\w+>)?[-+#0]{0,4}\d{0,4}(?:\.\d+)?[a-zA-Z]|%\{\w+\}/g,
  braces: /\{\{|\}\}|\{[^{}\r\n]*\}/g,
  template: /\$\{\w+\}|[$@]\w+|\{\{ ?\.?\w+ ?\}\}|<%=[^%\r\n]*%>/g,
};

export type PlaceholderStyle = keyof typeof PLACEHOLDERS;

const LITERAL_PLACEHOLDERS: Record<string, Bytes> = { '%%': '%', '%n': '\n', '{{': '{', '}}': '}' };

export function withPlaceholders(text: string, pieces: Piece[], style: PlaceholderStyle): Piece[] {
  return rewrite(text, pieces, PLACEHOLDERS[style], (match) => LITERAL_PLACEHOLDERS[match] ?? UNKNOWN);
}

/** After these tokens, and before those, a hole is a value. Anywhere else it stands for statements. */
const BEFORE_VALUE = /^(?:[^\w)\]};"']+|return|local|and|or|not|if|elseif|while|until|in|for|function)$/;
const AFTER_VALUE = /^[=(.,:[]$/;

/** A hole becomes a name, which the analysis takes as an unknown value, or a blank where it stands for statements. */
export function scriptFromPieces(source: SourceFile, pieces: Piece[]): Script {
  const build = (blanks: Set<number>): Script => {
    const script = { ...emptyScript(source.path), sources: [source] };
    for (const [index, piece] of pieces.entries()) {
      const { kind, start, end } = piece;
      const standIn = blanks.has(index) ? ' ' : `__hole${index}`;
      const bytes = 'bytes' in piece ? piece.bytes : kind === 'hole' ? standIn : toBytes(source.text.slice(start, end));
      appendSegment(script, bytes, { file: source.path, start, end }, kind);
    }
    return script;
  };
  const draft = build(new Set());
  if (pieces.every(({ kind }) => kind !== 'hole')) return draft;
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
export function withUnknownRest(script: Script): Script {
  const { source } = script.segments[0];
  return {
    ...script,
    segments: [{ start: 0, end: 0, source: { ...source, end: source.start }, kind: 'hole' }, ...script.segments],
  };
}

/** Whether there are statements that we cannot see, which may declare or use any name. */
export function hasUnknownStatements({ segments }: Script): boolean {
  return segments.some(({ kind, start, end }) => kind === 'hole' && end - start <= 1);
}
