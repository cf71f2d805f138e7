import type { CommandUse } from '../../analysis/uses';
import { acceptsCount, commandLabel } from '../../core/catalog/catalog';
import type { Dialect } from '../../core/dialect/dialect';
import { count } from '../../core/display';
import { argumentProblem } from './command-problems';
import { faultsIn, type Rule } from './rule';

export const wrongArity: Rule = {
  id: 'wrong-arity',
  severity: 'error',
  summary: 'Too few or too many arguments, or an unpaired field and value.',
  needs: 'all-arguments',
  check({ uses, report, target }) {
    for (const { use, fault } of faultsIn(uses.command, (use) => arityFault(use, target))) report(use.node, fault);
  },
};

function arityFault(use: CommandUse, target?: Dialect): string | undefined {
  const { command, words, rest } = use;
  if (words.length === 0 && !rest) return 'This needs at least the name of a command.';
  if (!command || command.forbiddenInScripts) return undefined;
  const { arity, name } = command;
  if (rest ? arity > 0 && words.length > arity : !acceptsCount(command, words.length)) {
    const names = name.split('|').length;
    const wanted = Math.abs(arity) - names;
    const takes = `${arity < 0 ? 'at least ' : ''}${count(wanted, 'argument')}`;
    return `${commandLabel(command)} takes ${takes}, but gets ${words.length - names}.`;
  }
  const problem = use.match?.mismatch && argumentProblem(use, target);
  return problem?.kind === 'count' ? problem.message : undefined;
}
