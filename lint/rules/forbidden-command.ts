import { commandLabel } from '../../core/catalog/catalog';
import type { Rule } from './rule';

const ADVICE: [names: RegExp, advice: string][] = [
  [/^(multi|exec|discard|(un)?watch)$/, 'A script is atomic already, so leave it out.'],
  [/subscribe$/, 'Subscribe in the application. A script can PUBLISH.'],
  [/^(eval|fcall|script|function)/, 'Share code as a local function, in an include or a library.'],
  [/^hello$/, 'Use `redis.setresp`.'],
];

export const forbiddenCommand: Rule = {
  id: 'forbidden-command',
  severity: 'error',
  summary: 'A command that scripts may not call.',
  check({ uses, report }) {
    for (const { command, words } of uses.command) {
      if (!command?.forbiddenInScripts) continue;
      const advice = ADVICE.find(([names]) => names.test(command.name))?.[1] ?? 'Send it from the application.';
      report(words[0].node, `Redis does not allow ${commandLabel(command)} in a script. ${advice}`);
    }
  },
};
