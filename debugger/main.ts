// The debug adapter: inside the editor's extension host, or over stdio for other editors.
import { once } from 'node:events';
import type { Environment } from './adapter/configuration';
import { Session } from './adapter/session';
import type { ChosenRun } from './runtime/launched';

export type { ChosenRun, Environment, Session };

export function createSession(environment: Environment): Session {
  return new Session(environment);
}

/** Serves one session, until the client disconnects or goes away. */
export async function serveStdio(): Promise<void> {
  const session = new Session({ password: process.env.REDISCLI_AUTH || undefined });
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
