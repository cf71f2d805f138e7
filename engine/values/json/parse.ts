// Reads JSON as the JSON module does: with 64-bit integers, its rounding of long fractions, and its error texts.
import { type Bytes, detach, toBytes } from '../../../core/bytes';
import { ReplyError } from '../../errors';
import { Dict } from '../../keyspace/dict';
import { type FloatType, JsonArray, roundToType } from './array';
import { isNumber, type Json, type JsonObject, MAX_DEPTH } from './tree';

const ESCAPES: Record<string, Bytes> = { '"': '"', '\\': '\\', '/': '/', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' };
const WORDS: Record<string, [Bytes, Json]> = { n: ['null', null], t: ['true', true], f: ['false', false] };
const PLAIN_TEXT = /[ !#-[\]-\xff]*/y;
const DIGITS = /\d*/y;
const UINT64_MAX = 2n ** 64n - 1n;

/** `floatType` is JSON.SET's FPHA: the numbers of arrays are rounded to it. Throws an error with no code. */
export function parseJson(text: Bytes, floatType?: FloatType): Json {
  return new Parser(text, floatType).document();
}

/** The module keeps 64 bits of digits and scales them in one step, so the last bit can differ from the nearest. */
function scale(digits: string, exponent: number): number {
  const significant = digits.replace(/^0+/, '');
  const kept = significant.slice(0, BigInt(significant.slice(0, 20)) > UINT64_MAX ? 19 : 20);
  let value = Number(kept);
  let power = exponent + significant.length - kept.length;
  for (; power < -308 && value !== 0; power += 308) value /= 1e308;
  if (value === 0) return 0;
  return power < 0 ? value / Number(`1e${-power}`) : value * Number(`1e${Math.min(power, 309)}`);
}

class Parser {
  private at = 0;

  constructor(
    private readonly text: Bytes,
    private readonly floatType: FloatType | undefined,
  ) {}

  document(): Json {
    const value = this.value(1);
    if (this.peek() !== undefined) throw this.errorAtNext('trailing characters');
    return value;
  }

  private value(depth: number): Json {
    const first = this.require('a value');
    if (first === '"') return this.string();
    if (first === '-' || (first >= '0' && first <= '9')) return this.number();
    if (first === '[' || first === '{') {
      if (depth >= MAX_DEPTH) throw this.errorAtNext('recursion limit exceeded');
      this.at++;
      return first === '[' ? this.array(depth) : this.object(depth);
    }
    if (!WORDS[first]) throw this.errorAtNext('expected value');
    const [word, value] = WORDS[first];
    for (const letter of word) if (this.take('a value') !== letter) throw this.error('expected ident');
    return value;
  }

  private array(depth: number): JsonArray {
    const array = new JsonArray();
    const { floatType } = this;
    while (this.hasNext(']', 'a list', array.items.length === 0)) {
      const item = this.value(depth + 1);
      if (floatType && isNumber(item) && (array.items.length === 0 || array.itemType === floatType)) {
        const rounded = roundToType(floatType === 'F64' ? Number(item) : Math.fround(Number(item)), floatType);
        if (!Number.isFinite(rounded)) {
          if (this.peek() === ']' || this.peek() === ',') this.at++;
          throw this.error(`value out of range for ${floatType}`);
        }
        array.itemType = floatType;
        array.items.push(rounded);
      } else {
        array.push(item);
      }
    }
    return array;
  }

  private object(depth: number): JsonObject {
    const object: JsonObject = new Dict();
    while (this.hasNext('}', 'an object', object.size === 0)) {
      if (this.peek() !== '"') throw this.errorAtNext('key must be a string');
      const name = this.string();
      if (this.require('an object') !== ':') throw this.errorAtNext('expected `:`');
      this.at++;
      object.set(name, this.value(depth + 1));
    }
    return object;
  }

  /** Passes the comma before the next element, or the closing bracket. */
  private hasNext(closer: string, container: string, isFirst: boolean): boolean {
    const next = this.require(container);
    if (next === closer) {
      this.at++;
      return false;
    }
    if (isFirst) return true;
    if (next !== ',') throw this.errorAtNext(`expected \`,\` or \`${closer}\``);
    this.at++;
    if (this.require('a value') === closer) throw this.errorAtNext('trailing comma');
    return true;
  }

  private string(): Bytes {
    this.at++;
    let result = '';
    for (;;) {
      result += this.match(PLAIN_TEXT);
      const next = this.take('a string');
      if (next === '"') return detach(result);
      if (next !== '\\') throw this.error('control character (\\u0000-\\u001F) found while parsing a string');
      const letter = this.take('a string');
      if (letter !== 'u' && !ESCAPES[letter]) throw this.error('invalid escape');
      result += ESCAPES[letter] ?? this.unicodeEscape();
    }
  }

  private unicodeEscape(): Bytes {
    const isLow = (unit: number): boolean => unit >= 0xdc00 && unit <= 0xdfff;
    const units = [this.hexUnit()];
    if (units[0] >= 0xd800 && units[0] <= 0xdbff) {
      for (const letter of '\\u')
        if (this.take('a string') !== letter) throw this.error('unexpected end of hex escape');
      units.push(this.hexUnit());
    }
    if (units.length === 1 ? isLow(units[0]) : !isLow(units[1]))
      throw this.error('lone leading surrogate in hex escape');
    return toBytes(String.fromCharCode(...units));
  }

  private hexUnit(): number {
    let digits = '';
    while (digits.length < 4) digits += this.take('a string');
    if (!/^[\da-f]{4}$/i.test(digits)) throw this.error('invalid escape');
    return Number.parseInt(digits, 16);
  }

  private number(): bigint | number {
    const negative = this.skip('-');
    const whole = this.digits();
    if (whole.length > 1 && whole[0] === '0') {
      this.at -= whole.length - 1;
      throw this.errorAtNext('invalid number');
    }
    const fraction = this.skip('.') ? this.digits() : '';
    let exponent: number | undefined;
    if (this.skip('e') || this.skip('E'))
      exponent = (!this.skip('+') && this.skip('-') ? -1 : 1) * Number(this.digits());
    if (fraction === '' && exponent === undefined && whole.length <= 20) {
      const size = BigInt(whole);
      if (negative ? size > 0n && size <= 2n ** 63n : size <= UINT64_MAX) return negative ? -size : size;
    }
    const size = scale(whole + fraction, (exponent ?? 0) - fraction.length);
    if (size === Infinity) throw this.error('number out of range');
    return negative ? -size : size;
  }

  private digits(): string {
    const digits = this.match(DIGITS);
    if (digits !== '') return digits;
    this.take('a value');
    throw this.error('invalid number');
  }

  private match(pattern: RegExp): Bytes {
    const start = this.at;
    pattern.lastIndex = start;
    pattern.test(this.text);
    this.at = pattern.lastIndex;
    return this.text.slice(start, this.at);
  }

  private skip(character: string): boolean {
    const found = this.text[this.at] === character;
    if (found) this.at++;
    return found;
  }

  /** The next character that is not blank. */
  private peek(): string | undefined {
    let next = this.text[this.at];
    while (next === ' ' || next === '\n' || next === '\t' || next === '\r') next = this.text[++this.at];
    return next;
  }

  private require(within: string): string {
    const next = this.peek();
    if (next === undefined) throw this.error(`EOF while parsing ${within}`);
    return next;
  }

  private take(within: string): string {
    if (this.at >= this.text.length) throw this.error(`EOF while parsing ${within}`);
    return this.text[this.at++];
  }

  private errorAtNext(message: string): ReplyError {
    this.at++;
    return this.error(message);
  }

  private error(message: string): ReplyError {
    const lines = this.text.slice(0, this.at).split('\n');
    return new ReplyError(`${message} at line ${lines.length} column ${lines[lines.length - 1].length}`);
  }
}
