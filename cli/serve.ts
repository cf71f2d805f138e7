import { toText } from '../core/bytes';
import { type ServerKind, serverKindOf } from '../core/dialect/releases';
import { printable } from '../core/display';
import { findProject } from '../core/project/project';
import { type EmbeddedServer, startServer } from '../listener/server';
import type { ServeReport } from '../listener/worker';
import { writeError } from './failure';
import type { ServerOptions } from './options';
import type { ScriptReporter } from './serving/report';
import { serverFromOptions } from './target';

export interface ServeOptions extends ServerOptions, ServerKind {
  port?: number;
  now?: number;
  coverage?: boolean;
  profile?: boolean;
  profileFile?: string;
}

const REDIS_PORT = 6379;

/** Serves until the command has ended. Without one, until a client's SHUTDOWN or a signal. */
export async function serve(command: string[], options: ServeOptions): Promise<number> {
  const { now, coverage, port = command.length > 0 ? 0 : REDIS_PORT } = options;
  const project = findProject(process.cwd());
  const address = serverFromOptions(options);
  const data = address && (await (await import('../runner/dry-run/live-data')).openLiveData(address));
  try {
    const copyOf = await data?.copy({ now, note: (text) => writeError(`redis-lua: ${text}`) });
    const serverKind = serverKindOf({ ...project, target: data?.target ?? project.target }, options);
    const profile = options.profile || options.profileFile !== undefined;
    const server = await startServer(port, { serverKind, now, coverage, profile, copyOf });
    const origin = data && `It starts from the data of ${data.label}, which is only read.`;
    if (command.length > 0) return await serveCommand(server, command, data?.db, options);
    if (wantsReport(options)) for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, server.close);
    console.log(
      `Ready to accept connections on 127.0.0.1:${server.port}. ${origin ?? 'Keys are kept in memory only.'}`,
    );
    const report = await server.closed;
    if (wantsReport(options)) await showReport(report, options);
    return 0;
  } finally {
    await data?.close();
  }
}

async function serveCommand(
  server: EmbeddedServer,
  command: string[],
  db: number | undefined,
  options: ServeOptions,
): Promise<number> {
  const url = `redis://127.0.0.1:${server.port}${db ? `/${db}` : ''}`;
  const env = { REDIS_URL: url, REDIS_HOST: '127.0.0.1', REDIS_PORT: `${server.port}` };
  const crash = new AbortController();
  server.closed.catch(() => crash.abort());
  const { runCommand } = await import('./serving/command');
  const running = runCommand(command, env, crash.signal).finally(server.close);
  // This thread has nothing else to do while the command runs. If it fails, that is told once the command has ended.
  const reporter = wantsReport(options) ? prepareReport(options) : undefined;
  reporter?.catch(() => {});
  const exitCode = await running;
  const report = await server.closed;
  await showReport(report, options, await reporter);
  if (report.connections === 0) {
    writeError(
      `redis-lua: the command never connected to ${url}. Have it read REDIS_URL, or REDIS_HOST and REDIS_PORT, or give its port with --port.`,
    );
  }
  return exitCode;
}

async function prepareReport(options: ServeOptions): Promise<ScriptReporter> {
  return (await import('./serving/report')).prepareReport(options);
}

async function showReport(report: ServeReport, options: ServeOptions, prepared?: ScriptReporter): Promise<void> {
  if (report.unsupported) writeError(`redis-lua: a client got this error: ${printable(toText(report.unsupported))}`);
  if (wantsReport(options) || report.failures.length > 0) (prepared ?? (await prepareReport(options)))(report);
}

function wantsReport({ coverage, profile, profileFile }: ServeOptions): boolean {
  return Boolean(coverage || profile || profileFile);
}
