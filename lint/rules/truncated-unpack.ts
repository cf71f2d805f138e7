import type { Rule } from './rule';

export const truncatedUnpack: Rule = {
  id: 'truncated-unpack',
  severity: 'warning',
  summary: '`unpack` before the last argument, where only its first value is passed.',
  check({ uses, report }) {
    for (const node of uses.truncatedUnpack) {
      report(
        node,
        'Before the end of a list, `unpack` gives only its first value. Put it last, or gather all the values in one table.',
      );
    }
  },
};
