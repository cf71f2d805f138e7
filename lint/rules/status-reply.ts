import type { ComparisonUse } from '../../analysis/uses';
import { FALSY, isUsually, type Operand, STRING } from '../../analysis/value';
import { otherMentions, sidesWhere } from './conditions';
import { faultsIn, isSimple, type Rule, type RuleContext, wrap } from './rule';
import { commandOf, isStatus } from './values';

const NEEDS_TEXT = /^(\.\.|#|%s|method|key|argument|tostring|string\..*|redis\..*)$/;

export const statusReply: Rule = {
  id: 'status-reply',
  severity: 'warning',
  summary: 'A status reply used as a string, without `.ok`.',
  check(context) {
    const compared = (use: ComparisonUse): Operand[] | undefined => {
      const sides = sidesWhere(use, (a, b) => isStatus(a.value) && (isUsually(b.value, STRING) || isStatus(b.value)));
      if (!sides) return undefined;
      const readsOk = otherMentions(context, use.whole, sides[0].node).some(({ type }) => /Member|Index/.test(type));
      return readsOk ? undefined : sides.filter(({ value }) => isStatus(value));
    };
    for (const { fault, always } of faultsIn(context.uses.comparison, compared)) reportStatus(context, fault, always);
    for (const { node, api, contents } of context.uses.encoded) {
      const item = api === 'table.concat' && contents[0].entries.find((entry) => isStatus(entry.contents.value));
      if (item)
        context.report(
          node,
          `This holds a table from ${commandOf(item.contents.value)}, which cannot be joined. Store its \`.ok\`.`,
        );
    }
    const misused = faultsIn(
      context.uses.operation,
      ({ value, operation }) => isStatus(value) && NEEDS_TEXT.test(operation),
    );
    for (const { use, always } of misused) {
      // A table works as a key, and has a length.
      const certain = always && use.operation !== 'key' && use.operation !== '#';
      reportStatus(context, [use], certain, use.operation === 'method');
    }
  },
};

function reportStatus({ report }: RuleContext, operands: Operand[], certain: boolean, startsStatement = false): void {
  const edits = operands.flatMap(({ node, value }) => {
    const [before, after] = value.kinds & FALSY ? ['(', ' or {}).ok'] : isSimple(node) ? ['', '.ok'] : ['(', ').ok'];
    return wrap(node, before, after, '', certain).edits;
  });
  const [{ node, value }] = operands;
  // A parenthesis that starts a statement would continue the line before.
  const fix = { title: 'Read its .ok', certain: certain && !(startsStatement && edits.length > 1), edits };
  report(node, `${commandOf(value)} gives a table, \`{ ok = '...' }\`, not a string. Read its \`.ok\`.`, {
    fixes: [fix],
  });
}
