import { type Rule, showCode } from './rule';

export const pastedValue: Rule = {
  id: 'pasted-value',
  severity: 'warning',
  summary: "A value that the host program pastes into a script's text at run time.",
  checkHost({ pasted, report }) {
    for (const { script, offset, range, code } of pasted) {
      const problem = `${showCode(code)} is pasted into the script, so Redis caches another script for each value, and its text can run as code.`;
      report(range, `${problem} Pass it in KEYS or ARGV.`, { script, offset });
    }
  },
};
