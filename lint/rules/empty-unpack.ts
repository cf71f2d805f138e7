import { acceptsCount, commandLabel } from '../../core/catalog/catalog';
import { matchArguments } from '../../core/catalog/match-arguments';
import type { Rule } from './rule';
import { commandOf } from './values';

export const emptyUnpack: Rule = {
  id: 'empty-unpack',
  severity: 'warning',
  summary: "`unpack` of a reply that may be empty, as a command's only values.",
  check({ uses, report }) {
    for (const { command, words, rest, restMayBeEmpty } of uses.command) {
      if (!command || !rest || !restMayBeEmpty) continue;
      const texts = words.map(({ text }) => text);
      if (acceptsCount(command, words.length) && matchArguments(command, texts).mismatch?.kind !== 'missing') continue;
      const problem = `When ${commandOf(rest.value, 'the command')} finds nothing, this gives ${commandLabel(command)} too few arguments.`;
      report(rest.node, `${problem} Check the length first: \`if #items > 0 then\`.`);
    }
  },
};
