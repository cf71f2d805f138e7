import type { Expression } from 'luaparse';
import type { ComparisonUse, ConditionUse } from '../../analysis/uses';
import { commandOf, FALSY, isOnly, NIL, NUMBER, type Operand, TRUE, type Value } from '../../analysis/value';
import { compareInstead, isEquality, otherMentions, sidesWhere } from './conditions';
import { faultsIn, type Rule, type RuleContext, replace } from './rule';

/** For these, 0 does not mean "no". */
const ZERO_IS_A_RESULT = /TTL|TIME|INCR|DECR|POS|RANK|INSERT|^The/;

export const integerTruthiness: Rule = {
  id: 'integer-truthiness',
  severity: 'warning',
  summary: 'An integer reply used as a condition, where 0 is true.',
  check(context) {
    const { uses, report, bytes } = context;
    for (const { use, always } of faultsIn(uses.condition, (use) => isTested(context, use))) {
      if (!always) continue;
      const command = commandOf(use.value);
      const isAsserted = bytes.endsWith('assert(', use.whole.range[0]);
      const certain = !ZERO_IS_A_RESULT.test(command) && !isAsserted;
      const fixes = [!use.fallback && compareInstead(context, use, ['_ ~= 0', '_ == 0'], certain)];
      report(
        use.node,
        `${command} gives a number, and in Lua every number is true, even 0. Write \`~= 0\` for yes, or \`== 0\` for no.`,
        { fixes },
      );
    }
    for (const { use, fault, always } of faultsIn(uses.comparison, (use) => comparedSides(context, use))) {
      const [{ value }, other] = fault;
      if (!always) continue;
      const isTrue = other.value.kinds === TRUE;
      const certain = !ZERO_IS_A_RESULT.test(commandOf(value)) && !isTrue;
      const isLiteral = other.node.type === 'BooleanLiteral' || other.node.type === 'NilLiteral';
      const fixes = [isLiteral && replace(other.node, isTrue ? '1' : '0', `Compare with ${isTrue ? 1 : 0}`, certain)];
      const what = other.value.kinds === NIL ? 'nil' : 'a boolean';
      report(use.node, `${commandOf(value)} gives a number, which never equals ${what}. Compare it with 0 or 1.`, {
        fixes,
      });
    }
  },
};

function isInteger({ kinds, origin }: Value): boolean {
  return kinds === NUMBER && origin?.kind === 'reply';
}

/** `count and count > 0` is needless, but right. */
function isAlsoCompared(context: RuleContext, whole: Expression, node: Expression): boolean {
  return otherMentions(context, whole, node).some((parent) =>
    parent.type === 'BinaryExpression'
      ? ![parent.left, parent.right].some(({ type }) => /Nil|Boolean/.test(type)) && parent.operator !== '..'
      : context.text(parent).startsWith('tonumber('),
  );
}

function isTested(context: RuleContext, { value, node, whole, fallback }: ConditionUse): boolean {
  if (!isInteger(value) || value.attempt) return false;
  const isHarmlessDefault = fallback && /^(['"]?0['"]?|-\d+|nil|false)$/.test(context.text(fallback));
  return !isHarmlessDefault && !isAlsoCompared(context, whole, node);
}

function comparedSides(context: RuleContext, use: ComparisonUse): [Operand, Operand] | undefined {
  const sides = isEquality(use)
    ? sidesWhere(use, (a, b) => isInteger(a.value) && isOnly(b.value, FALSY | TRUE))
    : undefined;
  return sides && !isAlsoCompared(context, use.whole, sides[0].node) ? sides : undefined;
}
