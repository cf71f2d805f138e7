// The debug adapter: inside the editor's extension host, or over stdio for other editors.
import { once } from 'node:events';
import type { Environment } from './adapter/configuration';
import { DapSession } from './adapter/session';
import type { ChosenRun } from './runtime/launched';

export type { ChosenRun, DapSession, Environment };

export function createSession(environment: Environment): DapSession {
  return new DapSession(environment);
}

/** Serves one session, until the client disconnects or goes away. */
export async function serveStdio(): Promise<void> {
  const session = new DapSession({ password: process.env.REDISCLI_AUTH || undefined });
  session.start(process.stdin, process.stdout);
  // The session reports a broken stream, or a message that is not JSON, as an error.
  await Promise.race([once(session, 'close'), once(process.stdin, 'end')]).catch((error) => {
    console.error(`redis-lua: ${error.body ?? error}`);
    process.exitCode = 2;
  });
  await session.dispose();
  // A connection that is still being made would keep the process alive.
  process.stdout.write('', () => process.exit());
}
