import { type Bytes, toBytes, toText } from '../../core/bytes';
import { findCommand } from '../../core/catalog/catalog';
import { isError, type Reply } from '../../core/reply';
import { isUserError, UserError } from '../../core/user-error';
import { explainConnectFailure } from './connect-failure';
import type { Connection } from './connection';
import { failedWith, fieldsOf } from './fields';
import { describeEndpoint, type Endpoint, type ServerAddress } from './server-address';
import { tlsOptions } from './tls-options';

/** For the socket, and again for the first answer. It is ample for a server on another continent. */
export const CONNECT_TIMEOUT_MS = 5000;

/** A signed-in connection to one process of a server. */
export interface Node {
  readonly endpoint: Endpoint;
  readonly connection: Connection;
  /** From HELLO, which needs no permission. A proxy may not answer it. */
  readonly product?: string;
  readonly mode?: string;
  readonly role?: string;
}

/** Nothing but the handshake was sent. */
export class ConnectError extends UserError {
  constructor(
    endpoint: Endpoint,
    reason: string,
    readonly kind: 'password-needed' | 'busy' | 'other' = 'other',
  ) {
    super(`cannot connect to ${describeEndpoint(endpoint)}: ${reason}`);
  }
}

/** Connects, signs in and selects a database, in one round trip. */
export async function openNode(server: ServerAddress, endpoint: Endpoint, limitMs: number): Promise<Node> {
  const tls = tlsOptions(server, endpoint);
  const { openConnection } = await import('./connection');
  let connection: Connection | undefined;
  try {
    connection = await openConnection(endpoint, tls, limitMs);
    const [auth, hello, select] = await Promise.all([
      server.username || server.password ? connection.call(authCommand(server), limitMs) : null,
      connection.call(['HELLO', '2'], limitMs),
      server.db ? connection.call(['SELECT', `${server.db}`], limitMs) : null,
    ]);
    checkHandshake(server, endpoint, auth, hello, select);
    const { server: product, mode, role } = fieldsOf(hello) as Record<string, string | undefined>;
    return { endpoint, connection, product, mode, role };
  } catch (error) {
    connection?.close();
    throw isUserError(error)
      ? error
      : new ConnectError(endpoint, explainConnectFailure(error as Error, !!tls, limitMs));
  }
}

function authCommand({ username, password = '' }: ServerAddress): Bytes[] {
  return ['AUTH', ...(username ? [username] : []), password].map(toBytes);
}

/** AUTH's own error is never quoted: a server that lacks the command repeats its arguments. */
function checkHandshake(server: ServerAddress, endpoint: Endpoint, auth: Reply, hello: Reply, select: Reply): void {
  const fail = (reason: string, kind?: ConnectError['kind']): never => {
    throw new ConnectError(endpoint, reason, kind);
  };
  // These come unasked, as the reply to whatever was sent first.
  for (const first of [auth, hello]) {
    if (failedWith(first, /^DENIED/)) fail('it is in protected mode, and takes only connections from its own host');
    if (failedWith(first, /^ERR max number of clients/)) fail('it has as many clients as it allows');
  }
  // As in redis-cli, a password for a server that has none does no harm.
  if (isError(auth) && !failedWith(auth, /without any password configured/)) {
    if (!server.password) fail('this user needs a password, and none was given', 'password-needed');
    fail('authentication failed: the user name or password is wrong, or the user is disabled');
  }
  if (failedWith(hello, /^NOAUTH/)) fail('it needs a password, and none was given', 'password-needed');
  if (isError(select)) {
    fail(`cannot select database ${server.db}: ${toText(select.text)}`, failedWith(select, /^BUSY/) ? 'busy' : 'other');
  }
}

/** Sends a command once. Where no reply comes, the error says that the command may have run. */
export async function callNode(node: Node, argv: readonly Bytes[], timeoutMs: number): Promise<Reply> {
  try {
    return await node.connection.call(argv, timeoutMs);
  } catch (error) {
    const place = describeEndpoint(node.endpoint);
    if (error instanceof RangeError)
      throw new UserError(`${place} replied, but the reply is too large or deep to read`);
    const late = (error as NodeJS.ErrnoException).code === 'ETIMEDOUT';
    const failure = late
      ? `${place} gave no reply within the time limit of ${timeoutMs} ms`
      : `lost the connection to ${place} (${(error as Error).message})`;
    if (runsScript(argv)) {
      const running = late ? ', or may still be running (SCRIPT KILL stops one that has not written)' : '';
      throw new UserError(`${failure}. The script may have run${running}. It was not sent again`);
    }
    const reads = findCommand(argv)?.flags.includes('readonly') || /^(TIME|ASKING|CLUSTER|SENTINEL)$/.test(argv[0]);
    throw new UserError(reads ? failure : `${failure}. ${toText(argv[0])} may have run. It was not sent again`);
  }
}

export function runsScript(argv: readonly Bytes[]): boolean {
  return /^(eval|evalsha|fcall)(_ro)?$/i.test(argv[0]);
}
