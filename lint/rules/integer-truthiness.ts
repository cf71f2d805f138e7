import type { Expression, Node } from 'luaparse';
import type { ComparisonUse, ConditionUse } from '../../analysis/uses';
import { FALSY, isOnly, NIL, NUMBER, type Operand, TRUE, type Value } from '../../analysis/value';
import { compareInstead, isEquality, otherMentions, sidesWhere } from './conditions';
import { faultsIn, type Rule, type RuleContext, replace } from './rule';
import { commandOf } from './values';

/** These only answer a question. Elsewhere 0 may be a success, as when HSET updates a field. */
const YES_OR_NO = /^(H?EXISTS|[SV]ISMEMBER|GETBIT)$/;
/** These give a negative number where there is nothing to tell. */
const NEGATIVE_FOR_NONE = /TTL$|EXPIRETIME$|^BITPOS$/;

export const integerTruthiness: Rule = {
  id: 'integer-truthiness',
  severity: 'warning',
  summary: 'An integer reply used as a condition, where 0 is true.',
  check(context) {
    const { uses, report, bytes } = context;
    const tests = faultsIn(uses.condition, (use) => isTested(context, use)).filter(({ always }) => always);
    const comparisons = faultsIn(uses.comparison, (use) => comparedSides(context, use)).filter(({ always }) => always);
    const misread = new Set<Node>([
      ...tests.map(({ use }) => use.node),
      ...comparisons.map(({ fault }) => fault[0].node),
    ]);
    const isCertain = (reply: Operand, whole: Expression): boolean =>
      YES_OR_NO.test(commandOf(reply.value)) &&
      hasNoOtherUse(reply, misread) &&
      otherMentions(context, whole, reply.node).length === 0 &&
      !bytes.endsWith('assert(', whole.range[0]);

    for (const { use } of tests) {
      const command = commandOf(use.value);
      const [yes, no] = NEGATIVE_FOR_NONE.test(command) ? ['>= 0', '< 0'] : ['~= 0', '== 0'];
      const fixes = [!use.fallback && compareInstead(context, use, [`_ ${yes}`, `_ ${no}`], isCertain(use, use.whole))];
      const advice = negativeAdvice(command) ?? `Write \`${yes}\` for yes, or \`${no}\` for no.`;
      report(use.node, `${command} gives a number, and in Lua every number is true, even 0. ${advice}`, { fixes });
    }
    for (const { use, fault } of comparisons) {
      const [reply, other] = fault;
      const command = commandOf(reply.value);
      const number = other.value.kinds === TRUE ? '1' : '0';
      const advice = negativeAdvice(command);
      const canFix = !advice && (other.node.type === 'BooleanLiteral' || other.node.type === 'NilLiteral');
      const certain = number === '0' && isCertain(reply, use.whole);
      const fixes = [canFix && replace(other.node, number, `Compare with ${number}`, certain)];
      const problem = `${command} gives a number, which never equals ${other.value.kinds === NIL ? 'nil' : 'a boolean'}.`;
      report(use.node, `${problem} ${advice ?? 'Compare it with 0 or 1.'}`, { fixes });
    }
  },
};

function negativeAdvice(command: string): string | undefined {
  if (!NEGATIVE_FOR_NONE.test(command)) return undefined;
  if (command === 'BITPOS') return 'It is -1 when there is no such bit: test `< 0`.';
  return `It is -2 for a missing ${command.startsWith('H') ? 'field' : 'key'}, and -1 for one with no expiry: test \`< 0\`.`;
}

/** Where the script also uses the number as a number, the wrong test may be a guard that is meant never to fire. */
function hasNoOtherUse({ node, value }: Operand, misread: Set<Node>): boolean {
  if (node.type !== 'Identifier') return node === value.origin?.node;
  const { statement, reads, writes } = node.binding ?? {};
  return (
    statement?.type === 'LocalStatement' &&
    statement.init.some((init) => init === value.origin?.node) &&
    writes?.length === 0 &&
    reads?.every((read) => misread.has(read)) === true
  );
}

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
  if (!isInteger(value) || value.failure.pcallResult) return false;
  const isHarmlessDefault = fallback && /^(['"]?0['"]?|-\d+|nil|false)$/.test(context.text(fallback));
  return !isHarmlessDefault && !isAlsoCompared(context, whole, node);
}

function comparedSides(context: RuleContext, use: ComparisonUse): [Operand, Operand] | undefined {
  const sides = isEquality(use)
    ? sidesWhere(use, (a, b) => isInteger(a.value) && isOnly(b.value, FALSY | TRUE))
    : undefined;
  return sides && !isAlsoCompared(context, use.whole, sides[0].node) ? sides : undefined;
}
