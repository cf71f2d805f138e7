// Reads the arguments of a call by one of its client's forms.
import { callOf, type Item, referenceOf } from '../syntax/expressions';
import type { SyntaxNode } from '../syntax/tree';
import type { InputList, KeyCount, Passed } from './call';
import { type Client, type Form, MARKERS } from './clients';
import { bare, rangeOf, spreadList, type Values } from './values';

/** The arguments that each parameter of a form has got, by the parameter's name. */
export type Bound = Map<string, SyntaxNode[]>;

export const NO_INPUTS: InputList = { items: [], isOpen: false };
export const UNKNOWN_INPUTS: InputList = { items: [], isOpen: true };

const COUNT_WORD = /length|size|len\b|count|num/i;
const OBJECT = /^(?:object|hash|dictionary|anonymous_object_creation_expression)$/;

function fits(parameter: string, mustBeWritten: boolean, node: SyntaxNode, values: Values): boolean {
  if (spreadList(node)) return false;
  if (parameter in MARKERS) return MARKERS[parameter].test(node.text.slice(0, 200));
  const value = (): SyntaxNode => bare(values.assigned(node) ?? node);
  switch (parameter) {
    case 'count':
      return values.integer(node) !== undefined || (COUNT_WORD.test(node.text) && !values.isList(node));
    case 'key':
      return value().role === 'string' ? /[a-z]:/i.test(value().text) : /key$/i.test(referenceOf(node)?.name ?? '');
    case 'keys':
    case 'args':
    case 'all':
      if (OBJECT.test(value().type)) return false;
      return mustBeWritten ? values.isList(node) === true : values.isList(node) !== false;
    case 'named':
    case 'options':
    case 'definition':
      return OBJECT.test(value().type);
    default:
      return true;
  }
}

/** Gives nothing where the arguments do not fit the form. */
export function bind(form: Form, args: Item[], values: Values): Bound | undefined {
  const positional = args.filter(({ key }) => key === undefined).map(({ value }) => value);
  const keywords = new Map(args.flatMap(({ key, value }) => (key === undefined ? [] : [[key, value]])));
  const bound: Bound = new Map();
  for (const word of form.split(' ')) {
    const [, parameter, sign, keyword] = /^([.\w]+)([?!]?)=?(\w*)$/.exec(word) ?? [];
    if (parameter.startsWith('...')) {
      bound.set(parameter, positional.splice(0));
      continue;
    }
    const node = keywords.get(keyword) ?? positional.shift();
    keywords.delete(keyword);
    if (node ? !fits(parameter, sign === '!', node, values) : sign !== '?') return undefined;
    if (node) bound.set(parameter, [node]);
  }
  return positional.length + keywords.size === 0 ? bound : undefined;
}

