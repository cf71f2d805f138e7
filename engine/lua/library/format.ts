// `string.format`, with the conversions of C's `sprintf`.
import type { Bytes } from '../../../core/bytes';
import { cached } from '../../../core/cached';
import { argumentError, checkInteger, checkNumber, checkString } from '../arguments';
import { cString, libraryError } from '../errors';
import { castToUnsigned, formatFloat } from '../numbers';
import { changeInBatches, joinStrings, substring } from '../strings';
import type { LuaValue } from '../values';
import { charge, chargeString, spend, spendOnBytes } from '../vm/running';

interface Conversion {
  flags: string;
  width: number;
  precision: number | undefined;
  letter: string;
}

const MODIFIERS = /([-+ #0]*)(\d{0,2})(?:\.(\d{0,2}))?/y;
const MAX_FLAGS = 5;

/** A template as the text before each conversion, the conversions, and the text after the last. */
interface Template {
  texts: Bytes[];
  conversions: Conversion[];
}

/** Scripts use a few short templates many times. */
const CACHED_TEMPLATES = 200;
const CACHED_LENGTH = 200;
const templates = new Map<Bytes, Template>();

export function format(args: LuaValue[]): Bytes {
  const { texts, conversions } = templateFor(checkString(args, 0));
  let result = texts[0];
  for (let index = 1; index <= conversions.length; index++) {
    spend(1);
    charge('formatItem');
    if (index >= args.length) throw argumentError(index, 'no value');
    result = joinStrings(joinStrings(result, convert(conversions[index - 1], args, index)), texts[index]);
  }
  chargeString(result.length);
  return result;
}

function templateFor(source: Bytes): Template {
  if (source.length > CACHED_LENGTH) return readTemplate(source);
  if (templates.size >= CACHED_TEMPLATES) templates.clear();
  return templates.get(source) ?? cached(templates, source, () => readTemplate(source));
}

function readTemplate(source: Bytes): Template {
  spendOnBytes(source.length);
  const template: Template = { texts: [], conversions: [] };
  let text = '';
  let at = 0;
  for (let mark = source.indexOf('%'); mark >= 0; mark = source.indexOf('%', at)) {
    spend(1);
    text = joinStrings(text, source.slice(at, mark));
    at = mark + 1;
    if (source[at] === '%') {
      text += source[at++];
      continue;
    }
    MODIFIERS.lastIndex = at;
    const [all, flags, width, precision] = MODIFIERS.exec(source) as RegExpExecArray;
    at += all.length;
    const letter = source.charAt(at++);
    template.texts.push(text);
    template.conversions.push({
      flags,
      width: Number(width),
      precision: precision === undefined ? undefined : Number(precision),
      letter,
    });
    text = '';
  }
  template.texts.push(joinStrings(text, source.slice(at)));
  return template;
}

function convert(conversion: Conversion, args: LuaValue[], index: number): Bytes {
  const { letter, precision } = conversion;
  if (conversion.flags.length > MAX_FLAGS) throw libraryError('invalid format (repeated flags)');
  switch (letter) {
    case 's': {
      const text = checkString(args, index);
      // A long string bypasses `sprintf`, and so keeps its zero bytes.
      return precision === undefined && text.length >= 100
        ? text
        : pad(conversion, cString(precision === undefined ? text : substring(text, 0, precision)));
    }
    case 'd':
    case 'i':
      return signedInteger(conversion, checkInteger(args, index));
    case 'o':
    case 'u':
    case 'x':
    case 'X':
      return unsignedInteger(conversion, checkNumber(args, index));
    case 'e':
    case 'E':
    case 'f':
    case 'g':
    case 'G':
      return float(conversion, checkNumber(args, index));
    case 'c': {
      const code = checkNumber(args, index);
      return cString(pad(conversion, String.fromCharCode(Math.abs(code) < 2 ** 31 ? code & 255 : 0)));
    }
    case 'q':
      return quote(checkString(args, index));
    default:
      if (letter >= '0' && letter <= '9') throw libraryError('invalid format (width or precision too long)');
      throw libraryError(`invalid option '%${cString(letter)}' to 'format'`);
  }
}

function pad({ flags, width }: Conversion, text: Bytes): Bytes {
  if (text.length >= width) return text;
  return flags.includes('-') ? text.padEnd(width) : text.padStart(width);
}

/** The flag `0` puts its zeros between the prefix and the digits. */
function padNumber(conversion: Conversion, prefix: string, digits: string, mayFill: boolean): Bytes {
  const { flags, width } = conversion;
  const fills = mayFill && flags.includes('0') && !flags.includes('-');
  return pad(conversion, prefix + (fills ? digits.padStart(width - prefix.length, '0') : digits));
}

function signOf({ flags }: Conversion, isNegative: boolean): string {
  if (isNegative) return '-';
  if (flags.includes('+')) return '+';
  return flags.includes(' ') ? ' ' : '';
}

function withPrecision(digits: string, precision: number | undefined): string {
  if (precision === undefined) return digits;
  return precision === 0 && digits === '0' ? '' : digits.padStart(precision, '0');
}

function signedInteger(conversion: Conversion, value: number): Bytes {
  const size = Math.abs(value);
  if (size < 2 ** 53 && conversion.width === 0 && conversion.flags === '' && conversion.precision === undefined)
    return `${value}`;
  const digits = withPrecision(`${size < 2 ** 53 ? size : BigInt(size)}`, conversion.precision);
  return padNumber(conversion, signOf(conversion, value < 0), digits, conversion.precision === undefined);
}

/** As a bigint where a double would not print all its digits. */
function exactUnsigned(value: number): number | bigint {
  if (value >= 0 && value < 2 ** 53) return Math.trunc(value);
  return BigInt.asUintN(64, BigInt(castToUnsigned(value)));
}

function unsignedInteger(conversion: Conversion, value: number): Bytes {
  const { flags, letter, precision } = conversion;
  const plain = exactUnsigned(value).toString(letter === 'o' ? 8 : letter === 'u' ? 10 : 16);
  let digits = withPrecision(letter === 'X' ? plain.toUpperCase() : plain, precision);
  let prefix = '';
  if (flags.includes('#') && letter === 'o' && digits[0] !== '0') digits = `0${digits}`;
  if (flags.includes('#') && (letter === 'x' || letter === 'X') && plain !== '0') prefix = `0${letter}`;
  return padNumber(conversion, prefix, digits, precision === undefined);
}

function float(conversion: Conversion, value: number): Bytes {
  const { flags, letter, precision = 6 } = conversion;
  charge('floatToString');
  const style = letter.toLowerCase() as 'e' | 'f' | 'g';
  const lowerCase = formatFloat(value, style, precision, flags.includes('#'));
  const text = style === letter ? lowerCase : lowerCase.toUpperCase();
  const isNegative = text[0] === '-';
  return padNumber(
    conversion,
    signOf(conversion, isNegative),
    isNegative ? text.slice(1) : text,
    Number.isFinite(value),
  );
}

const QUOTED: Record<string, Bytes> = { '\r': '\\r', '\0': '\\000' };

function quote(text: Bytes): Bytes {
  const escaped = changeInBatches(text, (batch) =>
    batch.replace(/["\\\n\r\0]/g, (byte) => QUOTED[byte] ?? `\\${byte}`),
  );
  return joinStrings('"', joinStrings(escaped, '"'));
}
