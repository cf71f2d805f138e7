import type { Rule } from './rule';
import { commandOf } from './values';

export const unboundedUnpack: Rule = {
  id: 'unbounded-unpack',
  severity: 'warning',
  summary: '`unpack` of a reply of any length, which fails near 8,000 values.',
  check({ uses, report }) {
    for (const { node, value } of uses.unboundedUnpack) {
      const problem = `${commandOf(value)} can give any number of items, and \`unpack\` fails near 8,000.`;
      report(
        node,
        `${problem} Limit the reply, or unpack it in slices: \`unpack(items, i, math.min(i + 999, #items))\`.`,
      );
    }
  },
};
