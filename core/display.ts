import { type Bytes, isText, toBytes, toText } from './bytes';
import type { KeySnapshot, KeyType, Row } from './key-snapshot';
import { quote, splitWords } from './quoting';

/** More of one value than fits a screen. The whole value can be opened as text. */
export const MAX_SHOWN_BYTES = 2000;

export function count(number: number, noun: string): string {
  // `toLocaleString` first loads its locale, which takes a short command a good part of its time.
  const digits = `${number}`.replace(/\B(?=(\d{3})+$)/g, ',');
  return `${digits} ${number === 1 ? noun : `${noun.replace(/ry$/, 'rie')}s`}`;
}

/** The one way to cut a value: `format` shows its start, which ends between characters, and its length follows. */
export function shorten(bytes: Bytes, limit: number, format: (start: Bytes) => string): string {
  if (bytes.length <= limit) return format(bytes);
  let end = limit;
  while (end > Math.max(limit - 3, 0) && (bytes.charCodeAt(end) & 0xc0) === 0x80) end--;
  return `${format(bytes.slice(0, end))}… (${count(bytes.length, 'byte')})`;
}

/** How much of two long values to skip, so that the next `limit` bytes of each show where they first differ. */
export function sharedStart(before: Bytes, after: Bytes, limit: number): number {
  let same = 0;
  while (same < before.length && before[same] === after[same]) same++;
  if (same < limit || before === after) return 0;
  let start = same - Math.ceil(limit / 10);
  while (start < same && (before.charCodeAt(start) & 0xc0) === 0x80) start++;
  return start;
}

/** In double quotes as redis-cli shows it, except that UTF-8 stays readable. A long value is cut. */
export function showBytes(bytes: Bytes, limit: number = MAX_SHOWN_BYTES): string {
  return shorten(bytes, limit, quoteText);
}

function quoteText(bytes: Bytes): string {
  if (!/[\x80-\xff]/.test(bytes) || !isText(bytes)) return quote(bytes);
  const invisible = /["\\\p{C}]|(?! )\p{Z}/gu;
  return `"${toText(bytes).replace(invisible, (character) => quote(toBytes(character)).slice(1, -1))}"`;
}

/** Like `showBytes`, with quotes only where they are needed. */
export function showWord(bytes: Bytes, limit?: number): string {
  return showBytes(bytes, limit).replace(/^"([^\s\\']+)"$/, '$1');
}

/** The first `most` words of a command, each cut to `limit` bytes. */
export function showWords(words: readonly Bytes[], most: number, limit: number): string {
  const shown = words.slice(0, most).map((word) => showWord(word, limit));
  return shown.join(' ') + (words.length > most ? ` … ${words.length - most} more` : '');
}

/** Names and replies are users' text, and must not steer a terminal. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, (control) => `\\x${control.charCodeAt(0).toString(16).padStart(2, '0')}`);
}

export function showDuration(ms: number): string {
  const units: [name: string, size: number][] = [
    ['d', 86_400_000],
    ['h', 3_600_000],
    ['min', 60_000],
    ['s', 1000],
  ];
  const [name, size] = units.find(([, size]) => ms >= (size === 1000 ? size : 2 * size)) ?? ['ms', 1];
  const amount = ms / size;
  return `${amount < 10 ? Number(amount.toPrecision(2)) : Math.round(amount)} ${name}`;
}

const ELEMENTS: Record<KeyType, string> = {
  string: 'byte',
  list: 'element',
  hash: 'field',
  set: 'member',
  zset: 'member',
  stream: 'entry',
  array: 'item',
  'ReJSON-RL': 'value',
};
const WRITTEN_FOR_PEOPLE: KeyType[] = ['zset', 'stream', 'ReJSON-RL'];

/** Such as `hash, 3 fields, expires in 60 s`. */
export function describeKey({ type, size, ttl }: KeySnapshot): string {
  return `${type}, ${count(size, ELEMENTS[type])}${ttl === undefined ? '' : `, expires in ${showDuration(ttl)}`}`;
}

/** A row's value. A score, a stream entry's fields and a JSON value are already written for people. */
export function showRowValue({ type }: KeySnapshot, { value, expiresAt }: Row, limit = MAX_SHOWN_BYTES): string {
  const fields = type === 'stream' && value.includes('\\x') ? splitWords(value) : undefined;
  const written = fields ? toBytes(fields.map((word) => showWord(word, Infinity)).join(' ')) : value;
  const text = shorten(written, limit, WRITTEN_FOR_PEOPLE.includes(type) ? toText : quoteText);
  const expiry = expiresAt === undefined ? undefined : new Date(expiresAt).toJSON();
  return expiry ? `${text} (expires ${expiry})` : text;
}

/** The first and last cells are aligned to the left, and the figures between them to the right. */
export function alignColumns(rows: string[][]): string[] {
  const widths = rows[0]?.map((_, at) => rows.reduce((width, row) => Math.max(width, row[at].length), 0)) ?? [];
  const pad = (cell: string, at: number): string => {
    if (at === 0) return cell.padEnd(widths[at]);
    return at === widths.length - 1 ? cell : cell.padStart(widths[at]);
  };
  return rows.map((row) =>
    printable(
      row
        .map(pad)
        .filter((_, at) => widths[at] > 0)
        .join('  ')
        .trimEnd(),
    ),
  );
}
