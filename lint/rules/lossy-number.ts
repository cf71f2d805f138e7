import type { ApiCall, Contents } from '../../analysis/uses';
import { isUsually, NUMBER, numberConstant, type Value } from '../../analysis/value';
import { faultsIn, type Rule, wrap } from './rule';

const PRINTS = /^(\.\.|tostring|%s)$/;
const ADVICE = "Use `string.format('%.0f', n)`, or `'%.17g'` to keep a fraction.";

export const lossyNumber: Rule = {
  id: 'lossy-number',
  severity: 'warning',
  summary:
    'A number of more than 14 digits turned into text by `..`, `tostring` or `cjson.encode`, or one past 32 bits in `bit`.',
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
    for (const call of uses.apiCall) {
      const problem = call.api.startsWith('bit.') && bitProblem(call);
      if (problem) report(call.node, problem);
    }
  },
};

function bitProblem({ api, args: { list } }: ApiCall): string | undefined {
  const numbers = list.map(({ value }) => numberConstant(value) ?? 0);
  if (api.endsWith('shift') && numbers[1] >= 32) {
    const instead = api === 'bit.lshift' ? `n * 2 ^ ${numbers[1]}` : `math.floor(n / 2 ^ ${numbers[1]})`;
    return `\`bit\` works on 32 bits, so a shift by ${numbers[1]} is one by ${numbers[1] % 32}. Write \`${instead}\`, which is exact up to 53 bits.`;
  }
  // Cutting a number to 32 bits is what `tobit` is for.
  if (api === 'bit.tobit' || numbers.every((number) => number < 2 ** 32 && number >= -(2 ** 31))) return undefined;
  return '`bit` works on 32 bits, and drops the higher bits of this constant. Use `%`, `*` and `/`, which are exact up to 53 bits.';
}

function isLong(value: Value): boolean {
  return (
    isUsually(value, NUMBER) &&
    (value.number.magnitude ?? 0) / (value.number.fraction ? (value.number.step ?? 1) : 1) >= 1e14
  );
}

function holdsLong({ value, entries }: Contents): boolean {
  return isLong(value) || entries.some(({ contents }) => holdsLong(contents));
}
