// Reads the text between a string's quotes, as the host language does.
import { type Bytes, toBytes } from '../../bytes';
import type { SyntaxNode } from '../syntax/tree';

/** A run of a host file's text within a string, and what it stands for. */
export type Piece = { start: number; end: number } & (
  | { kind: 'copy' }
  | { kind: 'escape'; bytes: Bytes }
  /** `code` is the expression, or the name of the variable, whose value goes here unchanged. */
  | { kind: 'hole'; code?: SyntaxNode | string }
);

/** The hole for an interpolation. One with a format, such as `{n:x}`, gets no code. */
function holeFor(node: SyntaxNode): Piece {
  const { start, end, operands, children } = node;
  const isPlain = operands.length === 1 && !children.some(({ type }) => type === '=');
  return { kind: 'hole', start, end, code: isPlain ? operands[0] : undefined };
}

export function interpolationsIn(node: SyntaxNode): Piece[] {
  return node.children.filter(({ role }) => role === 'interpolation').map(holeFor);
}

/** The text from `start` to `end`, cut at the holes. */
export function bodyPieces(start: number, end: number, holes: Piece[] = []): Piece[] {
  const pieces: Piece[] = [];
  let copied = start;
  for (const hole of holes) {
    pieces.push({ kind: 'copy', start: copied, end: hole.start }, hole);
    copied = hole.end;
  }
  pieces.push({ kind: 'copy', start: copied, end: Math.max(copied, end) });
  return pieces;
}

/** The body of a string, given the lengths of the marks that open and close it. */
export function between(node: SyntaxNode, open: number, close: number): Piece[] {
  return bodyPieces(Math.min(node.start + open, node.end), node.end - close, interpolationsIn(node));
}

/** The length of the start of a string's text that a pattern matches. */
export function opening(node: SyntaxNode, pattern: RegExp): number {
  return pattern.exec(node.text)?.[0].length ?? 0;
}

/** What a match stands for: bytes, a value that we cannot know, or nothing where it is just its own text. */
export type Meaning = Bytes | typeof UNKNOWN | undefined;
export const UNKNOWN = Symbol('unknown');

/** Splits the copied pieces at each match of a global pattern. `at` is the match's offset in the file. */
export function rewrite(
  text: string,
  pieces: Piece[],
  pattern: RegExp,
  meaningOf: (match: string, at: number) => Meaning,
): Piece[] {
  return pieces.flatMap((piece) => {
    if (piece.kind !== 'copy') return [piece];
    const parts: Piece[] = [];
    let copied = piece.start;
    for (const match of text.slice(piece.start, piece.end).matchAll(pattern)) {
      const start = piece.start + match.index;
      const meaning = meaningOf(match[0], start);
      if (meaning === undefined) continue;
      if (start > copied) parts.push({ kind: 'copy', start: copied, end: start });
      copied = start + match[0].length;
      parts.push(
        meaning === UNKNOWN
          ? { kind: 'hole', start, end: copied }
          : { kind: 'escape', start, end: copied, bytes: meaning },
      );
    }
    if (copied < piece.end || parts.length === 0) parts.push({ kind: 'copy', start: copied, end: piece.end });
    return parts;
  });
}

/** For the languages that read CRLF in a string as LF. */
export function normalizeLineEnds(text: string, pieces: Piece[]): Piece[] {
  return rewrite(text, pieces, /\r\n?/g, () => '\n');
}

function startsLine(text: string, at: number): boolean {
  return text[at - 1] === '\n' || text[at - 1] === '\r';
}

