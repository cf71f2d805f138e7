import { type ServerKind, serverKindOf } from '../core/dialect/releases';
import { findProject } from '../core/project/project';
import { startServer } from '../listener/server';

/** Serves until a client's SHUTDOWN, or until the process is ended. */
export async function serve(options: { port: number } & ServerKind): Promise<number> {
  const server = await startServer(options.port, serverKindOf(findProject(process.cwd()), options));
  console.log(`Ready to accept connections on 127.0.0.1:${server.port}. Keys are kept in memory only.`);
  await server.closed;
  return 0;
}
