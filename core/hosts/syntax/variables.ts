// Finds, within one host file, where a name gets its value and where it is used.
import { leadingRun } from '../../binary-search';
import {
  assignmentsOf,
  bodyOf,
  type Call,
  callAround,
  callOf,
  itemOf,
  nameNodeOf,
  nameOf,
  operatorOf,
  plainName,
  referenceOf,
  unwrap,
} from './expressions';
import { type HostFile, nodeAt, oncePerFile, type SyntaxNode } from './tree';

/** A place that gives a variable, a field or a key its value, adds to it, or defines a function. */
export interface Write {
  name: string;
  /** The whole declaration, assignment or call. */
  node: SyntaxNode;
  /** `set` has one value, or none where we cannot tell it. `append` has any number. */
  kind: 'declare' | 'set' | 'append';
  values: SyntaxNode[];
  /** The function, class or file whose variable it is, or the map whose key it is. */
  scope: SyntaxNode;
  /** What stands before the dot when it is used from elsewhere. */
  owner?: string;
  /** It is reached only through its owner. */
  isMember: boolean;
}

/** What a name stands for at some place. */
export interface Definition {
  /** All the writes of the variable. */
  writes: Write[];
  /** Those that make its value there, in order. There are none where that depends on the path taken. */
  reaching: Write[];
  /** The function whose parameter it is. */
  parameterOf?: SyntaxNode;
}

export const SELF = /^(?:\$?this|self|Self|static|cls|__MODULE__)$/;

/** The nodes that spell a name, also as a key in quotes. A text search finds them faster than a walk of the tree. */
const occurrencesOf = oncePerFile((file, name: string): SyntaxNode[] => {
  const { text } = file.source;
  const found: SyntaxNode[] = [];
  for (let at = name ? text.indexOf(name) : -1; at >= 0; at = text.indexOf(name, at + name.length)) {
    if (/\w/.test(text.charAt(at - 1) + text.charAt(at + name.length))) continue;
    let node = nodeAt(file, at);
    while (node.parent?.role === 'name' || node.parent?.role === 'string') {
      if (node.parent.end - node.parent.start > name.length + 2) break;
      node = node.parent;
    }
    found.push(node);
  }
  return found;
});

export function scopeOf(node: SyntaxNode): SyntaxNode {
  return node.enclosing('function', 'class') ?? node.file.root;
}

/** `owner.name` for the node of `name`, or else that node. */
function withOwner(node: SyntaxNode): SyntaxNode {
  let whole = node;
  while (whole.parent?.role === 'member' && whole.parent.operands[1] === whole) whole = whole.parent;
  return whole;
}

/** The name of the variable or key that a map is assigned to, also through a call such as `Object.freeze`. */
function nameOfMap(map: SyntaxNode): string | undefined {
  const holder = map.enclosing('binding', 'function') ?? map;
  const key = map.parent?.role === 'item' ? itemOf(map.parent).key : undefined;
  const [assignment] = assignmentsOf(holder);
  return key ?? (assignment && referenceOf(assignment.target)?.name);
}

/** `a << b << c` and `a.append(b).append(c)`. */
function appendsTo(variable: SyntaxNode): { node: SyntaxNode; values: SyntaxNode[] } {
  const { appends } = variable.file.language;
  const values: SyntaxNode[] = [];
  for (let node = variable; ; ) {
    const { parent } = node;
    const isShift = parent?.role === 'binary' && parent.operands[0] === node && operatorOf(parent) === '<<';
    const outer = isShift ? parent : callAround(node);
    const call = outer && callOf(outer);
    if (isShift && appends.includes('<<')) values.push(parent.operands[1]);
    else if (call?.owner === node && appends.includes(call.name)) values.push(outer as SyntaxNode);
    else return { node, values };
    node = outer as SyntaxNode;
  }
}

/** A call such as Go's `fmt.Fprintf(&a, ...)`, Rust's `write!(a, ...)` or C's `sprintf(a, ...)`. */
function printTo(variable: SyntaxNode): SyntaxNode | undefined {
  const { prints } = variable.file.language;
  if (!prints) return undefined;
  const argument = variable.parent?.type === 'unary_expression' ? variable.parent : variable;
  const outer = callAround(argument);
  const call = outer && callOf(outer);
  return call && isPrint(call, variable.file) && unwrap(call.args[0].value) === argument ? outer : undefined;
}

export function isPrint({ name, owner, args }: Call, { language }: HostFile): boolean {
  return args.length > 0 && language.prints?.test(name) === true && (!owner || /^(?:fmt|std)$/.test(owner.text));
}