/** The least indentation of the lines that are not blank. */
export function commonIndentation(text: string, pieces: Piece[], widthOf?: (indentation: string) => number): number {
  let least = Infinity;
  const indentation = /[ \t]*/y;
  const measure = (at: number): void => {
    indentation.lastIndex = at;
    const blanks = indentation.exec(text)?.[0] ?? '';
    if (!/[\r\n]/.test(text[at + blanks.length])) least = Math.min(least, widthOf?.(blanks) ?? blanks.length);
  };
  for (const [index, { kind, start, end }] of pieces.entries()) {
    if (index === 0 && startsLine(text, start)) measure(start);
    if (kind !== 'copy') continue;
    for (const match of text.slice(start, end).matchAll(/\r\n?|\n/g)) {
      const at = start + match.index + match[0].length;
      if (at < end || index < pieces.length - 1) measure(at);
    }
  }
  return least === Infinity ? 0 : least;
}

export function removeIndentation(text: string, pieces: Piece[], width: number): Piece[] {
  return width === 0 ? pieces : removeAtLineStarts(text, pieces, `[ \\t]{1,${width}}`);
}

export function removeAtLineStarts(text: string, pieces: Piece[], pattern: string): Piece[] {
  return rewrite(text, pieces, new RegExp(`^(?:${pattern})`, 'gm'), (match, at) =>
    match && startsLine(text, at) ? '' : undefined,
  );
}

/** How a language spells characters after a backslash. */
export interface Escapes {
  /** The letters that stand for control characters. */
  letters: string;
  /** Patterns for numeric escapes. Those that start with a digit are octal. */
  numeric: string;
  /** Whether octal and `\x` give one byte, and not a character to encode as UTF-8. */
  rawBytes?: boolean;
  /** A backslash stays before any other character than these. Without it, the backslash is dropped. */
  only?: string;
  /** Escapes that we do not work out. */
  unknown?: string;
}

const CONTROLS: Record<string, Bytes> = {
  a: '\x07',
  b: '\b',
  e: '\x1b',
  f: '\f',
  n: '\n',
  r: '\r',
  s: ' ',
  t: '\t',
  v: '\v',
};

/** Most languages with a backslash have C's numeric escapes. */
export const C_ESCAPES: Escapes = {
  letters: 'abfnrtv',
  numeric: String.raw`[0-7]{1,3}|x\p{AHex}{2}|u\p{AHex}{4}|U\p{AHex}{8}`,
  rawBytes: true,
};

/** Two `\u` escapes that make one character, where strings are UTF-16. */
export const SURROGATE_PAIR = String.raw`u[dD][89abAB]\p{AHex}{2}\\u[dD][c-fC-F]\p{AHex}{2}`;

export function decodeEscapes(text: string, pieces: Piece[], escapes: Escapes): Piece[] {
  const { letters, numeric, rawBytes, only, unknown = '(?!)' } = escapes;
  const isNumeric = new RegExp(`^(?:${numeric})$`, 'u');
  const isUnknown = new RegExp(`^(?:${unknown})$`, 'u');
  return rewrite(text, pieces, new RegExp(String.raw`\\(?:${numeric}|${unknown}|\r\n|[^])`, 'gu'), (match) => {
    const body = match.slice(1);
    if (isUnknown.test(body)) return UNKNOWN;
    if (isNumeric.test(body)) {
      const isOctal = /^\d/.test(body);
      const codes = (body.match(/\p{AHex}+/gu) ?? []).map((digits) => Number.parseInt(digits, isOctal ? 8 : 16));
      if (rawBytes && (isOctal || body[0] === 'x')) return String.fromCharCode(codes[0] & 0xff);
      return codes.some((code) => code > 0x10ffff) ? UNKNOWN : toBytes(String.fromCodePoint(...codes));
    }
    if (letters.includes(body)) return CONTROLS[body];
    if (only !== undefined && !only.includes(body[0])) return undefined;
    return /[\r\n]/.test(body) ? '' : toBytes(body);
  });
}

/** In a string that interpolates with braces, `{{` and `}}` are the braces themselves. */
export function decodeBraces(text: string, pieces: Piece[]): Piece[] {
  return rewrite(text, pieces, /\{\{|\}\}?/g, (match) => (match.length === 2 ? match[0] : UNKNOWN));
}
