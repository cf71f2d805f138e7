import { type Bytes, detach, toBytes } from '../../../core/bytes';
import { chargeString, type LuaError, type LuaValue, libraryError, parseNumber, spend, substring } from '../runtime';
import { JSON_NULL } from './json-settings';

/** As cjson's messages name them. A fault in the text is a token too, named for the fault. */
export type Token =
  | 'T_OBJ_BEGIN'
  | 'T_OBJ_END'
  | 'T_ARR_BEGIN'
  | 'T_ARR_END'
  | 'T_COLON'
  | 'T_COMMA'
  | 'T_END'
  | 'T_STRING'
  | 'T_NUMBER'
  | 'T_BOOLEAN'
  | 'T_NULL'
  | 'invalid token'
  | 'invalid number'
  | 'invalid escape code'
  | 'invalid unicode escape code'
  | 'unexpected end of string';

const ESCAPES: Record<string, Bytes> = { '"': '"', '\\': '\\', '/': '/', b: '\b', t: '\t', n: '\n', f: '\f', r: '\r' };
const UNICODE_ESCAPE = /\\u(d[89ab][\da-f]{2})\\u(d[c-f][\da-f]{2})|\\u(?!d[89a-f])([\da-f]{4})/iy;

/** The starts of numbers that JSON forbids, and C's `strtod` takes. */
const NON_JSON_NUMBER = /\+|-?(?:0[x\d]|inf|nan)/iy;
const C_NUMBER =
  /[+-]?(?:0x(?:[\da-f]+\.?[\da-f]*|\.[\da-f]+)(?:p[+-]?\d+)?|(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|inf(?:inity)?|nan(?:\(\w*\))?)/iy;

/** Up to 15 digits, and ten to the power of as many, are exact in a double. */
const POWERS_OF_TEN = Array.from({ length: 16 }, (_: unknown, power: number): number => Number(`1e${power}`));

const isDigit = (byte: number): boolean => byte >= 0x30 && byte <= 0x39;

/** Pieces of the text would keep all of it alive. */
function joined(pieces: Bytes): Bytes {
  chargeString(pieces.length);
  return detach(pieces);
}

/** Splits JSON into tokens. As in C, a zero byte ends the text. */
export class JsonTokens {
  at = 0;
  /** The value of the last string, number, boolean or null. */
  value: LuaValue = undefined;
  private start = 0;

  constructor(
    private readonly text: Bytes,
    private readonly takesAnyNumber: boolean,
  ) {}

  next(): Token {
    let byte = this.byteAt(this.at);
    while (byte === 0x20 || byte === 0x0a || byte === 0x0d || byte === 0x09) byte = this.byteAt(++this.at);
    this.start = this.at++;
    switch (byte) {
      case 0x22:
        return this.string();
      case 0x2c:
        return 'T_COMMA';
      case 0x3a:
        return 'T_COLON';
      case 0x7b:
        return 'T_OBJ_BEGIN';
      case 0x7d:
        return 'T_OBJ_END';
      case 0x5b:
        return 'T_ARR_BEGIN';
      case 0x5d:
        return 'T_ARR_END';
      case 0:
        return 'T_END';
    }
    if (isDigit(byte) || byte === 0x2d) return this.plainNumber() ? 'T_NUMBER' : this.anyNumber();
    if (this.word('true', true) || this.word('false', false)) return 'T_BOOLEAN';
    if (this.word('null', JSON_NULL)) return 'T_NULL';
    return this.takesAnyNumber && this.match(NON_JSON_NUMBER, this.start) ? this.anyNumber() : 'invalid token';
  }

  unexpected(found: Token, expected: string): LuaError {
    return libraryError(`Expected ${expected} but found ${found} at character ${this.start + 1}`);
  }

  private byteAt(at: number): number {
    return at < this.text.length ? this.text.charCodeAt(at) : 0;
  }

  private match(pattern: RegExp, at: number): RegExpExecArray | null {
    pattern.lastIndex = at;
    return pattern.exec(this.text);
  }

  private word(word: Bytes, value: LuaValue): boolean {
    if (!this.text.startsWith(word, this.start)) return false;
    this.at = this.start + word.length;
    this.value = value;
    return true;
  }

  /** Reads the usual short number with no exponent, where one division rounds correctly. */
  private plainNumber(): boolean {
    const negative = this.byteAt(this.start) === 0x2d;
    const first = negative ? this.start + 1 : this.start;
    let at = first;
    let digits = 0;
    let point = -1;
    let byte = this.byteAt(at);
    if (!isDigit(byte) || (byte === 0x30 && isDigit(this.byteAt(at + 1)))) return false;
    for (; isDigit(byte) || (byte === 0x2e && point < 0); byte = this.byteAt(++at)) {
      if (byte === 0x2e) point = at + 1;
      else digits = digits * 10 + (byte - 0x30);
    }
    if (at - first >= POWERS_OF_TEN.length || (byte | 0x20) === 0x65 || (byte | 0x20) === 0x78) return false;
    const size = point < 0 ? digits : digits / POWERS_OF_TEN[at - point];
    this.value = negative ? -size : size;
    this.at = at;
    return true;
  }

  private anyNumber(): Token {
    const found = this.match(C_NUMBER, this.start);
    if (!found || (!this.takesAnyNumber && this.match(NON_JSON_NUMBER, this.start))) return 'invalid number';
    this.at = this.start + found[0].length;
    this.value = parseNumber(found[0]);
    return 'T_NUMBER';
  }

  private string(): Token {
    let decoded = '';
    for (let from = this.at, at = from; ; ) {
      const byte = this.byteAt(at);
      if (byte === 0x22) {
        this.value = decoded === '' ? substring(this.text, from, at) : joined(decoded + this.text.slice(from, at));
        this.at = at + 1;
        return 'T_STRING';
      }
      if (byte === 0) return this.fault('unexpected end of string', at);
      if (byte !== 0x5c) {
        at++;
        continue;
      }
      const escaped = this.escape(at);
      if (escaped === undefined) {
        return this.fault(this.text[at + 1] === 'u' ? 'invalid unicode escape code' : 'invalid escape code', at);
      }
      decoded += this.text.slice(from, at) + escaped;
      at = this.at;
      from = at;
    }
  }

  private escape(at: number): Bytes | undefined {
    spend(1);
    const letter = this.text[at + 1];
    this.at = at + 2;
    if (letter !== 'u') return ESCAPES[letter];
    const found = this.match(UNICODE_ESCAPE, at);
    if (!found || found[0].includes('U')) return undefined;
    this.at = at + found[0].length;
    const units = found[3] ? [found[3]] : [found[1], found[2]];
    return toBytes(String.fromCharCode(...units.map((unit: string): number => Number.parseInt(unit, 16))));
  }

  private fault(token: Token, at: number): Token {
    this.start = at;
    return token;
  }
}
