// `string.format`, with the conversions of C's `sprintf`.
import type { Bytes } from '../../../core/bytes';
import { argumentError, checkInteger, checkNumber, checkString } from '../arguments';
import { cString, libraryError } from '../errors';
import { castToLong, formatFloat } from '../numbers';
import { changeInBatches, joinStrings } from '../strings';
import type { LuaValue } from '../values';
import { spend, spendOnBytes } from '../vm/running';

interface Conversion {
  flags: string;
  width: number;
  precision: number | undefined;
  letter: string;
}

const MODIFIERS = /([-+ #0]*)(\d{0,2})(?:\.(\d{0,2}))?/y;
const MAX_FLAGS = 5;

export function format(args: LuaValue[]): Bytes {
  const template = checkString(args, 0);
  spendOnBytes(template.length);
  let result = '';
  let at = 0;
  let index = 0;
  for (let mark = template.indexOf('%'); mark >= 0; mark = template.indexOf('%', at)) {
    spend(1);
    result = joinStrings(result, template.slice(at, mark));
    at = mark + 1;
    if (template[at] === '%') {
      result += template[at++];
      continue;
    }
    if (++index >= args.length) throw argumentError(index, 'no value');
    const conversion: Conversion = { flags: '', width: 0, precision: undefined, letter: '' };
    if (template[at] <= '9') at = readModifiers(template, at, conversion);
    conversion.letter = template.charAt(at++);
    result = joinStrings(result, convert(conversion, args, index));
  }
  return joinStrings(result, template.slice(at));
}

function readModifiers(template: Bytes, start: number, conversion: Conversion): number {
  MODIFIERS.lastIndex = start;
  const [all, flags, width, precision] = MODIFIERS.exec(template) as RegExpExecArray;
  const end = start + all.length;
  if (flags.length > MAX_FLAGS) throw libraryError('invalid format (repeated flags)');
  if (template[end] >= '0' && template[end] <= '9') throw libraryError('invalid format (width or precision too long)');
  conversion.flags = flags;
  conversion.width = Number(width);
  conversion.precision = precision === undefined ? undefined : Number(precision);
  return end;
}

function convert(conversion: Conversion, args: LuaValue[], index: number): Bytes {
  const { letter, precision } = conversion;
  switch (letter) {
    case 's': {
      const text = checkString(args, index);
      // A long string bypasses `sprintf`, and so keeps its zero bytes.
      return precision === undefined && text.length >= 100 ? text : pad(conversion, cString(text.slice(0, precision)));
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
  const digits = withPrecision(`${size < 2 ** 53 ? size : BigInt(size)}`, conversion.precision);
  return padNumber(conversion, signOf(conversion, value < 0), digits, conversion.precision === undefined);
}

/** C's cast to an unsigned 64-bit integer, on x86. */
function castToUnsigned(value: number): number | bigint {
  if (value >= 0 && value < 2 ** 53) return Math.trunc(value);
  if (value >= 2 ** 64) return 0;
  return BigInt.asUintN(64, BigInt(value >= 2 ** 63 ? value : castToLong(value)));
}

function unsignedInteger(conversion: Conversion, value: number): Bytes {
  const { flags, letter, precision } = conversion;
  const plain = castToUnsigned(value).toString(letter === 'o' ? 8 : letter === 'u' ? 10 : 16);
  let digits = withPrecision(letter === 'X' ? plain.toUpperCase() : plain, precision);
  let prefix = '';
  if (flags.includes('#') && letter === 'o' && digits[0] !== '0') digits = `0${digits}`;
  if (flags.includes('#') && (letter === 'x' || letter === 'X') && plain !== '0') prefix = `0${letter}`;
  return padNumber(conversion, prefix, digits, precision === undefined);
}

function float(conversion: Conversion, value: number): Bytes {
  const { flags, letter, precision = 6 } = conversion;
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
