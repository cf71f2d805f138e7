import { FALSE, FALSY, isKnown, NUMBER, STRING, TABLE } from '../../analysis/value';
import { type Rule, wrap } from './rule';

const HARMLESS = /^(tonumber|tostring|cjson\.encode|key|argument)$/;
const OPERATIONS: Record<string, string> = {
  arithmetic: 'arithmetic',
  ordering: 'ordering',
  indexing: 'indexing',
  method: 'a method call',
  '%s': '`string.format`',
};

export const maybeFalse: Rule = {
  id: 'maybe-false',
  severity: 'warning',
  summary: 'A reply that may be false, used unchecked where false is an error.',
  check({ uses, report, show }) {
    for (const { node, value, operation } of uses.operation) {
      const { kinds } = value;
      const { missing } = value.failure;
      if (!missing || !(kinds & FALSY) || HARMLESS.test(operation)) continue;
      const isNumeric = /^(arithmetic|ordering|math\.|bit\.)/.test(operation) || kinds & NUMBER;
      const standIn = kinds & TABLE ? '{}' : isNumeric ? '0' : operation === 'cjson.decode' ? "'{}'" : "''";
      const canFix = isKnown(value) && operation !== 'method' && kinds & (STRING | NUMBER | TABLE);
      const fixes = [!!canFix && wrap(node, '(', ` or ${standIn})`, `Use ${standIn} when it is missing`, false)];
      const problem = `${show(node)} is \`${kinds & FALSE ? 'false' : 'nil'}\` when ${missing.command} finds nothing`;
      const failure = `${OPERATIONS[operation] ?? `\`${operation}\``} then fails`;
      report(node, `${problem}, and ${failure}. Check it first, or add \`or ${standIn}\`.`, { fixes });
    }
  },
};
