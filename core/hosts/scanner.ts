import type { Piece } from './pieces';

/** Strings within interpolations nest two or three deep in real code. The limit keeps the stack safe. */
const MAX_INTERPOLATION_DEPTH = 50;

/** The inside of a string literal. */
export interface Body {
  start: number;
  end: number;
  /** The text as typed, and the interpolations. */
  pieces: Piece[];
  closed: boolean;
}

export interface Literal {
  body: Body;
  /** Applies the language's escapes and indentation rules. Only strings that may be scripts pay for it. */
  decode(pieces: Piece[]): Piece[];
  /** A heredoc's label. */
  label?: string;
}

export interface HostToken {
  kind: 'string' | 'word' | 'symbol';
  /** Empty for a string. */
  text: string;
  start: number;
  end: number;
  startsLine: boolean;
  literal?: Literal;
}

export interface HostLanguage {
  /** The tokens of the file, then those of each interpolation. There are no comments among them. */
  tokenize(text: string): HostToken[][];
  /** The operator that joins strings. */
  concat: '+' | '.';
  /** Where two literals side by side are one string. */
  adjacent?: 'on a line' | 'also in brackets';
}

export interface Scan {
  text: string;
  at: number;
  syntax: Syntax;
  lists: HostToken[][];
  depth: number;
  /** Where the code goes on after this line, when heredocs follow it. */
  resumeAt?: number;
}

export interface Syntax {
  /** A sticky pattern. */
  comment: RegExp;
  /** Reads the literal at `scan.at`, if there is one, and moves past it. `true` is a literal that is not a string. */
  literal(scan: Scan, previous: HostToken | undefined): Literal | true | undefined;
}

const SPACE = /[^\S\n]+|\\\r?\n/y;
const WORD = /[\w$@\u0080-\uffff]+/y;
const SYMBOL = /[+.:=!<>]=|<<|=>|->|::|[\s\S]/y;

export function scanFile(text: string, syntax: Syntax): HostToken[][] {
  const scan: Scan = { text, at: 0, syntax, lists: [], depth: 0 };
  scanCode(scan);
  return scan.lists;
}

/** Matches a sticky pattern where the scan stands, and moves past the match. */
export function take(scan: Scan, pattern: RegExp): RegExpExecArray | undefined {
  pattern.lastIndex = scan.at;
  const match = pattern.exec(scan.text);
  if (!match?.[0]) return undefined;
  scan.at = pattern.lastIndex;
  return match;
}

/** Reads to the end of the file or, within an interpolation, past the brace that closes it. */
function scanCode(scan: Scan): void {
  const tokens: HostToken[] = [];
  scan.lists.push(tokens);
  let braces = 0;
  let startsLine = true;
  while (scan.at < scan.text.length) {
    const start = scan.at;
    if (scan.depth === 0 && take(scan, scan.syntax.comment)) continue;
    if (scan.text[start] === '\n') {
      startsLine = true;
      scan.at = Math.max(start + 1, scan.resumeAt ?? 0);
      continue;
    }
    if (take(scan, SPACE)) continue;
    const literal = scan.syntax.literal(scan, tokens.at(-1));
    const kind = literal === true || (!literal && take(scan, WORD)) ? 'word' : literal ? 'string' : 'symbol';
    if (kind === 'symbol') take(scan, SYMBOL);
    const text = literal ? '' : scan.text.slice(start, scan.at);
    braces += text === '{' ? 1 : text === '}' ? -1 : 0;
    if (braces < 0 && scan.depth > 0) return;
    tokens.push({ kind, text, start, end: scan.at, startsLine, literal: literal === true ? undefined : literal });
    startsLine = false;
  }
}

/** Patterns, as source text, for what has a meaning inside one kind of string. */
export interface Delimiters {
  close: string;
  /** Passed over, so that it closes nothing: an escape, most often. */
  skip?: string;
  /** Opens code that runs to its closing brace. */
  code?: string;
  /** How many more braces follow that one. */
  extraBraces?: number;
  /** A whole interpolation. */
  hole?: string;
  /** A bracket that nests within the string. */
  open?: string;
  singleLine?: boolean;
}

export const BACKSLASH = String.raw`\\(?:\r\n|[^])`;

const bodyPatterns = new Map<string, RegExp>();
const MAX_BODY_PATTERNS = 200;

function bodyPattern({ skip, close, code, hole, open, singleLine }: Delimiters): RegExp {
  const source = [skip, close, code, hole, open, singleLine ? '(?=[\\r\\n])' : undefined]
    .map((part) => `(${part ?? '(?!)'})`)
    .join('|');
  if (bodyPatterns.size > MAX_BODY_PATTERNS) bodyPatterns.clear();
  const pattern = bodyPatterns.get(source) ?? new RegExp(source, 'g');
  bodyPatterns.set(source, pattern);
  return pattern;
}

/** Reads from after a string's opening delimiter to past its closing one. */
export function scanBody(scan: Scan, delimiters: Delimiters): Body {
  const { text, at: start } = scan;
  const pattern = bodyPattern(delimiters);
  const pieces: Piece[] = [];
  let copied = start;
  let nesting = 0;
  const finish = (end: number, closed: boolean): Body => {
    pieces.push({ kind: 'copy', start: copied, end });
    return { start, end, pieces, closed };
  };
  for (;;) {
    pattern.lastIndex = scan.at;
    const match = pattern.exec(text);
    scan.at = match ? pattern.lastIndex : text.length;
    if (!match) return finish(text.length, false);
    const [, , close, code, hole, open, lineEnd] = match;
    if (lineEnd !== undefined) return finish(match.index, false);
    if (open !== undefined) nesting++;
    if (close !== undefined && nesting-- === 0) return finish(match.index, true);
    if (code !== undefined && scan.depth < MAX_INTERPOLATION_DEPTH) {
      scan.depth++;
      scanCode(scan);
      scan.depth--;
      scan.at = Math.min(text.length, scan.at + (delimiters.extraBraces ?? 0));
    }
    if (code !== undefined || hole !== undefined) {
      pieces.push(
        { kind: 'copy', start: copied, end: match.index },
        { kind: 'hole', start: match.index, end: scan.at },
      );
      copied = scan.at;
    }
  }
}

/** The comments of the languages that follow C. */
export const C_COMMENT = String.raw`//.*|/\*[^]*?(?:\*/|$)`;

/** A character in single quotes, which may be a double quote. */
export const CHARACTER = /'(?:\\.[^'\n]{0,9}|[^'\\\n]{1,2})'/y;
