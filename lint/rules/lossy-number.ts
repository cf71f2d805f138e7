import type { Contents } from '../../analysis/uses';
import { isUsually, NUMBER, type Value } from '../../analysis/value';
import { faultsIn, type Rule, wrap } from './rule';

const PRINTS = /^(\.\.|tostring|%s)$/;
const ADVICE = "Use `string.format('%.0f', n)`, or `'%.17g'` to keep a fraction.";

export const lossyNumber: Rule = {
  id: 'lossy-number',
  severity: 'warning',
  summary: 'A number of more than 14 digits turned into text by `..`, `tostring` or `cjson.encode`.',
  check({ uses, report, show }) {
    for (const { use } of faultsIn(uses.operation, ({ value, operation }) => isLong(value) && PRINTS.test(operation))) {
      const { node, value, operation } = use;
      const format = `string.format('${value.number.fraction ? '%.17g' : '%.0f'}', `;
      // Never certain: stored keys and members may hold the short form.
      const fixes = [wrap(node, format, ')', 'Keep every digit', false)];
      report(
        node,
        `${show(node)} has more than 14 digits, and \`${operation}\` keeps only 14, as in 1.7e+15. ${ADVICE}`,
        { fixes },
      );
    }
    for (const { node, contents } of uses.encoded) {
      if (contents.some(holdsLong))
        report(node, `A number here has more than 14 digits, and only 14 are written. ${ADVICE}`);
    }
  },
};

function isLong(value: Value): boolean {
  return (
    isUsually(value, NUMBER) &&
    (value.number.magnitude ?? 0) / (value.number.fraction ? (value.number.step ?? 1) : 1) >= 1e14
  );
}

function holdsLong({ value, entries }: Contents): boolean {
  return isLong(value) || entries.some(({ contents }) => holdsLong(contents));
}
