import { UserError } from '../core/user-error';
import { parseServerUrl, type ServerAddress } from '../runner/live/server-address';
import type { Target } from '../runner/target';
import { connect } from '../runner/target';
import type { ServerOptions } from './options';

/** The live server that the options and the environment name, if any. */
export function serverFromOptions({ url, cacert, cert, key, sni, insecure }: ServerOptions): ServerAddress | undefined {
  const server = url === undefined ? undefined : parseServerUrl(url);
  if ((cacert ?? cert ?? key ?? sni ?? insecure) !== undefined && !server?.tls) {
    throw new UserError('--cacert, --cert, --key, --sni and --insecure need a --url that starts with rediss://');
  }
  return (
    server && {
      ...server,
      tls: server.tls && { caFile: cacert, certFile: cert, keyFile: key, sni, insecure },
      password: server.password ?? (process.env.REDISCLI_AUTH || undefined),
      sentinelPassword: process.env.REDIS_LUA_SENTINEL_AUTH || undefined,
    }
  );
}

/**
 * Does a job on the target that the options name, and closes it. A server is contacted only when the job asks for it,
 * so after its files have been read.
 */
export async function withTarget<T>(
  options: ServerOptions & { dryRun?: boolean },
  job: (open: () => Promise<Target>) => Promise<T>,
): Promise<T> {
  const server = serverFromOptions(options);
  if (options.dryRun && !server) throw new UserError('--dry-run needs --url. Without both, no server is involved');
  if (!server) return job(async () => (await import('../runner/embedded/in-thread-target')).inThreadTarget());
  let target: Target | undefined;
  try {
    return await job(async () => {
      target ??= await connect(options.dryRun ? 'dry-run' : 'live', server);
      return target;
    });
  } finally {
    await target?.close();
  }
}
