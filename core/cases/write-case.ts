import { isUtf8 } from 'node:buffer';
import { type Bytes, toBuffer, toBytes, toText } from '../bytes';
import { showWord } from '../display';
import type { KeyChange } from '../key-snapshot';
import { formatWord } from '../quoting';
import { isError, type Reply } from '../reply';
import { isNil, textOf } from './match';

/** More changed keys, or longer ones, would make a case that nobody reads. */
const MAX_CHECKED_KEYS = 20;
const MAX_CHECKED_KEY_BYTES = 200;
const MAX_CHECK_LENGTH = 2000;

/** A run, to be written as a case. */
export interface SavedRun {
  name: string;
  now?: number;
  functionName?: Bytes;
  setup: Bytes[][];
  keys: Bytes[];
  args: Bytes[];
  reply: Reply;
  changes: KeyChange[];
}

function isText(bytes: Bytes): boolean {
  return isUtf8(toBuffer(bytes)) && !bytes.includes(toBytes('\ufffd'));
}

function quoted(bytes: Bytes): string {
  if (!isText(bytes)) return `{ hex: "${toBuffer(bytes).toString('hex')}" }`;
  const escapeUnit = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(toText(bytes)).replace(/[\x7f-\xa0\u2028\u2029\ufeff\ufffe\uffff]/g, escapeUnit);
}

/** Plain where YAML reads it back as it stands, also between brackets. */
function input(bytes: Bytes): string {
  return /^-?\w([\w.:/@+ -]*\w)?$/.test(bytes) && !/: |^null$/i.test(bytes) ? bytes : quoted(bytes);
}

function command(argv: Bytes[]): string {
  const line = argv.map((word) => (isText(word) ? showWord(word, Infinity) : formatWord(word))).join(' ');
  return /: | #|:$/.test(line) ? `'${line.replaceAll("'", "''")}'` : line;
}

/** Without the script's SHA1 and line, which change with each edit. */
function errorPart(text: Bytes): string {
  const lasting = text.replace(/ script: \w+(, on .*)?\.$/, '').replace(/^.*?\buser_(script|function):\d+: /, '');
  // An error is text: what follows a byte that is not is left out.
  return quoted(isText(lasting) ? lasting : lasting.replace(/[\x80-\xff].*/s, ''));
}

function expectation(reply: Reply): string {
  if (Array.isArray(reply)) return `[${reply.map(expectation).join(', ')}]`;
  if (isNil(reply)) return 'null';
  if (isError(reply)) return `{ error: ${errorPart(reply.text)} }`;
  return typeof reply === 'number' || typeof reply === 'bigint' ? `${reply}` : quoted(textOf(reply) ?? '');
}

/** A command that reads a changed key, and its reply. */
function checkOf({ key, after }: KeyChange): [argv: Bytes[], reply: string] {
  if (!after) return [['EXISTS', key], '0'];
  const { type, size, rows, partial } = after;
  const values = rows.map(({ value }) => value);
  if (type === 'array' || type === 'ReJSON-RL') {
    return [['TYPE', key], quoted(type)];
  }
  const length = { string: 'STRLEN', list: 'LLEN', set: 'SCARD', hash: 'HLEN', zset: 'ZCARD', stream: 'XLEN' }[type];
  const weight = rows.reduce((sum, { label = '', value }) => sum + label.length + value.length, 0);
  if (partial || type === 'stream' || weight > MAX_CHECK_LENGTH) return [[length, key], `${size}`];
  if (type === 'string') return [['GET', key], quoted(values[0])];
  if (type === 'list') return [['LRANGE', key, '0', '-1'], expectation(values)];
  if (type === 'set') return [['SMEMBERS', key], `{ unordered: ${expectation(values)} }`];
  if (type === 'zset')
    return [
      ['ZRANGE', key, '0', '-1', 'WITHSCORES'],
      expectation(rows.flatMap(({ label = '', value }) => [label, value])),
    ];
  return [
    ['HGETALL', key],
    `{ pairs: { ${rows.map(({ label = '', value }) => `${input(label)}: ${quoted(value)}`).join(', ')} } }`,
  ];
}

/** The lines of an item of `cases`, with no indentation before its dash. */
export function writeCase({ name, now, functionName, setup, keys, args, reply, changes }: SavedRun): string[] {
  const block = (field: string, lines: string[]): string[] =>
    lines.length > 0 ? [`${field}:`, ...lines.map((line) => `  ${line}`)] : [];
  const list = (field: string, items: Bytes[]): string[] =>
    items.length > 0 ? [`${field}: [${items.map(input).join(', ')}]`] : [];
  const checks = changes
    .filter(({ key }) => key.length <= MAX_CHECKED_KEY_BYTES)
    .slice(0, MAX_CHECKED_KEYS)
    .map(checkOf);
  const fields = [
    ...(now === undefined ? [] : [`now: ${now}`]),
    ...(functionName === undefined ? [] : [`function: ${input(functionName)}`]),
    ...block(
      'setup',
      setup.map((argv) => `- ${command(argv)}`),
    ),
    ...list('keys', keys),
    ...list('args', args),
    isError(reply) ? `error: ${errorPart(reply.text)}` : `reply: ${expectation(reply)}`,
    ...block(
      'after',
      checks.map(([argv, expected]) => `${command(argv)}: ${expected}`),
    ),
  ];
  return [`- name: ${input(toBytes(name))}`, ...fields.map((line) => `  ${line}`)];
}
