import { type Bytes, isText, toBuffer, toBytes, toText } from '../bytes';
import { cached } from '../cached';
import { showWord } from '../display';
import { formatWord } from '../quoting';
import { isError, isNil, type Reply } from '../reply';
import { withoutScriptName } from '../script/error-text';
import { textOf } from './match';

/** YAML allows a key of at most 1,024 characters, unless `?` stands before it. */
const MAX_PLAIN_KEY = 1000;

/** A command that reads a key after the run, and its reply. */
export interface SavedCheck {
  db: number;
  argv: Bytes[];
  reply: Reply;
  /** How to match a reply whose order a server may choose. With `has`, `reply` is only some pairs, or a list of such. */
  order?: 'unordered' | 'pairs' | 'has';
}

/** A run, to be written as a case. */
export interface SavedRun {
  name: string;
  /** An address, relative to the case file. It is left out for the file's own script. */
  script?: string;
  now?: number;
  functionName?: Bytes;
  setup: Bytes[][];
  keys: Bytes[];
  args: Bytes[];
  reply: Reply;
  checks: SavedCheck[];
}

function isWritable(bytes: Bytes): boolean {
  return isText(bytes) && !bytes.includes(toBytes('\ufffd'));
}

function quoted(bytes: Bytes): string {
  if (!isWritable(bytes)) return `{ hex: "${toBuffer(bytes).toString('hex')}" }`;
  const escapeUnit = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(toText(bytes)).replace(/[\x7f-\xa0\u2028\u2029\ufeff\ufffe\uffff]/g, escapeUnit);
}

/** Plain where YAML reads it back as it stands, also between brackets. */
function input(bytes: Bytes): string {
  return /^-?\w([\w.:/@+ -]*\w)?$/.test(bytes) && !/: |^null$/i.test(bytes) ? bytes : quoted(bytes);
}

function command(argv: Bytes[]): string {
  const line = argv.map((word) => (isWritable(word) ? showWord(word, Infinity) : formatWord(word))).join(' ');
  return /: | #|:$/.test(line) ? `'${line.replaceAll("'", "''")}'` : line;
}

/** Without the script's SHA1 and line, which change with each edit. */
function errorPart(text: Bytes): string {
  const lasting = withoutScriptName(text).replace(/^.*?\buser_(script|function):\d+: /, '');
  // An error is text: what follows a byte that is not is left out.
  return quoted(isWritable(lasting) ? lasting : lasting.replace(/[\x80-\xff].*/s, ''));
}

function expectation(reply: Reply): string {
  if (Array.isArray(reply)) return `[${reply.map(expectation).join(', ')}]`;
  if (isNil(reply)) return 'null';
  if (isError(reply)) return `{ error: ${errorPart(reply.text)} }`;
  return typeof reply === 'number' || typeof reply === 'bigint' ? `${reply}` : quoted(textOf(reply) ?? '');
}

function pairsExpectation(form: 'pairs' | 'has', items: Reply[]): string {
  if (Array.isArray(items[0])) return `[${items.map((item) => pairsExpectation(form, item as Reply[])).join(', ')}]`;
  const pairs = items.flatMap((name, at) =>
    at % 2 === 0 ? `${input(name as Bytes)}: ${expectation(items[at + 1])}` : [],
  );
  return `{ ${form}: { ${pairs.join(', ')} } }`;
}

function checkLines({ argv, reply, order }: SavedCheck): string[] {
  let expected = expectation(reply);
  if (order === 'unordered') expected = `{ unordered: ${expected} }`;
  else if (order) expected = pairsExpectation(order, reply as Reply[]);
  const line = command(argv);
  return line.length > MAX_PLAIN_KEY ? [`? ${line}`, `: ${expected}`] : [`${line}: ${expected}`];
}

const indent = (lines: string[]): string[] => lines.map((line) => `  ${line}`);
const block = (field: string, lines: string[]): string[] => (lines.length > 0 ? [`${field}:`, ...indent(lines)] : []);
const item = ([first, ...rest]: string[]): string[] => [`- ${first}`, ...indent(rest)];

/** The lines of an item of `cases`, with no indentation before its dash. */
export function writeCase({ name, script, now, functionName, setup, keys, args, reply, checks }: SavedRun): string[] {
  const list = (field: string, items: Bytes[]): string[] =>
    items.length > 0 ? [`${field}: [${items.map(input).join(', ')}]`] : [];
  const byDb = new Map<number, SavedCheck[]>([[0, []]]);
  for (const check of checks) cached(byDb, check.db, () => []).push(check);
  const result = isError(reply) ? `error: ${errorPart(reply.text)}` : `reply: ${expectation(reply)}`;
  // The keys of each other database are checked in a step that selects it.
  const steps = [...byDb].map(([db, own]) => [
    db === 0 ? result : `command: SELECT ${db}`,
    ...block('after', own.flatMap(checkLines)),
  ]);
  return item([
    `name: ${input(toBytes(name))}`,
    ...(script === undefined ? [] : [`script: ${/^[\w./#-]+$/.test(script) ? script : quoted(toBytes(script))}`]),
    ...(now === undefined ? [] : [`now: ${now}`]),
    ...(functionName === undefined ? [] : [`function: ${input(functionName)}`]),
    ...block(
      'setup',
      setup.map((argv) => `- ${command(argv)}`),
    ),
    ...list('keys', keys),
    ...list('args', args),
    ...(steps.length === 1 ? steps[0] : block('steps', steps.flatMap(item))),
  ]);
}
