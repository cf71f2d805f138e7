import type { CommandUse, Word } from '../../analysis/uses';
import { FALSY, isKnown, isUsually, NIL, NUMBER, STRING, TABLE, TRUE } from '../../analysis/value';
import { argumentProblem } from './command-problems';
import { nearest } from './nearest';
import { faultsIn, type ReportOptions, type Rule, type RuleContext, replace, wrap } from './rule';
import { isStatus } from './values';

export const invalidArgument: Rule = {
  id: 'invalid-argument',
  severity: 'error',
  summary: 'A table, boolean or nil as an argument, an unknown or conflicting option, or a literal of the wrong kind.',
  needs: 'all-arguments',
  check(context) {
    const { uses, report } = context;
    for (const { use, always } of faultsIn(uses.command, (use) => use.words.some(isRefused))) {
      for (const word of use.words.filter(isRefused)) reportValue(context, use, word, always ? 'error' : 'warning');
    }
    const problemOf = (use: CommandUse): ReturnType<typeof argumentProblem> => {
      const problem = argumentProblem(use, context.target);
      return problem?.kind === 'count' ? undefined : problem;
    };
    for (const { use, fault, always } of faultsIn(uses.command, problemOf)) {
      const { node, text = '' } = use.words[fault.at];
      const guess = node.type === 'StringLiteral' && nearest(text, fault.expected ?? []);
      const fixes = [!!guess && replace(node, `${node.raw[0]}${guess}${node.raw.at(-1)}`, `Change to ${guess}`, false)];
      report(node, fault.message, { severity: always ? 'error' : 'warning', fixes });
    }
    for (const { fault } of faultsIn(uses.command, keyAsCount))
      report(fault.node, 'The number of keys belongs here, before the keys.', { severity: 'warning' });
  },
};

function keyAsCount({ words, roles }: CommandUse): Word | undefined {
  const word = roles?.keyCount === undefined ? undefined : words[roles.keyCount];
  return word?.value.origin?.kind === 'keys' ? word : undefined;
}

function isRefused({ value }: Word): boolean {
  return !(value.kinds & (STRING | NUMBER)) && isKnown(value);
}

function reportValue(context: RuleContext, use: CommandUse, word: Word, severity: ReportOptions['severity']): void {
  const { node, value } = word;
  const problem = (kind: string): string =>
    `${context.show(node)} is ${kind}, and a command takes only strings and numbers.`;
  if (value.callee.api === 'redis' && word === use.words[0]) {
    context.report(use.node, 'Write `redis.call`, with a dot: a colon passes `redis` itself as the command.');
  } else if (isStatus(value)) {
    context.report(node, `${problem('a table')} Pass its \`.ok\`.`, { severity });
  } else if (isUsually(value, TABLE)) {
    const fixes = [
      word === use.words.at(-1) && wrap(node, 'unpack(', ')', 'Pass its items with unpack', false),
      wrap(node, 'cjson.encode(', ')', 'Pass it as JSON', false),
    ];
    context.report(node, `${problem('a table')} Use \`unpack\` or \`cjson.encode\`.`, { severity, fixes });
  } else if (value.kinds === NIL) {
    context.report(node, `${problem('nil')} Leave it out, or pass \`''\`.`, { severity });
  } else if (value.kinds & (TRUE | FALSY)) {
    context.report(node, `${problem('a boolean')} Write \`value and 1 or 0\`.`, { severity });
  } else {
    context.report(node, `${problem('a function')} Call it.`, { severity });
  }
}
