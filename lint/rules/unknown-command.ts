import { templateOf } from '../../analysis/derivation';
import type { Word } from '../../analysis/uses';
import { toText } from '../../core/bytes';
import { commandAvailability } from '../../core/catalog/availability';
import { COMMANDS } from '../../core/catalog/catalog';
import { isOtherModuleCommand } from '../../core/catalog/modules';
import { nearest } from './nearest';
import { type Rule, type RuleContext, replace } from './rule';

/** Commands with no dot that modules and other servers add: Tair's, KeyDB's and Dragonfly's. */
const FOREIGN =
  /^(ca[sd]|gcra|ex(?:[hz][a-z]+|set|get|gae|setver|incrby(?:float)?|ca[sd]|append|prepend)|p?expiremember(?:at)?|field(?:expire|ttl)|saddex|stick)$/;

export const unknownCommand: Rule = {
  id: 'unknown-command',
  severity: 'error',
  summary: 'A misspelt command or subcommand.',
  check(context) {
    for (const { command, words, node, call } of context.uses.command) {
      if (command) continue;
      const [first, second] = words;
      const name = first?.text?.toLowerCase();
      if (first && name === undefined) checkJoined(context, first);
      if (name === undefined || isOtherModuleCommand(name) || FOREIGN.test(name)) continue;
      if (context.target?.retiredCommands.includes(name)) continue;
      const subcommands = COMMANDS.get(name)?.subcommands;
      if (!subcommands) {
        if (!commandAvailability(name).valkey || name.includes('|'))
          reportName(context, first, COMMANDS.keys(), 'command', node === call);
      } else if (second?.text !== undefined && !commandAvailability(`${name}|${second.text.toLowerCase()}`).valkey) {
        reportName(context, second, subcommands.keys(), `${name.toUpperCase()} subcommand`);
      }
    }
  },
};

/** `'GET ' .. key`: whatever the rest is, no name has a space in it. */
function checkJoined(context: RuleContext, { node, value }: Word): void {
  const spaced = templateOf(value).filter((part) => typeof part === 'string' && part.includes(' '));
  if (spaced.length === 0) return;
  const isPair = node.type === 'BinaryExpression' && spaced.length === 1;
  const start = isPair && /^(['"])(\w+) \1\s*\.\.\s*/.exec(context.text(node));
  const fixes = [
    !!start &&
      replace(
        { range: [node.range[0], node.range[0] + start[0].length] },
        `${start[1]}${start[2]}${start[1]}, `,
        'Pass each word on its own',
        false,
      ),
  ];
  context.report(
    node,
    `${context.show(node)} has a space in it, and no command's name does. Pass each word as an argument of its own.`,
    { fixes },
  );
}

/** `isDirect`: the word is an argument of `redis.call` itself. A wrapper may take no further word. */
function reportName(
  { report, text }: RuleContext,
  word: Word,
  names: Iterable<string>,
  what: string,
  isDirect = false,
): void {
  const { node, text: name = '' } = word;
  const quote = node.type === 'StringLiteral' && /^['"]/.exec(text(node))?.[0];
  const problem = `Redis has no ${what} '${toText(name.slice(0, 60))}'.`;
  const parts = name.trim().split(/\s+/);
  if (parts.length > 1 && COMMANDS.has(parts[0].toLowerCase())) {
    const split = quote && /^[\w :-]+$/.test(name) && parts.map((part) => quote + part + quote).join(', ');
    const fixes = [
      !!split &&
        replace(node, split, 'Pass each word on its own', isDirect && parts.length === 2 && !name.endsWith(' ')),
    ];
    report(node, `${problem} Pass each word as an argument of its own.`, { fixes });
    return;
  }
  const guess = nearest(name, names);
  const spelt = name === name.toLowerCase() ? guess : guess?.toUpperCase();
  const fixes = [!!spelt && !!quote && replace(node, quote + spelt + quote, `Change to ${spelt}`, false)];
  report(node, guess ? `${problem} Did you mean ${guess.toUpperCase()}?` : problem, { fixes });
}
