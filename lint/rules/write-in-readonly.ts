import { COMMANDS, commandLabel, REPLICATED_READS } from '../../core/catalog/catalog';
import type { Rule } from './rule';

export const writeInReadonly: Rule = {
  id: 'write-in-readonly',
  severity: 'error',
  summary: 'A write in a script or function that has the `no-writes` flag.',
  check({ uses, report }) {
    for (const { command, readOnly, words } of uses.command) {
      if (!readOnly || !command || !(command.writes || REPLICATED_READS.has(command.name))) continue;
      const label = commandLabel(command);
      const advice = COMMANDS.has(`${command.name}_ro`)
        ? `Use ${label}_RO, or remove the flag.`
        : 'Remove the call, or the flag.';
      report(words[0].node, `Redis counts ${label} as a write, and refuses it under \`no-writes\`. ${advice}`);
    }
  },
};
