import type { Expression } from 'luaparse';
import type { ComparisonUse, ConditionUse } from '../../analysis/uses';
import { FALSY, isOnly, type Operand, TABLE, type Value } from '../../analysis/value';
import { compareInstead, isEquality, otherMentions, sidesWhere } from './conditions';
import { faultsIn, isSimple, type Rule, type RuleContext, replace } from './rule';
import { commandOf, replyShape } from './values';

export const emptyReply: Rule = {
  id: 'empty-reply',
  severity: 'warning',
  summary: 'An array reply used as a condition, or compared with nil, false or `{}`.',
  check(context) {
    const { uses, report, text } = context;
    for (const { use, always } of faultsIn(uses.condition, (use) => isTested(context, use))) {
      if (!always) continue;
      // Never certain: the test may be a guard against an error, in a script to which no items are a success.
      const fixes = [
        mayBeEmpty(use.value) && !use.fallback && compareInstead(context, use, ['#_ > 0', '#_ == 0'], false),
      ];
      report(use.node, explain(use.value, 'counts as true'), { fixes });
    }
    for (const { use, fault, always } of faultsIn(uses.comparison, (use) => comparedSides(context, use))) {
      const [{ node, value }, other] = fault;
      if (!always) continue;
      const test = `${use.node.operator === '==' ? '==' : '>'} 0`;
      const items = other.node.type === 'TableConstructorExpression' ? other.node.fields.length : undefined;
      const canFix = mayBeEmpty(value) && isSimple(node) && value.kinds === TABLE && !items;
      const fixes = [
        canFix && replace(use.node, `#${text(node)} ${test}`, `Compare its length: #... ${test}`, items === 0),
      ];
      report(use.node, explain(value, `never equals ${context.show(other.node)}`), { fixes });
    }
  },
};

function isCollection(value: Value): boolean {
  const shape = replyShape(value);
  return shape !== undefined && (shape.kind !== 'wrapper' || shape.field === 'map' || shape.field === 'set');
}

function mayBeEmpty(value: Value): boolean {
  const shape = replyShape(value);
  return shape?.kind === 'list' && !shape.filled;
}

function explain(value: Value, effect: string): string {
  const shape = replyShape(value);
  let advice = mayBeEmpty(value) ? 'Test its length, as in `#reply == 0`.' : 'Test its items.';
  if (shape?.kind === 'wrapper') advice = `Test \`next(reply.${shape.field})\`.`;
  return `${commandOf(value)} gives a table even when it finds nothing, and a table ${effect}. ${advice}`;
}

/** `items and #items > 0` is needless, but right. */
function isAlsoInspected(context: RuleContext, whole: Expression, node: Expression): boolean {
  return otherMentions(context, whole, node).some((parent) =>
    parent.type === 'UnaryExpression' ? parent.operator === '#' : /Index|Member|Call/.test(parent.type),
  );
}

function isTested(context: RuleContext, { value, node, whole, fallback }: ConditionUse): boolean {
  if (value.kinds !== TABLE || !isCollection(value) || value.failure.pcallResult) return false;
  return !(fallback && /^(\{\s*\}|nil|false)$/.test(context.text(fallback))) && !isAlsoInspected(context, whole, node);
}

function comparedSides(context: RuleContext, use: ComparisonUse): [Operand, Operand] | undefined {
  const fits = (reply: Operand, other: Operand): boolean =>
    isCollection(reply.value) &&
    (other.node.type === 'TableConstructorExpression' || (reply.value.kinds === TABLE && isOnly(other.value, FALSY)));
  const sides = isEquality(use) ? sidesWhere(use, fits) : undefined;
  return sides && !isAlsoInspected(context, use.whole, sides[0].node) ? sides : undefined;
}
