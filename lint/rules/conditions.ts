import type { Expression, Node } from 'luaparse';
import type { ComparisonUse } from '../../analysis/uses';
import type { Operand } from '../../analysis/value';
import { childrenOf, descendants } from '../../core/lua/syntax-tree';
import { isSimple, type RuleContext, type RuleFix, replace } from './rule';

// What the rules about conditions and comparisons share.

export function isEquality({ node }: ComparisonUse): boolean {
  return node.operator === '==' || node.operator === '~=';
}

/** The operands of a comparison in the order that fits, if one does. */
export function sidesWhere(
  { left, right }: ComparisonUse,
  fits: (subject: Operand, other: Operand) => boolean,
): [subject: Operand, other: Operand] | undefined {
  return fits(left, right) ? [left, right] : fits(right, left) ? [right, left] : undefined;
}

/** The parents of the other places where a condition mentions the same expression. */
export function otherMentions({ text }: RuleContext, whole: Expression, node: Node): Node[] {
  const source = text(node);
  const isMention = (child: Node): boolean => child !== node && child.type === node.type && text(child) === source;
  return descendants(whole).filter((parent) => childrenOf(parent).some(isMention));
}

/** Rewrites `value` or `not value`, within a condition, as one of two comparisons. */
export function compareInstead(
  { text, bytes }: RuleContext,
  { node, whole }: { node: Expression; whole: Expression },
  [ifTrue, ifFalse]: [string, string],
  certain: boolean,
): RuleFix | undefined {
  if (!isSimple(node)) return undefined;
  const negationOf = (inner: Node): Node | undefined =>
    descendants(whole).find((outer) => outer.type === 'UnaryExpression' && outer.argument === inner);
  const negation = negationOf(node);
  const form = negation ? ifFalse : ifTrue;
  const comparison = form.replace('_', () => text(node));
  const title = `Compare it: ${form.replace('_', '...')}`;
  const start = negation?.range[0] ?? 0;
  const isOperand =
    negation && (negationOf(negation) || /([=~]=|[<>]=?)\s*$/.test(bytes.slice(Math.max(0, start - 40), start)));
  return replace(negation ?? node, isOperand ? `(${comparison})` : comparison, title, certain);
}

/** The library members that the script tests for, as in `table.unpack or unpack`, and so can do without. */
export function probedNames({ uses }: RuleContext): Set<string> {
  const tested = new Set<Node>(uses.condition.map(({ node }) => node));
  for (const { left, right } of uses.comparison.filter(isEquality)) {
    for (const side of [left, right]) tested.add(side.value.proofs.typeOf?.node ?? side.node);
  }
  return new Set(uses.api.filter(({ node, name }) => name.includes('.') && tested.has(node)).map(({ name }) => name));
}
