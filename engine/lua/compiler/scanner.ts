import type { Bytes } from '../../../core/bytes';
import { KEYWORDS } from '../../../core/script/tokens';
import { chunkLabel, cString, LuaError } from '../errors';
import { parseNumber } from '../numbers';
import { findText, StringBuilder } from '../strings';
import { spend } from '../vm/running';

export interface Token {
  /** A keyword or symbol as it is written, or `<name>`, `<string>`, `<number>` or `<eof>`. */
  type: string;
  /** How messages show it. */
  text: Bytes;
  value: Bytes | number;
}

const ESCAPES: Record<string, Bytes> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

const BLANKS = /[ \t\f\v]+/y;
const LINE_END = /\r\n?|\n\r?/y;
const REST_OF_LINE = /[^\r\n]*/y;
const NAME = /[A-Za-z_]\w*/y;
// Where Lua tests for one of a few optional characters, a zero byte passes too.
const NUMBER = /\.?\d[\d.]*(?:[Ee\0][+\-\0]?)?\w*/y;
const DOTS = /\.[.\0]{0,2}/y;
const SYMBOL = /[=<>~]=|./sy;
const LONG_OPENER = /\[=*\[/y;
const BROKEN_OPENER = /\[=+/y;
const PLAIN_TEXT = /[^'"\\\r\n]*/y;
const BYTE_CODE = /\d{1,3}/y;

/** Room for a chunk's name in a compile error. */
const CHUNK_NAME_SIZE = 80;

/** The tokens of Lua 5.1. fengari's own scanner has those of 5.3, and other escapes. */
export class Scanner {
  token: Token = symbol('<eof>');
  /** The line that scanning has reached. */
  line = 1;
  /** The line of the last token that was consumed. */
  lastLine = 1;
  /** The offset where `token` starts, and those where the last token that was consumed starts and ends. */
  start = 0;
  lastStart = 0;
  lastEnd = 0;
  /** The offset where `token` ends, and where the last token that was scanned starts. */
  private end = 0;
  private scannedStart = 0;
  private ahead: Token | undefined = undefined;
  private at = 0;

  constructor(
    private readonly source: Bytes,
    readonly chunkName: Bytes,
  ) {}

  advance(): void {
    this.lastLine = this.line;
    this.token = this.ahead ?? this.scan();
    this.ahead = undefined;
    this.lastStart = this.start;
    this.lastEnd = this.end;
    this.start = this.scannedStart;
    this.end = this.at;
  }

  peek(): Token {
    this.ahead ??= this.scan();
    return this.ahead;
  }

  error(message: string, near?: Bytes): LuaError {
    const place = `${chunkLabel(this.chunkName, CHUNK_NAME_SIZE)}:${this.line}`;
    return new LuaError(near ? `${place}: ${message} near '${cString(near)}'` : `${place}: ${message}`);
  }

  private take(pattern: RegExp): Bytes | undefined {
    const start = this.at;
    pattern.lastIndex = start;
    if (!pattern.test(this.source)) return undefined;
    this.at = pattern.lastIndex;
    return this.source.slice(start, this.at);
  }

  private takeLineEnd(): boolean {
    if (!this.take(LINE_END)) return false;
    this.line++;
    return true;
  }

  private scan(): Token {
    this.skipBlanksAndComments();
    this.scannedStart = this.at;
    const first = this.source[this.at];
    if (first === undefined) return symbol('<eof>');
    if (first === '"' || first === "'") return this.quotedString(first);
    const name = this.take(NAME);
    if (name) return KEYWORDS.has(name) ? symbol(name) : { type: '<name>', text: name, value: name };
    const digits = this.take(NUMBER);
    if (digits) {
      const value = parseNumber(digits);
      if (value === undefined) throw this.error('malformed number', digits);
      return { type: '<number>', text: digits, value };
    }
    if (first === '.') return symbol('.'.repeat((this.take(DOTS) as Bytes).length));
    if (first === '[') {
      const opener = this.take(LONG_OPENER);
      if (opener) return this.longString(opener, 'string');
      const broken = this.take(BROKEN_OPENER);
      if (broken) throw this.error('invalid long string delimiter', broken);
    }
    return symbol(this.take(SYMBOL) as Bytes);
  }

  private skipBlanksAndComments(): void {
    for (;;) {
      spend(1);
      this.take(BLANKS);
      if (this.source.startsWith('--', this.at)) {
        this.at += 2;
        const opener = this.take(LONG_OPENER);
        if (opener) this.longString(opener, 'comment');
        else this.take(REST_OF_LINE);
      } else if (!this.takeLineEnd()) return;
    }
  }

  private longString(opener: Bytes, what: 'string' | 'comment'): Token {
    const closer = `]${opener.slice(1, -1)}]`;
    this.takeLineEnd();
    const end = findText(this.source, closer, this.at);
    const limit = end < 0 ? this.source.length : end;
    const lines = new StringBuilder('\n');
    do {
      const start = this.at;
      while (this.at < limit && this.source[this.at] !== '\n' && this.source[this.at] !== '\r') this.at++;
      lines.add(this.source.slice(start, this.at));
    } while (this.takeLineEnd());
    if (end < 0) throw this.error(`unfinished long ${what}`, '<eof>');
    const value = lines.build();
    this.at = end + closer.length;
    return { type: '<string>', text: opener + value + closer, value };
  }

  private quotedString(quote: Bytes): Token {
    let value = '';
    this.at++;
    for (;;) {
      spend(1);
      value += this.take(PLAIN_TEXT);
      const character = this.source[this.at++];
      if (character === quote) return { type: '<string>', text: quote + value + quote, value };
      if (character === undefined) throw this.error('unfinished string', '<eof>');
      if (character === '\n' || character === '\r') throw this.error('unfinished string', quote + value);
      value += character === '\\' ? this.escape(quote + value) : character;
    }
  }

  /** A backslash before any other character just drops out, so `\x41` is `x41`. */
  private escape(textSoFar: Bytes): Bytes {
    if (this.takeLineEnd()) return '\n';
    const code = this.take(BYTE_CODE);
    if (code) {
      if (Number(code) > 255) throw this.error('escape sequence too large', textSoFar);
      return String.fromCharCode(Number(code));
    }
    if (this.at === this.source.length) return '';
    const character = this.source[this.at++];
    return ESCAPES[character] ?? character;
  }
}

/** A zero byte has no text, as Lua takes it for no token at all. */
function symbol(type: string): Token {
  const code = type.charCodeAt(0);
  const isControl = code < 32 || code === 127;
  return { type, text: isControl ? (code === 0 ? '' : `char(${code})`) : type, value: type };
}
