import { toText } from '../../core/bytes';
import { commandAvailability } from '../../core/catalog/availability';
import { COMMANDS } from '../../core/catalog/catalog';
import type { Word } from '../analysis/uses';
import { nearest } from './nearest';
import { type Rule, type RuleContext, replace } from './rule';

export const unknownCommand: Rule = {
  id: 'unknown-command',
  severity: 'error',
  summary: 'A misspelt command or subcommand.',
  check(context) {
    for (const { command, words } of context.uses.command) {
      const [first, second] = words;
      const name = first?.text?.toLowerCase();
      // A module's commands have a dot in their names.
      if (command || name === undefined || /^[\w-]+\.[\w.-]+$/.test(name)) continue;
      const subcommands = COMMANDS.get(name)?.subcommands;
      if (!subcommands) {
        if (!commandAvailability(name).valkey || name.includes('|'))
          reportName(context, first, COMMANDS.keys(), 'command');
      } else if (second?.text !== undefined && !commandAvailability(`${name}|${second.text.toLowerCase()}`).valkey) {
        reportName(context, second, subcommands.keys(), `${name.toUpperCase()} subcommand`);
      }
    }
  },
};

function reportName({ report, text }: RuleContext, word: Word, names: Iterable<string>, what: string): void {
  const { node, text: name = '' } = word;
  const quote = node.type === 'StringLiteral' && /^['"]/.exec(text(node))?.[0];
  const problem = `Redis has no ${what} '${toText(name.slice(0, 60))}'.`;
  const parts = name.trim().split(/\s+/);
  if (parts.length > 1 && COMMANDS.has(parts[0].toLowerCase())) {
    const split = quote && /^[\w :-]+$/.test(name) && parts.map((part) => quote + part + quote).join(', ');
    const fixes = [
      !!split && replace(node, split, 'Pass each word on its own', parts.length === 2 && !name.endsWith(' ')),
    ];
    report(node, `${problem} Pass each word as an argument of its own.`, { fixes });
    return;
  }
  const guess = nearest(name, names);
  const spelt = name === name.toLowerCase() ? guess : guess?.toUpperCase();
  const fixes = [!!spelt && !!quote && replace(node, quote + spelt + quote, `Change to ${spelt}`, false)];
  report(node, guess ? `${problem} Did you mean ${guess.toUpperCase()}?` : problem, { fixes });
}
