import type { Bytes } from '../bytes';

export interface Token {
  kind: 'name' | 'number' | 'string' | 'comment' | 'symbol';
  text: Bytes;
  start: number;
  end: number;
}

export const KEYWORDS: ReadonlySet<string> = new Set(
  'and break do else elseif end false for function if in local nil not or repeat return then true until while'.split(
    ' ',
  ),
);

const TOKEN =
  /([A-Za-z_]\w*)|(\.?\d(?:[eE][+-]|[\w.])*)|((?:--)?\[(=*)\[)|(--[^\r\n]*|^#![^\n]*)|(["'])|\.{2,3}|[=~<>]=|[^ \t-\r]/g;
const STRING_STOP = /\\(?:\r\n|[\s\S])|["'\r\n]/g;

/**
 * Splits any bytes into Lua tokens, up to the first that `isLast` accepts. Unlike the parser it never fails, so it
 * also serves half-typed code.
 */
export function tokenize(bytes: Bytes, isLast?: (token: Token) => boolean): Token[] {
  const tokens: Token[] = [];
  TOKEN.lastIndex = 0;
  for (let match = TOKEN.exec(bytes); match; match = TOKEN.exec(bytes)) {
    const { 0: text, 1: name, 2: number, 3: longBracket, 4: level, 5: comment, 6: quote } = match;
    const start = match.index;
    let end = start + text.length;
    let kind: Token['kind'] = name ? 'name' : number ? 'number' : comment ? 'comment' : 'symbol';
    if (longBracket) {
      kind = text[0] === '-' ? 'comment' : 'string';
      const close = bytes.indexOf(`]${level}]`, end);
      end = close < 0 ? bytes.length : close + level.length + 2;
    } else if (quote) {
      kind = 'string';
      end = quotedEnd(bytes, end, quote);
    }
    tokens.push({ kind, text: longBracket || quote ? bytes.slice(start, end) : text, start, end });
    if (isLast?.(tokens[tokens.length - 1])) break;
    TOKEN.lastIndex = end;
  }
  return tokens;
}

/** A string that is not closed ends with its line. */
function quotedEnd(bytes: Bytes, from: number, quote: string): number {
  STRING_STOP.lastIndex = from;
  for (let stop = STRING_STOP.exec(bytes); stop; stop = STRING_STOP.exec(bytes)) {
    if (stop[0] === quote) return stop.index + 1;
    if (stop[0] === '\r' || stop[0] === '\n') return stop.index;
  }
  return bytes.length;
}

/** The tokens that are not comments. */
export function codeTokens(bytes: Bytes, isLast?: (token: Token) => boolean): Token[] {
  return tokenize(bytes, isLast).filter((token) => token.kind !== 'comment');
}

/** What stands between a string's quotes or long brackets, with escapes as typed. */
export function stringContent(token: Token | undefined): Bytes | undefined {
  if (token?.kind !== 'string') return undefined;
  const { text } = token;
  const open = text[0] === '[' ? text.slice(0, text.indexOf('[', 1) + 1) : text[0];
  const rest = text.slice(open.length);
  return rest.endsWith(open.replaceAll('[', ']')) ? rest.slice(0, -open.length) : rest;
}

/** How a token changes the depth of blocks. `while` and `for` open theirs at `do`. */
export function blockStep({ text }: Token): number {
  if (text === 'function' || text === 'if' || text === 'do' || text === 'repeat') return 1;
  return text === 'end' || text === 'until' ? -1 : 0;
}

/** How a token changes the depth of brackets. */
export function bracketStep({ text }: Token): number {
  if (text === '(' || text === '[' || text === '{') return 1;
  return text === ')' || text === ']' || text === '}' ? -1 : 0;
}

/** Whether the name at `index` is a variable, and not a field after `.` or `:`. */
export function isVariable(tokens: Token[], index: number): boolean {
  const before = tokens[index - 1]?.text;
  return tokens[index].kind === 'name' && before !== '.' && before !== ':';
}
