import type { Expression } from 'luaparse';
import type { Contents } from '../../analysis/uses';
import { NUMBER, STRING } from '../../analysis/value';
import { returnedParts } from './returned-parts';
import { type Rule, wrap } from './rule';

export const floatReturn: Rule = {
  id: 'float-return',
  severity: 'warning',
  summary: 'A returned number that may have a fraction, which Redis cuts off.',
  check({ uses, report }) {
    for (const { contents, node, isExact } of uses.result.flatMap(returnedParts)) {
      if (!hasFraction(contents)) continue;
      const subject = isExact ? 'This number' : 'A number in this table';
      const fixes = isExact ? conversions(node) : [];
      report(
        node,
        `${subject} may have a fraction, which Redis cuts off. Return it through \`tostring\`, or round it.`,
        { fixes },
      );
    }
  },
};

function hasFraction({ value }: Contents): boolean {
  return Boolean(value.number.fraction) && (value.kinds & (NUMBER | STRING)) === NUMBER;
}

function conversions(node: Expression): ReturnType<typeof wrap>[] {
  return [
    wrap(node, 'tostring(', ')', 'Return it as a string', false),
    wrap(node, 'math.floor(', ')', 'Round it down', false),
  ];
}
