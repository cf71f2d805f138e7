import type { Bytes } from '../../core/bytes';
import type { Command } from '../../core/catalog/catalog';
import { quote } from '../../core/quoting';
import { statusReply } from '../../core/reply';
import type { Connection } from '../connection';

function withoutSecrets({ name }: Command, argv: Bytes[]): Bytes[] {
  const hidden = (at: number): boolean => {
    if (name === 'auth') return at > 0;
    return name === 'hello' && argv.slice(Math.max(2, at - 2), at).some((word) => word.toLowerCase() === 'auth');
  };
  return argv.map((word, at) => (hidden(at) ? '(redacted)' : word));
}

/** Scripts are shown before they run, and so before their own commands. All else is shown after it has run. */
export function isShownFirst({ flags }: Command): boolean {
  return flags.includes('skip_monitor');
}

/** Tells the clients in MONITOR of a command. */
export function showToMonitors(command: Command, argv: Bytes[], { engine, client, db }: Connection): void {
  if (command.flags.includes('admin')) return;
  const words = withoutSecrets(command, argv).map(quote).join(' ');
  const line = statusReply(`${(engine.clock() / 1000).toFixed(6)} [${db.index} ${client?.address ?? 'lua'}] ${words}`);
  for (const monitor of engine.clients.monitors) engine.clients.post(monitor, line);
}