function writeAt(occurrence: SyntaxNode, name: string): Write | undefined {
  const target = withOwner(occurrence);
  let holder = target.parent;
  while (holder && /^(?:declarator|sequence|group)$/.test(holder.role ?? '')) holder = holder.parent;
  if (!holder || (target.role !== 'name' && target.role !== 'member' && holder.role !== 'item')) return undefined;
  if (holder.role === 'item' && holder.parent?.role === 'list' && itemOf(holder).key === name && name !== 'do') {
    if (!holder.operands[0].contains(target)) return undefined;
    const scope = holder.parent;
    return {
      name,
      node: holder,
      kind: 'set',
      values: [itemOf(holder).value],
      scope,
      owner: nameOfMap(scope),
      isMember: true,
    };
  }
  const owner = referenceOf(target)?.owner;
  const make = (node: SyntaxNode, kind: Write['kind'], values: SyntaxNode[]): Write => {
    const isField = owner ? SELF.test(owner.text) : target.type.endsWith('_variable');
    const scope = (isField ? node.enclosing('class') : undefined) ?? scopeOf(node);
    const isMember = owner !== undefined && !isField;
    const ownerName = isMember
      ? (referenceOf(owner)?.name ?? plainName(owner))
      : scope.role === 'class'
        ? nameOf(scope)
        : undefined;
    return { name, node, kind, values, scope, owner: ownerName, isMember };
  };
  const func = target.enclosing('function');
  if (func && nameNodeOf(func) === target) return make(func, 'set', [func]);
  const assignment = assignmentsOf(holder).find((candidate) => candidate.target === target);
  if (assignment) {
    const { operator, value } = assignment;
    if (value && target.file.language.appends.includes(operator)) return make(holder, 'append', [value]);
    if (!value && !holder.text.includes('=')) return make(holder, 'declare', []);
    return make(holder, 'set', value && /^(?::|\|\||\?\?)?=$/.test(operator) ? [value] : []);
  }
  if (/^(?:update|inc|dec|postfix_unary)_/.test(holder.type)) return make(holder, 'set', []);
  // C++ has no declarator node where there is no value.
  if (holder.type === 'declaration') return make(holder, 'declare', []);
  const print = printTo(target);
  if (print) return make(print, /^(?:sn?printf|strcpy)$/.test(callOf(print)?.name ?? '') ? 'set' : 'append', [print]);
  const { node, values } = appendsTo(target);
  return values.length > 0 ? make(node, 'append', values) : undefined;
}

export const writesOf = oncePerFile((file, name: string): Write[] =>
  occurrencesOf(file, name).flatMap((occurrence) => writeAt(occurrence, name) ?? []),
);

