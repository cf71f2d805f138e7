// Finds the values that a host program pastes into a script's text at run time.
import type { Segment } from '../../script/script';
import { isLibrary } from '../../script/shebang';
import type { FoundScript } from '../find';
import { callAround, callOf, itemOf, nameOf, parametersOf, referenceOf } from '../syntax/expressions';
import { nodeAt, type SyntaxNode } from '../syntax/tree';
import { isBinding, lookUp, readsOf, SELF, scopeOf } from '../syntax/variables';
import { holeAt, placeOf } from '../text/text';
import type { PastedValue } from './call';
import { bare, clockUnit, rangeOf, type Values } from './values';

const MAX_DEPTH = 12;
const MAX_SEARCHED_NODES = 2000;
/** A value with such a name is a piece of Lua. */
const CODE_NAME = /script|lua|fragment|snippet|prelude|condition|expression|^(?:code|source|src)$/i;

const ITERATES = /^(?:forEach|map|flatMap)$/;

/** Whether each call of a function, of those that its file has, gives this parameter a constant. */
function getsOnlyConstants(func: SyntaxNode, parameter: string, values: Values, depth: number): boolean {
  const at = parametersOf(func).indexOf(parameter);
  const name = nameOf(func) ?? (func.parent && referenceOf(func.parent.operands[0])?.name) ?? '';
  const calls = readsOf(func.file, name).flatMap((read) => callOf(read) ?? []);
  const given = calls.map(({ args }) => args.find(({ key }) => key === parameter) ?? args[at]);
  const isConstant = (node: SyntaxNode): boolean =>
    values.text(node) !== undefined || (node.role === 'conditional' && !isRunTime(node, values, depth + 1));
  // A lone call with a literal is more often an example of its use than a fixed variant of the script.
  const isBuilder = calls.length > 1 || !/eval|execute|invoke|\.Run\(/i.test(func.text);
  return calls.length > 0 && isBuilder && given.every((item) => item && isConstant(item.value));
}

/** What a loop goes through, or a pattern takes apart, to give a name its value. `func` has it as a parameter. */
function sourceOf(name: string, place: SyntaxNode, func?: SyntaxNode): SyntaxNode | undefined {
  if (func) {
    const around = callAround(func);
    const call = around && callOf(around);
    return call && ITERATES.test(call.name) ? call.owner : undefined;
  }
  const binder = readsOf(place.file, name).findLast(
    (read) => read.start < place.start && scopeOf(read).contains(place) && isBinding(read),
  );
  for (let outer = binder?.parent; binder && outer?.parent && outer.role !== 'function'; outer = outer.parent) {
    const source =
      outer.role === 'call'
        ? callOf(outer)?.owner
        : (outer.field('right', 'value') ?? (outer.type === 'foreach_statement' ? outer.operands[0] : undefined));
    if (source && !source.contains(binder)) return source;
  }
  return undefined;
}

function isRunTimeName(name: string, place: SyntaxNode, values: Values, depth: number): boolean {
  const definition = SELF.test(name) || CODE_NAME.test(name) ? undefined : lookUp(name, place);
  const func = definition?.parameterOf;
  const source = definition?.writes.length === 0 ? sourceOf(name, place, func) : undefined;
  if (source) return isRunTime(source, values, depth + 1);
  if (func)
    return (
      func.field('receiver')?.operands[0]?.operands[0]?.text !== name && !getsOnlyConstants(func, name, values, depth)
    );
  const locals = definition?.writes.filter(({ scope }) => scope.role === 'function') ?? [];
  return locals.some((write) =>
    // In `a, b = pair`, no value is one name's own.
    (write.values.length > 0 ? write.values : [write.node.field('right')]).some(
      (value) => value && !value.contains(place) && isRunTime(value, values, depth + 1),
    ),
  );
}

/** Whether a value is a parameter or the time, or is made from one. A choice among constants is not. */
function isRunTime(wrapped: SyntaxNode, values: Values, depth: number): boolean {
  const node = bare(wrapped);
  if (depth > MAX_DEPTH || node.role === 'function') return false;
  const some = (parts: (SyntaxNode | undefined)[]): boolean =>
    parts.some((part) => part && isRunTime(part, values, depth + 1));
  if (clockUnit(node)) return scopeOf(node).role === 'function';
  if (node.role === 'name') return isRunTimeName(referenceOf(node)?.name ?? '', node, values, depth);
  if (node.role === 'member') return some([node.operands[0]]);
  if (node.role === 'conditional')
    return some(
      node.file.language.grammar === 'python' ? [node.operands[0], node.operands[2]] : node.operands.slice(1),
    );
  const call = callOf(node);
  return some(
    call
      ? [
          call.owner,
          ...call.args.map(({ value }) => value),
          call.args.length === 0 ? node.field('arguments') : undefined,
        ]
      : node.operands,
  );
}

/** The expression that fills a hole: at the hole itself, or among the arguments of a format. */
function valueOfHole({ source, name }: Segment, whole: SyntaxNode): SyntaxNode | undefined {
  let inPlace = nodeAt(whole.file, source.start);
  while (inPlace.parent && inPlace.end < source.end) inPlace = inPlace.parent;
  const isHere = source.file === whole.file.source.path;
  const nodes = isHere ? [inPlace, whole] : [whole];
  for (const node of nodes) {
    if (node.role === 'item' && itemOf(node).key === name) return itemOf(node).value;
    const hole = holeAt(placeOf(node));
    if (hole.kind === 'hole' && hole.name === name && node.role !== 'item' && node.role !== 'interpolation')
      return node;
    if (nodes.length < MAX_SEARCHED_NODES) nodes.push(...node.operands);
  }
  return undefined;
}

export function pastedValues({ script, node }: FoundScript, values: Values): PastedValue[] {
  // A library is loaded once, under its name.
  if (isLibrary(script.bytes)) return [];
  return script.segments.flatMap((hole) => {
    // A hole that stands for statements is a shared fragment, and one in `ARGV[...]` only numbers the inputs.
    if (hole.kind !== 'hole' || hole.name === undefined || hole.end - hole.start <= 1) return [];
    if (/(?:KEYS|ARGV)\[$/.test(script.bytes.slice(Math.max(0, hole.start - 5), hole.start))) return [];
    const value = valueOfHole(hole, node);
    // Kotlin's `$name` and Rust's `{name}` have no node.
    const isPasted = value ? isRunTime(value, values, 0) : isRunTimeName(hole.name, node, values, 0);
    if (!isPasted || (!value && hole.source.file !== node.file.source.path)) return [];
    return { script, offset: hole.start, range: value ? rangeOf(value) : hole.source, code: value?.text ?? hole.name };
  });
}
