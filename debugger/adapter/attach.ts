import { MessageChannel } from 'node:worker_threads';
import { serverKindOf } from '../../core/dialect/releases';
import { findProject } from '../../core/project/project';
import { UserError } from '../../core/user-error';
import { listen } from '../../listener/listener';
import type { Configuration, Environment } from './configuration';
import type { Debuggee } from './debuggee';
import { serverOf } from './launch';
import type { ScriptMatcher } from './script-matcher';

/** Opens the port. Clients are served once the debuggee starts, and so after the breakpoints are set. */
export async function attach(
  config: Configuration,
  debuggee: Debuggee,
  environment: Environment,
): Promise<ScriptMatcher> {
  const wanted = config.wholeNumber('port', 0, 65535);
  if (wanted === undefined)
    throw new UserError('the attach configuration needs "port": where the application connects');
  const server = await serverOf(config, environment);
  const options = { setup: config.setup, now: config.now, ...config.stops };
  const globs = (config.has('scripts') && config.list('scripts')) || ['**'];
  config.refuseUnread('an attach');
  const { note } = debuggee;
  const data = server && (await (await import('../../runner/dry-run/live-data')).openLiveData(server));
  debuggee.onClose(() => data?.close());
  const copy = await data?.copy({ now: options.now, note });
  debuggee.services = copy?.reads;
  const serverKind = serverKindOf(findProject(config.cwd), { target: data?.target });
  const { port1, port2: wire } = new MessageChannel();
  debuggee.onClose(() => port1.close());
  const { port, close, closed } = await listen(wanted, port1);
  debuggee.onClose(() => {
    close();
    return closed;
  });
  // A client's SHUTDOWN.
  closed.then(() => debuggee.report({ kind: 'finished', failed: false }));
  await debuggee.transfer([wire], 'attach', { wire, port, serverKind, copy: copy?.start, ...options });
  const keys = data ? `It starts from the data of ${data.label}, which is only read.` : 'Keys are kept in memory only.';
  note(`Listening on 127.0.0.1:${port}. Point your application at this port. ${keys}`);
  return new (await import('./script-matcher')).ScriptMatcher(config.cwd, globs);
}
