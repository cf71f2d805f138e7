// What a file or a string may look like once an application has assembled and sent it.
import type { Bytes } from '../bytes';
import type { Script } from '../script/script';
import { KEYWORDS, type Token, tokenize } from '../script/tokens';

/** A token that must be sent. */
export interface PatternToken extends Token {
  /** For a string with values in it: the text around them. */
  parts?: Bytes[];
}

/**
 * What may be sent between two runs. `statements`: whole statements or nothing, as a comment may stand for an include.
 * `anything`: what fills a hole. `value`: one literal, or else the `written` tokens, which may be plain Lua.
 */
export type Gap = { kind: 'statements'; isProse: boolean } | { kind: 'anything' } | { kind: 'value'; written: Bytes[] };

/** Tokens that must follow one another, and the gap before them. */
export interface Run {
  gap?: Gap;
  tokens: PatternToken[];
}

export interface Pattern {
  script: Script;
  runs: Run[];
  /** The tokens of all runs. */
  tokens: PatternToken[];
  /** Whether it starts with a hole, and whether it ends with one. */
  opensWithHole: boolean;
  endsWithHole: boolean;
}

interface Hole {
  start: number;
  end: number;
  kind: 'anything' | 'value';
}

/** The marks of template languages, format calls and preprocessors. */
const PLACEHOLDER = new RegExp(
  [
    /<%.*?%>|\{%.*?%\}|[$#]\{[^{}\r\n]*\}|\{\{[-#>]? *[.\w$][\w./ |"'-]*\}\}/,
    /^[ \t]*[#@]?(?:include|import|require|dofile)\b[ (]*["'<].*/,
    /%(?:\(\w+\)|\d+\$)?[sdqvf]\b|[$@]\w+/,
    // These are also plain Lua.
    /(\{\w+\}|\b__\w+__\b|(?<![.:])\b(?!KEYS\b|ARGV\b)[A-Z][A-Z\d_]{2,}\b)/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gm',
);

/** A template as Lua, with all else in its place. A mark that has a line to itself goes, and any other becomes a name. */
export function withStandIns(template: Bytes): Bytes {
  return template.replace(/^.*$/gm, (line) =>
    line.replace(
      PLACEHOLDER,
      (mark, plain?: Bytes) => plain ?? (mark.trim() === line.trim() ? ' ' : '_').repeat(mark.length),
    ),
  );
}

/** A comment that may ask a build step for code. Any other is prose. */
const DIRECTIVE = /include|import|require|inject|partial|\.lua\b|^\W*(?:[$@#<{%!]|[A-Z_]+\W*$)/;

/** Semicolons are left out, and so is white space inside long strings, as those who join lines change both. */
export function comparableTokens(bytes: Bytes): Token[] {
  const tokens = tokenize(bytes).filter(({ text }) => text !== ';');
  for (const token of tokens) if (token.kind === 'string') token.text = comparableText(token.text, token.text);
  return tokens;
}

function comparableText(part: Bytes, string: Bytes): Bytes {
  return string[0] === '[' ? part.replace(/[ \t\r\n]+/g, '') : part;
}

const BLOCK_OPENERS = new Set(['do', 'then', 'else', 'repeat']);
const BLOCK_ENDS = new Set(['end', 'else', 'elseif', 'until']);
const LAST_TOKENS = new Set([')', ']', '}', '...', 'end', 'nil', 'true', 'false', 'break']);
const FIRST_KEYWORDS = new Set(['local', 'if', 'for', 'while', 'repeat', 'do', 'function', 'return', 'break']);

export function endsBlock(token: Token | undefined): boolean {
  return !token || BLOCK_ENDS.has(token.text);
}

/** Whether a statement may end with `before` and another may start with `after`. */
export function isBetweenStatements(before: Token | undefined, after: Token | undefined): boolean {
  if (!before || !after || BLOCK_OPENERS.has(before.text) || endsBlock(after)) return true;
  const isPlain = ({ kind, text }: Token): boolean => kind !== 'symbol' && !KEYWORDS.has(text);
  const starts = FIRST_KEYWORDS.has(after.text) || (after.kind === 'name' && isPlain(after));
  return starts && (isPlain(before) || LAST_TOKENS.has(before.text));
}

/** The script as it is written, and also as a template if it may be one. */
export function patternsOf(script: Script): Pattern[] {
  const holes = script.segments
    .filter(({ kind }) => kind === 'hole')
    .map(({ start, end }): Hole => ({ start, end, kind: 'anything' }));
  const tokens = comparableTokens(script.bytes);
  const placeholders = findPlaceholders(script.bytes, tokens);
  const patterns = [toPattern(script, tokens, holes)];
  if (placeholders.length > 0) {
    // A quote in a placeholder starts no string.
    const masked = script.bytes.replace(
      PLACEHOLDER,
      (text: Bytes, plain?: Bytes) => plain ?? text.replace(/['"]/g, '_'),
    );
    const all = [...holes, ...placeholders].sort((first, second) => first.start - second.start);
    patterns.push(toPattern(script, masked === script.bytes ? tokens : comparableTokens(masked), all));
  }
  return patterns.filter((pattern) => pattern.tokens.length > 0);
}

function findPlaceholders(bytes: Bytes, tokens: Token[]): Hole[] {
  const declared = new Set(tokens.filter((_, at) => tokens[at + 1]?.text === '=').map(({ text }) => text));
  const holes: Hole[] = [];
  let at = 0;
  for (const { 0: text, 1: plain, index: start } of bytes.matchAll(PLACEHOLDER)) {
    while (at < tokens.length - 1 && tokens[at].end <= start) at++;
    const { kind } = tokens[at];
    // Capitals in a string are a command, and a name that is assigned to is a variable.
    if (kind === 'comment' || (/^[A-Z]/.test(text) && (kind === 'string' || declared.has(text)))) continue;
    const isStatement = isBetweenStatements(tokens[at - 1], tokens[at]) && !/^[.:([]/.test(tokens[at + 1]?.text);
    holes.push({ start, end: start + text.length, kind: plain && !isStatement ? 'value' : 'anything' });
  }
  return holes;
}

/** `holes` are in order. */
function toPattern(script: Script, all: Token[], holes: Hole[]): Pattern {
  const runs: Run[] = [];
  let gap: Gap | undefined;
  let next = 0;
  for (const token of all) {
    const inside: Hole[] = [];
    // A hole that stands for statements is blank, and so lies between tokens.
    for (; next < holes.length && holes[next].start < token.end; next++) {
      if (holes[next].end > token.start) inside.push(holes[next]);
      else gap = { kind: 'anything' };
    }
    const isString = token.kind === 'string' && inside.every(({ start }) => start > token.start);
    if (inside.length === 0 && next > 0 && holes[next - 1].end > token.start) inside.push(holes[next - 1]);
    if (token.kind === 'comment') {
      if (!gap || (gap.kind === 'statements' && gap.isProse))
        gap = { kind: 'statements', isProse: !DIRECTIVE.test(token.text) };
    } else if (inside.length > 0 && !(isString && inside[0].start > token.start)) gap = widen(gap, inside[0], token);
    else {
      if (gap || runs.length === 0) runs.push({ gap, tokens: [] });
      runs[runs.length - 1].tokens.push(inside.length > 0 ? withParts(script.bytes, token, inside) : token);
      gap = undefined;
    }
  }
  const isHole = (edge: Gap | undefined): boolean => edge !== undefined && edge.kind !== 'statements';
  const tokens = runs.flatMap((run) => run.tokens);
  return {
    script,
    runs,
    tokens,
    opensWithHole: isHole(runs[0]?.gap),
    endsWithHole: isHole(gap) || next < holes.length,
  };
}

function widen(gap: Gap | undefined, hole: Hole, { text }: Token): Gap {
  if (hole.kind === 'anything' || gap?.kind === 'anything') return { kind: 'anything' };
  return { kind: 'value', written: gap?.kind === 'value' ? [...gap.written, text] : [text] };
}

function withParts(bytes: Bytes, token: Token, holes: Hole[]): PatternToken {
  const starts = [token.start, ...holes.map(({ end }) => end)];
  const parts = starts.map((start, at) =>
    comparableText(bytes.slice(start, holes[at]?.start ?? token.end), token.text),
  );
  return { ...token, parts };
}

export function matchesToken({ text, parts }: PatternToken, sent: Token | undefined): boolean {
  if (!parts || !sent) return text === sent?.text;
  let at = 0;
  for (const [index, part] of parts.entries()) {
    const found = index === parts.length - 1 ? sent.text.length - part.length : sent.text.indexOf(part, at);
    if (found < at || (index === 0 && found > 0) || !sent.text.startsWith(part, found)) return false;
    at = found + part.length;
  }
  return true;
}
