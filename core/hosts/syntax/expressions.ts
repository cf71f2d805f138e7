// Reads the nodes of any host language as the few kinds of code that we follow.
import type { SyntaxNode } from './tree';

/** An argument, or an item of a list or a map. */
export interface Item {
  key?: string;
  value: SyntaxNode;
}

/** A plain name, or `owner.name`. */
export interface Reference {
  name: string;
  owner?: SyntaxNode;
}

/** `name(args)`, `owner.name(args)` or `new name(args)`. */
export interface Call extends Reference {
  args: Item[];
}

export interface Assignment {
  target: SyntaxNode;
  /** There is none in a bare declaration, or where a value is spread over several targets. */
  value?: SyntaxNode;
  /** Such as `=` or `+=`. */
  operator: string;
}

/** A name without its sigil, quotes and type arguments. */
export function plainName({ text }: SyntaxNode): string {
  return text.slice(0, 200).replace(/^[$@:#.'"`]+|\s*<.*$|[:'"`\s]+$/gs, '');
}

/** The value right inside brackets, a cast or the like. */
export function innerOf(node: SyntaxNode): SyntaxNode | undefined {
  const { role } = node;
  if (role === 'declarator') return node.field('declarator') ?? node.operands[0];
  if (role === 'sequence') return node.operands.length === 1 ? node.operands[0] : undefined;
  return role === 'group' ? node.operands.at(/^(?:as|satisfies)_/.test(node.type) ? 0 : -1) : undefined;
}

export function unwrap(node: SyntaxNode): SyntaxNode {
  let value = node;
  for (let inner = innerOf(value); inner; inner = innerOf(value)) value = inner;
  return value;
}

export function referenceOf(wrapped: SyntaxNode): Reference | undefined {
  const node = unwrap(wrapped);
  if (node.role === 'name') return { name: plainName(node) };
  if (node.role !== 'member' || node.operands.length !== 2) return undefined;
  const [owner, key] = node.operands;
  // In `a[b]` only a string or a symbol is a name.
  const isIndex = node.children.some(({ type }) => type === '[');
  if (isIndex && !/^(?:(['"])[\w-]+\1|:\w+)$/.test(key.text)) return undefined;
  // C++ reads `a::b::c` as `a::(b::c)`.
  return key.role === 'member' ? referenceOf(key) : { name: plainName(key), owner };
}

/** The sign between the operands of a binary expression. */
export function operatorOf(node: SyntaxNode): string {
  const [left, right] = node.operands;
  return (
    node.children.find((child) => child !== left && child !== right && !child.type.includes('comment'))?.sign ?? ''
  );
}

/** Whether a binary expression joins strings. Scala has `++` beside `+`. */
export function isConcat(node: SyntaxNode): boolean {
  const { concat, grammar } = node.file.language;
  const operator = operatorOf(node);
  return operator === concat || (grammar === 'scala' && operator === '++');
}

export function itemOf(node: SyntaxNode): Item {
  if (node.role !== 'item' && node.role !== 'binding') return { value: node };
  const { operands } = node;
  return { key: operands.length > 1 ? plainName(operands[0]) : undefined, value: operands.at(-1) ?? node };
}

export const LIST_MAKER = /^(?:listOf|mutableListOf|arrayOf|asList|of|List|ArrayList|Seq|Array|Vector|dict)$/;

/** The items of a list or a map that is written out. */
export function itemsOf(wrapped: SyntaxNode): Item[] | undefined {
  const node = unwrap(wrapped);
  if (node.role === 'list') return node.operands.map(itemOf);
  // Rust's `vec![a, b]`, which was parsed without its `!`.
  if (node.type === 'index_expression' && node.operands[0]?.text === 'vec') return node.operands.slice(1).map(itemOf);
  const call = callOf(node);
  // What `new ArrayList(a)` gets is a size or another list.
  return call && LIST_MAKER.test(call.name) && (call.name !== 'ArrayList' || call.args.length === 0)
    ? call.args
    : undefined;
}

/** Also reads a tagged template, Elixir's `a |> f(b)`, and `text % values` as a method named `%`. */
export function callOf(node: SyntaxNode): Call | undefined {
  const { role } = node;
  if (role === 'binary' && node.operands.length === 2) {
    const [left, right] = node.operands;
    const operator = operatorOf(node);
    if (operator === '%') return { name: '%', owner: left, args: itemsOf(right) ?? [{ value: right }] };
    // Scala writes any method between its owner and its argument.
    if (/^(?:format|mkString|concat)$/.test(operator)) return { name: operator, owner: left, args: [{ value: right }] };
    const piped = operator === '|>' ? callOf(right) : undefined;
    return piped && { ...piped, args: [{ value: left }, ...piped.args] };
  }
  if (role !== 'call') return undefined;
  const { operands } = node;
  const at = operands.findIndex((operand) => operand.role === 'arguments' || operand.type === 'template_string');
  const head = (at < 0 ? operands : operands.slice(0, at)).filter(({ type }) => !/block|lambda|initializer/.test(type));
  const list = operands[at];
  const args = !list ? [] : list.role === 'string' ? [{ value: list }] : list.operands.map(itemOf);
  if (head.length === 0) return { name: 'new', args };
  if (head.length > 1) return { name: plainName(head[head.length - 1]), owner: head[0], args };
  return { ...(referenceOf(head[0]) ?? { name: plainName(head[0]) }), args };
}

/** The call that a node is the owner or an argument of, also from within a list. */
export function callAround(node: SyntaxNode): SyntaxNode | undefined {
  for (let outer = node.parent; outer; outer = outer.parent) {
    const { role } = outer;
    if (role === 'call' || role === 'binary') return callOf(outer) && outer;
    const isNamedArgument = role === 'binding' && outer.parent?.role === 'arguments';
    if (!isNamedArgument && !/^(?:arguments|item|list|member|group)$/.test(role ?? '')) return undefined;
  }
  return undefined;
}

/** The list in `list.push(item)`, `list << item` or PHP's `$list[] = item`. */
export function listAddedTo(item: SyntaxNode): SyntaxNode | undefined {
  const { parent } = item;
  const [left, right] = parent?.operands ?? [];
  if (right === item && parent?.role === 'binary' && operatorOf(parent) === '<<') return left;
  if (right === item && parent?.role === 'binding' && left.text.endsWith('[]')) return left.operands[0];
  const outer = callAround(item);
  const call = outer && callOf(outer);
  return call?.args.length === 1 && call.args[0].value === item && /^(?:push|add|append|push_back)$/i.test(call.name)
    ? call.owner
    : undefined;
}

/** The reverse of `listAddedTo`, for the list's name or for the whole expression. */
export function itemAddedTo(list: SyntaxNode): SyntaxNode | undefined {
  const outer = list.role === 'name' ? (callAround(list) ?? list.enclosing('binary', 'binding')) : list;
  const item = outer && (callOf(outer)?.args[0]?.value ?? outer.operands.at(-1));
  const target = item && listAddedTo(item);
  return target?.role === 'name' && (target === list || outer === list) ? item : undefined;
}

/** The statements of Kotlin's `buildString { ... }` or `StringBuilder().apply { ... }`. */
export function builderStatements(call: SyntaxNode): SyntaxNode[] | undefined {
  if (call.role !== 'call' || call.file.language.grammar !== 'kotlin') return undefined;
  const lambda = call.operands.at(-1);
  const head = call.file.source.text.slice(call.start, lambda?.start).trim();
  return /^(?:buildString|StringBuilder\(\)\s*\.apply)$/.test(head) ? lambda?.operands[0]?.operands : undefined;
}

/** The call whose `builderStatements` hold a node. */
export function builderAround(node: SyntaxNode): SyntaxNode | undefined {
  if (node.file.language.grammar !== 'kotlin') return undefined;
  let call = node.enclosing('call');
  while (call && !builderStatements(call)) call = call.enclosing('call');
  return call;
}

const SIGN = /^(?:[:.+*/|?-]|\+\+|\|\||\?\?)?=$/;
const TARGET = /^(?:name|member|declarator|sequence|group)$/;

/** What a declaration or an assignment gives to each of its targets. */
export function assignmentsOf(node: SyntaxNode): Assignment[] {
  const { role } = node;
  if ((role !== 'binding' && role !== 'binary') || node.parent?.role === 'arguments') return [];
  const sign = node.children.find((child) => child.end - child.start <= 3 && SIGN.test(child.sign));
  if (role === 'binary' && !sign) return [];
  const { operands } = node;
  // Some have no sign: `string a("b")` in C++, `A => "b"` in C#, and `@a "b"` in Elixir.
  const last = operands.at(-1);
  const isValue =
    last && operands.length > 1 && (sign ? last.start >= sign.end : /^(?:group|list|arguments)$/.test(last.role ?? ''));
  const spread = (part: SyntaxNode): SyntaxNode[] => (part.role === 'sequence' ? part.operands : [part]);
  const values = isValue ? spread(last) : [];
  let targets = operands
    .filter((part) => !(isValue && part === last) && (!sign || part.end <= sign.start) && TARGET.test(part.role ?? ''))
    .flatMap(spread);
  // In some languages a type reads as a name, and comes first.
  if (node.type.endsWith('_declaration') && operands[0].role !== 'sequence') targets = targets.slice(-1);
  return targets.map((target, index) => ({
    target: unwrap(target),
    value: values.length === targets.length ? values[index] : undefined,
    operator: sign?.sign ?? '=',
  }));
}

/** The node that names a function or a class. */
export function nameNodeOf(node: SyntaxNode): SyntaxNode | undefined {
  if (node.type !== 'call') {
    const named =
      node.field('name', 'declarator') ??
      (/^(?:impl_item|enum_entry)$/.test(node.type) ? (node.field('type') ?? node.operands[0]) : undefined);
    return named && unwrap(named);
  }
  // Elixir: `def name(parameters) when guard`.
  let head = node.operands[1]?.operands[0];
  while (head && head.role !== 'name') head = head.operands[0];
  return head;
}

export function nameOf(node: SyntaxNode): string | undefined {
  const named = nameNodeOf(node);
  return named && (referenceOf(named)?.name ?? plainName(named));
}

export function bodyOf(func: SyntaxNode): SyntaxNode | undefined {
  const body = func.field('body') ?? func.operands.at(-1);
  // Elixir: `def name, do: value`.
  return body?.role === 'arguments' ? body.operands.at(-1)?.operands[0]?.operands[1] : body;
}

/** The names of a function's parameters, in order. */
export function parametersOf(func: SyntaxNode): string[] {
  const head = func.type === 'call' ? nameNodeOf(func)?.parent : (func.field('declarator') ?? func);
  const list =
    head?.field('parameters', 'parameter') ?? head?.operands.find(({ type }) => /parameters$|^arguments$/.test(type));
  return (!list ? [] : list.role === 'name' ? [list] : list.operands)
    .map((parameter) => {
      const named = parameter.field('name', 'pattern', 'declarator') ?? parameter.operands[0] ?? parameter;
      return plainName(unwrap(named));
    })
    .filter((name) => name !== 'self' && name !== 'cls');
}

/** The expression whose value a function gives, if there is only one. */
export function resultOf(func: SyntaxNode): SyntaxNode | undefined {
  const body = bodyOf(func);
  let last = body && unwrap(body);
  if (!body || last?.role !== 'block') return func.type.startsWith('enum') ? undefined : last;
  while (last?.role === 'block' || last?.type === 'expression_statement') last = last.operands.at(-1);
  const returns = body.raw.descendantsOfType(['return_statement', 'return_expression', 'return']);
  if (!last || returns.some(({ startIndex }) => startIndex < (last?.start ?? 0))) return undefined;
  if (last.role !== 'return') return func.file.language.returnsLast ? last : undefined;
  const [value] = last.operands;
  return value?.role === 'arguments' ? value.operands[0] : value && unwrap(value);
}
