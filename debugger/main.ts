// The debug adapter: inside the editor's extension host, or over stdio for other editors.
import { once } from 'node:events';
import type { ChosenRun, Environment } from './adapter/environment';
import { Session } from './adapter/session';

export type { ChosenRun, Environment };

export function createSession(environment: Environment): Session {
  return new Session(environment);
}

/** Serves one session, until the client disconnects or goes away. */
export async function serveStdio(): Promise<void> {
  const session = new Session({ password: process.env.REDISCLI_AUTH || undefined });
  session.start(process.stdin, process.stdout);
  // The session reports a broken stream, or a message that is not JSON, as an error.
  await once(session, 'close').catch((error) => console.error(`redis-lua: ${error.body}`));
  await session.dispose();
  process.stdin.destroy();
}
