import { MessageChannel } from 'node:worker_threads';
import { serverKindOf } from '../../core/dialect/releases';
import { findProject } from '../../core/project/project';
import { UserError } from '../../core/user-error';
import { listen } from '../../listener/listener';
import type { Configuration } from './configuration';
import type { Debuggee } from './debuggee';
import type { ScriptMatcher } from './script-matcher';

/** Opens the port. Clients are served once the debuggee starts, and so after the breakpoints are set. */
export async function attach(config: Configuration, debuggee: Debuggee): Promise<ScriptMatcher> {
  const wanted = config.wholeNumber('port', 0, 65535);
  if (wanted === undefined)
    throw new UserError('the attach configuration needs "port": where the application connects');
  const options = { setup: config.setup, serverKind: serverKindOf(findProject(config.cwd)), ...config.stops };
  const globs = (config.has('scripts') && config.list('scripts')) || ['**'];
  config.refuseUnread('an attach');
  const { port1, port2: wire } = new MessageChannel();
  debuggee.onClose(() => port1.close());
  const { port, close, closed } = await listen(wanted, port1);
  debuggee.onClose(() => {
    close();
    return closed;
  });
  // A client's SHUTDOWN.
  closed.then(() => debuggee.report({ kind: 'finished', failed: false }));
  await debuggee.transfer([wire], 'attach', { wire, port, ...options });
  const text = `Listening on 127.0.0.1:${port}. Point your application at this port. Keys are kept in memory only.`;
  debuggee.report({ kind: 'output', output: { stream: 'trace', text } });
  return new (await import('./script-matcher')).ScriptMatcher(config.cwd, globs);
}
