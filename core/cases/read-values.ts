import { closest, distance } from 'fastest-levenshtein';
import schema from '../../schemas/case.schema.json';
import { type Bytes, toBytes } from '../bytes';
import { splitCommand, UNCLOSED_QUOTE } from '../quoting';
import { type Budget, type Expectation, MAX_CLOCK_MS } from './case';
import { canonicalJson, JSON_NUMBER } from './json-match';
import { type Entry, entriesOf, isEmpty, Mistake, type YamlNode } from './yaml-tree';

const YAML_NULL = /^(null|Null|NULL|~)$/;
const YAML_BOOLEAN = /^(true|True|TRUE|false|False|FALSE)$/;
const NOT_ASCII = /[^\0-\x7f]/;

/** The fields of a mapping, which must all be among the `properties` of its schema. */
export function readFields<Name extends string>(
  node: YamlNode,
  what: string,
  properties: Record<Name, unknown>,
): Partial<Record<Name, Entry>> {
  if (node.kind !== 'map') {
    throw new Mistake(`${what} must be a mapping, with the fields ${Object.keys(properties).join(', ')}`, node.start);
  }
  const fields: Partial<Record<Name, Entry>> = {};
  for (const entry of entriesOf(node)) {
    const name = readText(entry.key, 'the name of a field');
    if (!Object.hasOwn(properties, name)) {
      const known = Object.keys(properties);
      const typed = name.toLowerCase().slice(0, 40);
      const nearest = closest(typed, known);
      const advice = distance(typed, nearest) <= 2 ? `did you mean "${nearest}"?` : `use ${known.join(', ')}`;
      throw new Mistake(`unknown field ${JSON.stringify(name)} in ${what}: ${advice}`, entry.key.start);
    }
    fields[name as Name] = entry;
  }
  return fields;
}

export function readList(entry: Entry | undefined, name: string): YamlNode[] {
  if (!entry || isEmpty(entry.value)) return [];
  if (entry.value.kind === 'list') return entry.value.items;
  throw new Mistake(`"${name}" must be a list: put its items in [ ], or each on a line after "- "`, entry.value.start);
}

export function readText(node: YamlNode, what: string): string {
  if (isEmpty(node)) throw new Mistake(`${what} is missing`, node.start);
  if (node.kind === 'scalar') return node.text;
  const cause = node.kind === 'list' || node.flow ? 'starts with [ or {' : 'holds ": "';
  throw new Mistake(`${what} must be text. Put text that ${cause} in single quotes`, node.start);
}

function readUtf8(node: YamlNode, what: string): Bytes {
  const text = readText(node, what);
  if (node.kind === 'scalar' && node.cutOff) {
    const advice =
      'If it is part of the value, put the whole value in single quotes. If it is a comment, put a space after the #';
    throw new Mistake(`YAML reads "${node.cutOff}" as a comment, which cuts ${what} short. ${advice}`, node.start);
  }
  if (!NOT_ASCII.test(text)) return text;
  if (!text.includes('\ufffd')) return toBytes(text);
  const advice = 'save the file as UTF-8, and write bytes as {hex: ff00}, or as "\\xff" in a command';
  throw new Mistake(`${what} holds bytes that are not UTF-8, or their stand-in U+FFFD: ${advice}`, node.start);
}

export function readMilliseconds({ value }: Entry, name: string): number {
  const text = readText(value, `"${name}"`);
  if (/^\d+$/.test(text) && Number(text) <= MAX_CLOCK_MS) return Number(text);
  throw new Mistake(`"${name}" must be a whole number of milliseconds, from 0 to ${MAX_CLOCK_MS}`, value.start);
}

