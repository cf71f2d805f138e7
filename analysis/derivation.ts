// Where a value comes from, and whether two values are the same one.
import type { BinaryExpression, Node } from 'luaparse';
import type { Bytes } from '../core/bytes';
import { constantOf, copy, newId, type Value } from './value';

/** A value that takes more steps to make, or more text to describe, is the same only as itself. */
const MAX_DEPTH = 24;
const MAX_IDENTITY_LENGTH = 400;
/** How many of a value's sources are looked at. */
const MAX_SOURCES = 100;
const MAX_TEMPLATE_PARTS = 32;

/** Notes, on a value that was just made, how that was done. */
export function derive(value: Value, operator: string, operands: Value[], node?: Node, version = 0): Value {
  let depth = 0;
  for (let at = 0; at < operands.length; at++) depth = Math.max(depth, operands[at].derivation?.depth ?? 0);
  value.id = newId();
  value.derivation = { operator, operands, node, version, depth: depth + 1, identity: undefined };
  return value;
}

/** Another value of which the same is known, as the next item of a list is. */
export function another(value: Value): Value {
  return derive(copy(value), 'either', [value]);
}

/** A text that two values share only if they are equal, or are equal as arguments of a command. */
export function identify(value: Value): string {
  const known = constantOf(value);
  if (known !== undefined) return identifyText(`${known}`);
  const { derivation } = value;
  if (!derivation || derivation.depth > MAX_DEPTH || derivation.operator === 'either' || derivation.operator === 'loop')
    return ownIdentity(value);
  if (derivation.identity === undefined) {
    const identity =
      derivation.operator === '..'
        ? `..(${templateOf(value).map(identifyPart).join()})`
        : `${derivation.operator}${derivation.version}(${derivation.operands.map(identify).join()})`;
    derivation.identity = identity.length > MAX_IDENTITY_LENGTH ? ownIdentity(value) : identity;
  }
  return derivation.identity;
}

const ownIdentity = (value: Value): string => `#${value.id || newId()}`;
const identifyPart = (part: Template[number]): string =>
  typeof part === 'string' ? identifyText(part) : identify(part.value);

/** Its length keeps it apart from what follows. */
export function identifyText(text: Bytes): string {
  return `${text.length}'${text}`;
}

export function isSame(a: Value, b: Value): boolean {
  return identify(a) === identify(b);
}

/** The value's operands, if this operator made it. */
export function operandsOf({ derivation }: Value, operator: string): Value[] | undefined {
  return derivation?.operator === operator ? derivation.operands : undefined;
}

/** The value and those that it was made from, nearest first. `isFollowed` picks the operators to look through. */
export function sourcesOf(value: Value, isFollowed?: (operator: string) => boolean): Value[] {
  const sources = new Set([value]);
  for (const { derivation } of sources) {
    if (sources.size > MAX_SOURCES) break;
    if (derivation && (!isFollowed || isFollowed(derivation.operator)))
      for (const operand of derivation.operands) sources.add(operand);
  }
  return [...sources];
}

/** The values that this one may be, as they were before any `tonumber` or `tostring`. */
export function alternativesOf(value: Value): Value[] {
  if (!isAlternative(value.derivation?.operator)) return [value];
  return sourcesOf(value, isAlternative).filter(({ derivation }) => !isAlternative(derivation?.operator));
}

function isAlternative(operator: string | undefined): boolean {
  return operator === 'either' || operator === 'tonumber' || operator === 'tostring';
}

/** A string as its known texts and, between them, the values that are not known. */
export type Template = (Bytes | { value: Value; node?: Node })[];

/** The text that `..` makes of a value, where that is known. */
export function exactText(value: Value): Bytes | undefined {
  const known = constantOf(value);
  if (typeof known !== 'number') return known;
  return Number.isInteger(known) && Math.abs(known) < 1e14 ? `${known}` : undefined;
}

/** Looks into `..`, `table.concat` and `string.format`. Any other value is one part. */
export function templateOf(whole: Value): Template {
  const template: Template = [];
  addToTemplate(template, whole, undefined, MAX_TEMPLATE_PARTS);
  return template;
}

/** `budget` is how many joins may still be looked into. Gives what is left of it. */
function addToTemplate(template: Template, value: Value, node: Node | undefined, budget: number): number {
  const text = exactText(value);
  const { derivation } = value;
  if (text !== undefined) {
    const last = template.length - 1;
    if (last >= 0 && typeof template[last] === 'string') template[last] += text;
    else if (text !== '') template.push(text);
    return budget;
  }
  if (derivation?.operator !== '..' || budget <= 0) {
    template.push({ value, node });
    return budget;
  }
  const { left, right } = derivation.node as Partial<BinaryExpression>;
  const { operands } = derivation;
  let remaining = budget - 1;
  for (let at = 0; at < operands.length; at++)
    remaining = addToTemplate(template, operands[at], at === 0 ? left : right, remaining);
  return remaining;
}