/** The members of an object that is written out. There are none to rely on where it spreads another. */
export function membersOf(wrapped: SyntaxNode, values: Values): Map<string, SyntaxNode> | undefined {
  const node = bare(values.assigned(wrapped) ?? wrapped);
  // Other code may add members to an object in a variable.
  if (!OBJECT.test(node.type) || !values.items(wrapped)) return undefined;
  const members = new Map<string, SyntaxNode>();
  for (const part of node.operands) {
    if (spreadList(part)) return undefined;
    const key = part.role === 'item' ? part.operands[0] : (part.field('name') ?? part);
    members.set(key.text.replace(/['"]/g, ''), part.role === 'item' ? (part.operands.at(-1) ?? part) : part);
  }
  return members;
}

/** The values in a row of arguments or items, up to the first spread whose length is not known. */
export function inputsOf(nodes: SyntaxNode[], spreads: Client['spreads'], values: Values): InputList {
  const list: InputList = { items: [], isOpen: false };
  const isSpreading = spreads === 'any' || (spreads === 'lone' && nodes.length === 1);
  for (const node of nodes) {
    const spread = spreadList(node);
    const inner = spread ?? (isSpreading && values.isList(node) ? node : undefined);
    const part = inner ? listOf(inner, spread && spreads === 'any' ? 'any' : undefined, values) : undefined;
    list.items.push(...(part?.items ?? [values.input(node, isSpreading && values.mayBeList(node))]));
    if (part?.isOpen) return { ...list, isOpen: true };
  }
  return list;
}

function listOf(node: SyntaxNode | undefined, spreads: Client['spreads'], values: Values): InputList {
  if (!node) return NO_INPUTS;
  const items = values.items(node);
  if (!items || items.some(({ key }) => key !== undefined) || /;/.test(bare(node).children[2]?.type ?? ''))
    return UNKNOWN_INPUTS;
  // Java's `Arrays.asList(array)` has the array's items.
  const isVariadic = /^(?:asList|of|newArrayList)$/.test(callOf(bare(values.assigned(node) ?? node))?.name ?? '');
  const nodes = items.map(({ value }) => value);
  return inputsOf(nodes, isVariadic ? 'lone' : spreads === 'any' ? 'any' : undefined, values);
}

/** Splits one list into its keys and its arguments. */
export function splitAt({ items, isOpen }: InputList, count: KeyCount | undefined): Passed {
  if (!count || count.value < 0) return { keys: UNKNOWN_INPUTS, args: UNKNOWN_INPUTS };
  const keys = items.slice(0, count.value);
  // With a list among the keys, the arguments may start anywhere.
  const listAt = keys.findIndex(({ mayBeList }) => mayBeList);
  if (listAt >= 0) return { keys: { items: keys.slice(0, listAt), isOpen: true }, args: UNKNOWN_INPUTS, count };
  return {
    keys: { items: keys, isOpen: isOpen && keys.length < count.value },
    args: { items: items.slice(count.value), isOpen },
    count,
  };
}

/** `count, key, argument`, also as `keys.length, ...keys, argument`. */
export function countedInputs([count, ...rest]: SyntaxNode[], client: Client, values: Values): Passed {
  const value = count && values.integer(count);
  if (value !== undefined) {
    const range = count.role === 'number' ? rangeOf(count) : undefined;
    return splitAt(inputsOf(rest, client.spreads, values), { value, range, isDefined: false });
  }
  const list = rest[0] && (spreadList(rest[0]) ?? (client.spreads === 'any' ? rest[0] : undefined));
  const counted = count && /^(?:len|count)\((.+)\)$|^(.+)\.(?:length|size)$/.exec(count.text);
  if (!list || (counted?.[1] ?? counted?.[2]) !== list.text) return splitAt(UNKNOWN_INPUTS, undefined);
  return { keys: listOf(list, undefined, values), args: inputsOf(rest.slice(1), client.spreads, values) };
}

/** StackExchange.Redis takes a member for each `@name`, and tells the keys among them by their type. */
function namedInputs(object: SyntaxNode, parameters: string[], values: Values): Passed {
  const members = new Map<string | undefined, SyntaxNode>();
  const { children } = bare(values.assigned(object) ?? object);
  for (const [at, child] of children.entries()) {
    if (!child.raw.isNamed || child.role === 'skipped' || children[at + 1]?.type === '=') continue;
    members.set(children[at - 1]?.type === '=' ? children[at - 2].text : referenceOf(child)?.name, child);
  }
  const missing = parameters.find((name) => !members.has(name));
  if (missing !== undefined) {
    const message = `The script uses \`@${missing}\`, but this object has no member of that name, so StackExchange.Redis throws.`;
    return { keys: UNKNOWN_INPUTS, args: UNKNOWN_INPUTS, wrongForm: { message } };
  }
  const items = parameters.map((name) => values.input(members.get(name) as SyntaxNode, false));
  return { keys: UNKNOWN_INPUTS, args: { items, isOpen: false } };
}

/** The keys and arguments of a call. `parameters` are the script's `@name`s. */
export function passedBy(bound: Bound, client: Client, values: Values, parameters: string[] = []): Passed {
  const argumentFor = (parameter: string): SyntaxNode | undefined => bound.get(parameter)?.[0];
  const list = (parameter: string): InputList => {
    const rest = bound.get(`...${parameter}`);
    return rest ? inputsOf(rest, client.spreads, values) : listOf(argumentFor(parameter), client.spreads, values);
  };
  const [named, options, count] = ['named', 'options', 'count'].map(argumentFor);
  if (named) return namedInputs(named, parameters, values);
  if (parameters.length > 0 || bound.has('key')) return splitAt(UNKNOWN_INPUTS, undefined);
  if (options) {
    const members = membersOf(options, values);
    if (!members) return splitAt(UNKNOWN_INPUTS, undefined);
    const [keys, args] = ['keys', 'arguments'].map((name) => listOf(members.get(name), undefined, values));
    const other = ['args', 'argv', 'values'].find((name) => members.has(name) && !members.has('arguments'));
    const message = `${client.name} takes a script's arguments as \`arguments\`, and ignores \`${other}\`.`;
    return { keys, args, wrongForm: other ? { message } : undefined };
  }
  if (count && bound.has('...all')) return countedInputs([count, ...(bound.get('...all') ?? [])], client, values);
  if (!bound.has('all')) return { keys: list('keys'), args: list('args') };
  const value = count ? values.integer(count) : 0;
  const range = count?.role === 'number' ? rangeOf(count) : undefined;
  return splitAt(list('all'), value === undefined ? undefined : { value, range, isDefined: false });
}