export function readBudget({ value }: Entry): Omit<Budget, 'line'> {
  const { commands, ms } = readFields(value, 'a budget', schema.definitions.budget.properties);
  if (!commands && !ms) throw new Mistake('a budget needs "commands", "ms" or both', value.start);
  const read = (entry: Entry | undefined, name: string, form: RegExp, advice: string): number | undefined => {
    const text = entry && readText(entry.value, `"${name}"`);
    if (text === undefined || form.test(text)) return text === undefined ? text : Number(text);
    throw new Mistake(`"${name}" must be ${advice}`, (entry as Entry).value.start);
  };
  return {
    commands: read(commands, 'commands', /^\d+$/, 'a whole number, 0 or more'),
    ms: read(ms, 'ms', /^(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i, 'a number of milliseconds, such as 2 or 0.05'),
  };
}

/** A command as typed in redis-cli. */
export function readCommand(node: YamlNode): Bytes[] {
  const line = readUtf8(node, 'a command');
  if (/[\r\n]/.test(line.trim())) {
    throw new Mistake('a command must be one line. For a line end in a value, write "a\\nb"', node.start);
  }
  const argv = splitCommand(line);
  if (!argv) throw new Mistake(UNCLOSED_QUOTE, node.start);
  if (argv.length === 0) throw new Mistake('a command is missing', node.start);
  return argv;
}

function readHex({ value }: Entry): Bytes {
  const digits = readText(value, '"hex"').replace(/\s/g, '');
  if (digits.length % 2 === 0 && !/[^0-9a-f]/i.test(digits)) return Buffer.from(digits, 'hex').toString('latin1');
  throw new Mistake('"hex" must be pairs of hexadecimal digits, such as ff00', value.start);
}

/** The one entry of a mapping such as `{hex: ff}`, if its name is among the `properties`. */
function readForm(node: YamlNode, properties: object): [name: string, entry: Entry] | undefined {
  if (node.kind !== 'map' || node.items.length !== 2) return undefined;
  const [key, value] = node.items;
  return key.kind === 'scalar' && Object.hasOwn(properties, key.text) ? [key.text, { key, value }] : undefined;
}

/** A key or an argument. */
export function readInput(node: YamlNode, what: string): Bytes {
  const form = readForm(node, schema.definitions.bytes.properties);
  return form ? readHex(form[1]) : readUtf8(node, what);
}

export function readError({ value }: Entry): Expectation {
  return { kind: 'error', text: readUtf8(value, 'the text of the error') };
}

/** A YAML value as JSON text. What is not a JSON number, or a YAML boolean or null, is a string. */
function readJson(node: YamlNode): Bytes {
  if (node.kind === 'scalar') {
    const text = readUtf8(node, 'a JSON value');
    if (node.plain && YAML_NULL.test(text)) return 'null';
    if (node.plain && YAML_BOOLEAN.test(text)) return text.toLowerCase();
    return node.plain && JSON_NUMBER.test(text) ? text : JSON.stringify(text);
  }
  if (node.kind === 'list') return `[${node.items.map(readJson)}]`;
  return `{${entriesOf(node).map(({ key, value }) => `${JSON.stringify(readUtf8(key, 'a name'))}:${readJson(value)}`)}}`;
}

export function readExpectation(node: YamlNode): Expectation {
  if (node.kind === 'list') return { kind: 'list', items: node.items.map(readExpectation) };
  if (node.kind === 'scalar') {
    if (isEmpty(node)) throw new Mistake("the reply is missing: write null for nil, or '' for no text", node.start);
    if (node.plain && YAML_NULL.test(node.text)) return { kind: 'nil' };
    if (node.plain && /^-?\d+$/.test(node.text)) return { kind: 'plain', text: node.text };
    return { kind: node.plain ? 'plain' : 'string', text: readUtf8(node, 'the reply') };
  }
  const { properties } = schema.definitions.form;
  const form = readForm(node, properties);
  if (!form) {
    const forms = Object.keys(properties).join(', ');
    throw new Mistake(
      `a mapping in a reply must have one field, of ${forms}. For JSON, write { json: VALUE }`,
      node.start,
    );
  }
  const [name, entry] = form;
  if (name === 'hex') return { kind: 'string', text: readHex(entry) };
  if (name === 'json') return { kind: 'json', text: canonicalJson(readJson(entry.value)) as Bytes };
  if (name === 'error') return readError(entry);
  if (name === 'unordered') return { kind: 'unordered', items: readList(entry, name).map(readExpectation) };
  if (entry.value.kind !== 'map')
    throw new Mistake(`"${name}" must be a mapping of names to values`, entry.value.start);
  const items = entriesOf(entry.value).flatMap(({ key, value }): Expectation[] => [
    { kind: 'plain', text: readInput(key, 'a name') },
    readExpectation(value),
  ]);
  return { kind: name === 'has' ? 'has' : 'pairs', items };
}