function readAt(occurrence: SyntaxNode, name: string): SyntaxNode | undefined {
  if (writeAt(occurrence, name)) return undefined;
  // Some names have no node: `$name` in Kotlin, and `{name}` in a format of Rust.
  if (occurrence.role !== 'name') {
    const { text } = occurrence.file.source;
    const isInText = /[{$]/.test(text[text.indexOf(name, occurrence.start) - 1]);
    return isInText || occurrence.parent?.role === 'member' ? withOwner(occurrence) : undefined;
  }
  const node = withOwner(occurrence);
  const call = node.parent?.role === 'call' ? callOf(node.parent) : undefined;
  return call?.name === name && call.owner !== node && node.parent ? node.parent : node;
}

const allReadsOf = oncePerFile((file, name: string): { occurrence: SyntaxNode; read: SyntaxNode }[] =>
  occurrencesOf(file, name)
    .flatMap((occurrence) => {
      const read = readAt(occurrence, name);
      return read ? { occurrence, read } : [];
    })
    .sort((a, b) => a.occurrence.start - b.occurrence.start),
);

/** The expressions that read or call a name, with any owner. */
export function readsOf(file: HostFile, name: string, within: SyntaxNode = file.root): SyntaxNode[] {
  const all = allReadsOf(file, name);
  const countBefore = (offset: number): number => leadingRun(all, ({ occurrence }) => occurrence.start < offset);
  return all
    .slice(countBefore(within.start), countBefore(within.end))
    .filter(({ occurrence }) => within.contains(occurrence))
    .map(({ read }) => read);
}

/** Whether a write always runs before what comes later at `place`. */
export function alwaysRuns({ node, scope }: Write, place: SyntaxNode): boolean {
  for (let outer = node.parent; outer && outer !== scope; outer = outer.parent) {
    if (outer.contains(place)) return !/^(?:if|unless|switch|try|case|when|match)/.test(outer.type);
    if (
      /^(?:preproc_)?(?:if|else|unless|for|enhanced_for|while|until|do_(?!block)|repeat|switch|case|when|match|catch|except|rescue|lambda)/.test(
        outer.type,
      )
    )
      return false;
  }
  return true;
}

/** The writes that make a variable's value at a place in its own scope, or with no place, when the scope has run. */
export function reachingWrites(all: Write[], place?: SyntaxNode): Write[] {
  const real = all.filter(({ kind }) => kind !== 'declare');
  // A function may run at any time, so what it writes outside itself must be the only value.
  if (real.some(({ node, scope }) => scope.role !== 'list' && scopeOf(node) !== scope)) {
    return real.length === 1 && alwaysRuns(real[0], real[0].scope) ? real : [];
  }
  if (real.filter(({ node }) => node.role === 'function').length > 1) return [];
  const before = all.filter(({ node }) => !place || node.end <= place.start);
  const runs = (write: Write): boolean => alwaysRuns(write, place ?? write.scope);
  const first = before.findLastIndex((write) => write.kind !== 'append' && runs(write));
  const later = before.slice(first + 1).filter(({ kind, node }) => kind === 'append' || !isDeclaration(node));
  if (first < 0 || later.some(({ kind }) => kind === 'set')) return [];
  // In a loop, a write that comes later in the text has run before.
  const isLoop = ({ type }: SyntaxNode): boolean => /^(?:for|enhanced_for|while|do_statement|loop|repeat)/.test(type);
  for (let outer = place?.parent; outer && !outer.contains(before[first].node); outer = outer.parent) {
    const loop = outer;
    if (isLoop(loop) && real.some((write) => loop.contains(write.node) && !before.includes(write))) return [];
  }
  return [before[first], ...later];
}

function isDeclaration({ type, parent }: SyntaxNode): boolean {
  return /declar|definition|_spec$|_item$/.test(type) || parent?.type === 'variable_declaration';
}

/** Whether a name stands in a list of parameters, a pattern or the head of a loop. */
export function isBinding(name: SyntaxNode): boolean {
  let holder = name.parent;
  while (holder?.role === 'sequence' || holder?.role === 'declarator') holder = holder.parent;
  return /parameter|pattern|range_clause|^(?:enhanced_)?for(?:each)?(?:_|$)|^enumerator/.test(holder?.type ?? '');
}

type Binding = 'parameter' | 'other';

function bindingAt(node: SyntaxNode, scope: SyntaxNode): Binding | undefined {
  if (node.role !== 'name' || /=\s*$/.test(node.file.source.text.slice(node.start - 3, node.start))) return undefined;
  const body = scope.role === 'function' ? bodyOf(scope) : undefined;
  if (body && node.end <= body.start && nameNodeOf(scope) !== node) return 'parameter';
  return isBinding(node) && !/\brequire\(/.test(node.enclosing('binding')?.text.slice(0, 2000) ?? '')
    ? 'other'
    : undefined;
}

/** By scope, the first place that binds a name. */
const firstBindings = oncePerFile((file, name: string): Map<SyntaxNode, { start: number; kind: Binding }> => {
  const first = new Map<SyntaxNode, { start: number; kind: Binding }>();
  for (const node of occurrencesOf(file, name)) {
    const scope = scopeOf(node);
    const kind = first.has(scope) ? undefined : bindingAt(node, scope);
    if (kind) first.set(scope, { start: node.start, kind });
  }
  return first;
});

/** Whether a name is a parameter of a function, or is bound in it by a loop or a pattern that comes before `place`. */
function isBoundIn(scope: SyntaxNode, name: string, place: SyntaxNode): Binding | undefined {
  const first = firstBindings(scope.file, name).get(scope);
  return first && first.start < place.start ? first.kind : undefined;
}

function isDeclaredAround(func: SyntaxNode, all: Write[]): boolean {
  return all.some(({ scope, node }) => scope.contains(func) && isDeclaration(node));
}

/** Go's `init` runs once, after the values of the package are set and before its other functions. */
export function isInitializer(scope: SyntaxNode): boolean {
  return scope.file.language.grammar === 'go' && scope.type === 'function_declaration' && nameOf(scope) === 'init';
}

/** Adds what the functions within a variable's scope write. Of those that may run at any time, only appends can be shown. */
function withInnerWrites(reaching: Write[], inner: Write[], place: SyntaxNode): Write[] {
  if (inner.length === 0 || reaching.length === 0) return reaching;
  if (!inner.every(({ scope }) => scope === inner[0].scope && isInitializer(scope)))
    return inner.every(({ kind }) => kind === 'append') ? [...reaching, ...inner] : [];
  if (!place.enclosing('function')) return reaching;
  const done = inner.filter(({ scope, node }) => !scope.contains(place) || node.end <= place.start);
  if (done.some((write) => write.kind === 'set' && !alwaysRuns(write, place))) return [];
  const all = [...reaching, ...done];
  return all.slice(all.findLastIndex(({ kind }) => kind !== 'append'));
}

/** What a name with no owner stands for at a place, if this file defines it. */
export function lookUp(name: string, place: SyntaxNode, isField = false): Definition | undefined {
  const plain = writesOf(place.file, name).filter(({ isMember }) => !isMember);
  const innermost = scopeOf(place);
  for (let scope: SyntaxNode | undefined = innermost; scope; scope = scope.parent && scopeOf(scope)) {
    if (isField && scope.role === 'function') continue;
    const outer = scope;
    const own = plain.filter((write) => write.scope === outer);
    const bound = isField ? undefined : isBoundIn(scope, name, place);
    const isDeclared = own.some(({ node }) => isDeclaration(node));
    // In `a = f(a)` and `a += b`, a function starts from a parameter, or from a variable around it.
    const startsOutside =
      scope.role === 'function' &&
      !isDeclared &&
      (own[0]?.node.contains(place) === true || (!bound && own.every(({ kind }) => kind === 'append')));
    if (bound && (own.length === 0 || (startsOutside && alwaysRuns(own[0], scope))))
      return { writes: [], reaching: [], parameterOf: bound === 'parameter' ? scope : undefined };
    if (own.length === 0 || (startsOutside && !bound && isDeclaredAround(scope, plain))) continue;
    // An inner function that assigns to the name, and does not declare it, may change this variable.
    const inner = plain.filter(
      (write) =>
        write.scope !== outer &&
        outer.contains(write.node) &&
        (isDeclared || new RegExp(`\\b(?:global|nonlocal) [\\w, ]*\\b${name}\\b`).test(write.scope.text)) &&
        !plain.some(({ scope: other, node }) => other !== outer && other.contains(write.node) && isDeclaration(node)),
    );
    const isInOrder = scope === innermost && (scope.role === 'function' || own.length > 1);
    const reaching = bound === 'other' ? [] : reachingWrites(own, isInOrder ? place : undefined);
    return { writes: [...own, ...inner], reaching: withInnerWrites(reaching, inner, place) };
  }
  return undefined;
}

/** Lua programs keep library functions in locals, as in `local fmt = string.format`. */
export function withoutAlias(call: Call, place: SyntaxNode): Call {
  if (call.owner || place.file.language.grammar !== 'lua') return call;
  const value = lookUp(call.name, place)?.reaching[0]?.values[0];
  return { ...call, ...(value && referenceOf(value)) };
}

/** The write whose value is this expression. */
export function writeOfValue(value: SyntaxNode): Write | undefined {
  let holder = value.parent;
  while (
    holder &&
    /^(?:sequence|group|list|arguments)$/.test(holder.role ?? '') &&
    (holder.role === 'sequence' || holder.operands.length === 1)
  ) {
    holder = holder.parent;
  }
  if (!holder) return undefined;
  // For `a.append(b).append(c)` the name is that of `a`.
  let start = holder;
  while (start.role === 'call' || start.role === 'binary')
    start = callOf(start)?.owner ?? start.operands[0] ?? start.file.root;
  const assigned = assignmentsOf(holder).find((assignment) => assignment.value?.contains(value))?.target;
  const call = callOf(holder.role === 'arguments' && holder.parent ? holder.parent : value);
  const printedTo = call && isPrint(call, value.file) ? call.args[0].value.text.replace(/^&(?:mut )?/, '') : undefined;
  const name =
    holder.role === 'item' ? itemOf(holder).key : (printedTo ?? referenceOf(unwrap(assigned ?? start))?.name);
  if (holder.role === 'item' && holder.parent?.role === 'arguments') return writeOfValue(holder.parent);
  return name === undefined
    ? undefined
    : writesOf(value.file, name).find(
        ({ node, values }) =>
          (printedTo !== undefined || node.contains(holder)) &&
          node.role !== 'function' &&
          values.some((part) => part.contains(value)),
      );
}
