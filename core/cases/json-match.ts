import { type Bytes, isText, toBytes, toText } from '../bytes';

export const JSON_NUMBER = /^(-?)(0|[1-9]\d*)(?:\.(\d+))?(?:[eE]([-+]?\d+))?$/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/**
 * One spelling for all JSON texts of one value: keys in order, no spaces, and numbers that keep all their digits. There
 * is none for bytes that are not JSON.
 */
export function canonicalJson(bytes: Bytes): Bytes | undefined {
  if (!isText(bytes)) return undefined;
  const text = toText(bytes);
  try {
    JSON.parse(text);
    // JSON.parse rounds long numbers, so they are read as strings. A first letter tells the two apart.
    const marked = text.replace(STRING_OR_NUMBER, (token) =>
      token[0] === '"' ? `"s${token.slice(1)}` : `"n${token}"`,
    );
    return toBytes(spell(JSON.parse(marked)));
  } catch {
    return undefined;
  }
}

function spell(value: unknown): string {
  if (typeof value === 'string') return value[0] === 's' ? JSON.stringify(value.slice(1)) : spellNumber(value.slice(1));
  if (Array.isArray(value)) return `[${value.map(spell).join(',')}]`;
  if (typeof value !== 'object' || value === null) return `${value}`;
  const members = Object.entries(value).map(([key, member]) => `${spell(key)}:${spell(member)}`);
  return `{${members.sort().join(',')}}`;
}

/** As JavaScript writes it, unless that loses a digit. */
function spellNumber(token: string): string {
  const short = `${Number(token)}`;
  const exact = exactNumber(token);
  return exactNumber(short) === exact ? short : exact;
}

function exactNumber(token: string): string {
  const [, sign, whole = '', fraction = '', exponent = '0'] = JSON_NUMBER.exec(token) ?? [];
  const all = (whole + fraction).replace(/^0+/, '');
  let length = all.length;
  while (all[length - 1] === '0') length--;
  const power = Number(exponent) - fraction.length + all.length - length;
  return length === 0 ? '0' : `${sign}${all.slice(0, length)}${power === 0 ? '' : `e${power}`}`;
}
