import type { Bytes } from './bytes';

const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t', b: '\b', a: '\x07', '\\': '\\', '"': '"' };
const LETTERS = new Map(Object.entries(ESCAPES).map(([letter, byte]) => [byte, letter]));

/** Bytes in double quotes, as redis-cli shows them and reads them back. */
export function quote(bytes: Bytes): string {
  const escapeByte = (byte: string): string =>
    `\\${LETTERS.get(byte) ?? `x${byte.charCodeAt(0).toString(16).padStart(2, '0')}`}`;
  return `"${bytes.replace(/[^ !#-[\]-~]/g, escapeByte)}"`;
}

/** A word as one would type it in redis-cli: quoted only where it must be. */
export function formatWord(word: Bytes): string {
  return /^[!#-&(-~]+$/.test(word) ? word : quote(word);
}

export function formatCommand(argv: readonly Bytes[]): string {
  return argv.map(formatWord).join(' ');
}

/** Splits a line into words as redis-cli does. Gives undefined where a quote is unclosed, or has no space after it. */
export function splitWords(line: Bytes): Bytes[] | undefined {
  const words: Bytes[] = [];
  const start = /[ \t\n\v\f\r]*([^ \t\n\r"']*)/y;
  for (let at = 0; ; ) {
    start.lastIndex = at;
    const bare = (start.exec(line) as RegExpExecArray)[1];
    at = start.lastIndex;
    const mark = line[at];
    if (mark !== '"' && mark !== "'") {
      if (bare === '') return words;
      words.push(bare);
      continue;
    }
    const end = closingQuote(line, at);
    if (end < 0 || /[^ \t\n\v\f\r]/.test(line.charAt(end + 1))) return undefined;
    const inside = line.slice(at + 1, end);
    words.push(bare + (mark === '"' ? decodeEscapes(inside) : inside.replaceAll("\\'", "'")));
    at = end + 1;
  }
}

export const UNCLOSED_QUOTE = 'a quote in this command is not closed, or has no space after it';

/** As `splitWords`, but a `#` comment has no words. */
export function splitCommand(line: Bytes): Bytes[] | undefined {
  return /^[ \t]*#/.test(line) ? [] : splitWords(line);
}

function closingQuote(line: Bytes, open: number): number {
  const mark = line[open];
  for (let at = open + 1; at < line.length; at++) {
    if (line[at] === mark) return at;
    if (line[at] === '\\' && (mark === '"' || line[at + 1] === mark)) at++;
  }
  return -1;
}

function decodeEscapes(quoted: Bytes): Bytes {
  return quoted.replace(/\\(?:x([0-9a-fA-F]{2})|(.))/gs, (_, hex: string | undefined, letter: string) =>
    hex ? String.fromCharCode(Number.parseInt(hex, 16)) : (ESCAPES[letter] ?? letter),
  );
}

/** A regular expression that matches just this text. */
export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}
