import type { Node } from 'luaparse';
import type { ComparisonUse } from '../../analysis/uses';
import { constantOf, FALSE, FALSY, isKnown, NIL, type Operand, STRING, TRUTHY, type Value } from '../../analysis/value';
import { isEquality, otherMentions, sidesWhere } from './conditions';
import { faultsIn, type Rule, type RuleContext, replace } from './rule';
import { commandOf } from './values';

export const nilReply: Rule = {
  id: 'nil-reply',
  severity: 'warning',
  summary: 'A missing value compared with nil, when it arrives as false.',
  check(context) {
    const faults = faultsIn(context.uses.comparison, (use) => comparedSides(context, use));
    if (faults.length === 0) return;
    const comparedWithFalse = new Set(
      context.uses.comparison.map(
        (use) =>
          sidesWhere(
            use,
            (a, b) => (a.value.kinds & FALSE) !== 0 && b.node.type === 'BooleanLiteral' && b.value.kinds === FALSE,
          )?.[0].value.origin,
      ),
    );
    const testedForTruth = new Set(context.uses.condition.map(({ value }) => value.origin));
    for (const { use, fault, always } of faults) {
      const [reply, other] = fault;
      if (comparedWithFalse.has(reply.value.origin)) continue;
      const [given, tested] = reply.value.kinds & FALSE ? ['false', 'nil'] : ['nil', 'false'];
      // Where another test deals with a missing value, this one may be a guard that is meant never to fire.
      const isHandled = testedForTruth.has(reply.value.origin);
      const certain = always && !isHandled && !givesOldValue(reply.value);
      const fixes = [
        context.text(other.node) === tested && replace(other.node, given, `Compare with ${given}`, certain),
      ];
      const problem = `${commandOf(reply.value)} gives \`${given}\` when it finds nothing${given === 'nil' ? ' in RESP3' : ''}`;
      context.report(use.node, `${problem}, never \`${tested}\`. Compare with \`${given}\`, or use \`not\`.`, {
        fixes,
      });
    }
  },
};

/** As GETSET does, whose `false` is a success too: there was no old value. */
function givesOldValue({ origin, kinds }: Value): boolean {
  return (
    origin?.kind === 'reply' &&
    origin.use.roles?.creates === true &&
    (kinds & STRING) !== 0 &&
    origin.use.command?.group === 'string'
  );
}

function comparedSides(context: RuleContext, use: ComparisonUse): [Operand, Operand] | undefined {
  if (!isEquality(use)) return undefined;
  const unwrapped = ({ value, node }: Operand): Operand => value.proofs.typeOf ?? { value, node };
  const sides = sidesWhere(use, (subject, other) => {
    const { kinds, origin } = unwrapped(subject).value;
    if (origin?.kind !== 'reply' || !(kinds & TRUTHY) || !isKnown(unwrapped(subject).value)) return false;
    if (subject.value.proofs.typeOf) return (kinds & FALSY) === FALSE && constantOf(other.value) === 'nil';
    if ((kinds & FALSY) === FALSE) return other.value.kinds === NIL;
    return (kinds & FALSY) === NIL && subject.value.failure.missing !== undefined && other.value.kinds === FALSE;
  });
  if (!sides) return undefined;
  const reply = unwrapped(sides[0]);
  // `value == nil or value == false` is needless, but right.
  const coversIt = (parent: Node): boolean =>
    parent.type === 'BinaryExpression'
      ? [parent.left, parent.right].some((side) => context.text(side) === (reply.value.kinds & FALSE ? 'false' : 'nil'))
      : parent.type === 'LogicalExpression'
        ? isGuard(parent, reply, context)
        : (parent.type === 'UnaryExpression' && parent.operator === 'not') || context.text(parent).startsWith('type(');
  return otherMentions(context, use.whole, reply.node).some(coversIt) ? undefined : [reply, sides[1]];
}

/** In `value ~= nil and value or default`, the value is tested again, so the result is right. */
function isGuard(parent: Node & { type: 'LogicalExpression' }, reply: Operand, { text }: RuleContext): boolean {
  return parent.operator === 'and' || text(parent.left) === text(reply.node);
}
