import { type Bytes, toBytes, toText } from '../../core/bytes';
import { findCommand } from '../../core/catalog/catalog';
import { errorReply, isError, type Reply } from '../../core/reply';
import { isUserError, UserError } from '../../core/user-error';
import { failedWith, fieldsOf } from '../replies';
import type { Announcement } from './announcement';
import { explainConnectFailure } from './connect-failure';
import { openSocket, type ReplySocket, wasClosed } from './reply-socket';
import { describeEndpoint, type Endpoint, type ServerAddress, TRUST_OPTION } from './server-address';
import { tlsOptions } from './tls-options';

/** For the socket, and again for the first answer. It is ample for a server on another continent. */
export const CONNECT_TIMEOUT_MS = 5000;

/** A signed-in connection to one process of a server. */
export interface ServerNode {
  readonly endpoint: NodeEndpoint;
  readonly socket: ReplySocket;
  /** From HELLO, which needs no permission. A proxy may not answer it. */
  readonly product?: string;
  readonly version?: string;
  readonly mode?: string;
  readonly role?: string;
  /** A proxy such as twemproxy, which closes the connection at a command that it does not know. */
  readonly isStrictProxy: boolean;
}

export type NodeEndpoint = Endpoint & { announcement?: Announcement };

/** Nothing but the handshake was sent. */
export class ConnectError extends UserError {
  constructor(
    endpoint: NodeEndpoint,
    reason: string,
    readonly kind: 'password-needed' | 'busy' | 'closed' | 'other' = 'other',
  ) {
    const source = endpoint.announcement ? `, which ${endpoint.announcement.by} announced` : '';
    super(`cannot connect to ${describeEndpoint(endpoint)}${source}: ${reason}`);
  }
}

/** Connects, signs in and selects a database. For an address that the user gave, that is one round trip. */
export async function openNode(server: ServerAddress, endpoint: NodeEndpoint, limitMs: number): Promise<ServerNode> {
  try {
    return await greet(server, endpoint, limitMs, ['HELLO', '2']);
  } catch (error) {
    if (!(error instanceof ConnectError) || error.kind !== 'closed' || endpoint.announcement) throw error;
    const proxy = await greet({ ...server, db: 0, noTouch: false }, endpoint, limitMs, ['PING']);
    if (server.db === 0) return proxy;
    proxy.socket.close();
    throw new ConnectError(endpoint, 'it is a proxy that has only database 0');
  }
}

async function greet(
  server: ServerAddress,
  endpoint: NodeEndpoint,
  limitMs: number,
  greeting: Bytes[],
): Promise<ServerNode> {
  const tls = tlsOptions(server, endpoint);
  let opened: ReplySocket | undefined;
  try {
    const socket = await openSocket(endpoint, tls, limitMs);
    opened = socket;
    const call = (argv: Bytes[]): Promise<Reply> => socket.call(argv, limitMs);
    const signsIn = !!(server.username || server.password);
    const { announcement } = endpoint;
    const answer = announcement && (await checkIdentity(endpoint, announcement, call));
    const isVouchedFor = server.trustsAnnounced || tls?.rejectUnauthorized;
    // A busy server tells nothing, but must stay within reach of SCRIPT KILL.
    if (announcement?.doubt && answer !== 'ours' && !isVouchedFor && (signsIn || answer !== 'busy')) {
      throw new ConnectError(
        endpoint,
        `it does not say who it is, and ${announcement.doubt}. So ${signsIn ? 'the password was not sent there' : 'nothing was run'}. ` +
          `If the announced addresses are right for this computer, add ?${TRUST_OPTION} to the URL`,
      );
    }
    // A server that will not serve us says why in place of its first reply, and then closes.
    const first = async (reply: Promise<Reply>): Promise<Reply> => checkWelcome(endpoint, await reply);
    const [auth, hello, select] = await Promise.all([
      signsIn ? first(call(authCommand(server))) : null,
      first(call(greeting)),
      server.db ? call(['SELECT', `${server.db}`]) : null,
      server.noTouch ? call(['CLIENT', 'NO-TOUCH', 'ON']) : null,
    ]);
    checkHandshake(server, endpoint, auth, hello, select);
    if (announcement && answer !== 'ours' && signsIn) await checkIdentity(endpoint, announcement, call);
    const { server: product, version, mode, role } = fieldsOf(hello) as Record<string, string | undefined>;
    return { endpoint, socket, product, version, mode, role, isStrictProxy: greeting[0] === 'PING' };
  } catch (error) {
    opened?.close();
    if (isUserError(error)) throw error;
    const reason = explainConnectFailure(error as Error, { usesTls: !!tls, connected: !!opened, limitMs });
    throw new ConnectError(endpoint, reason, opened && wasClosed(error) ? 'closed' : 'other');
  }
}

/** Throws where another server answers. It sends only HELLO and the question, which hold nothing of the user's. */
async function checkIdentity(
  endpoint: NodeEndpoint,
  { question, identify }: Announcement,
  call: (argv: Bytes[]) => Promise<Reply>,
): Promise<'ours' | 'busy' | 'unknown'> {
  const [hello, answer] = await Promise.all([call(['HELLO', '2']), call(question)]);
  const identity = identify(answer, fieldsOf(hello).mode as string | undefined);
  if (identity !== 'stranger') return failedWith(answer, /^BUSY/) ? 'busy' : identity;
  const cause = 'Behind a port mapping, a server must announce an address that its clients can reach';
  throw new ConnectError(endpoint, `another server answers there, so nothing was run. ${cause}`);
}

function authCommand({ username, password = '' }: ServerAddress): Bytes[] {
  return ['AUTH', ...(username ? [username] : []), password].map(toBytes);
}

function checkWelcome(endpoint: NodeEndpoint, reply: Reply): Reply {
  if (failedWith(reply, /^DENIED/)) {
    throw new ConnectError(endpoint, 'it is in protected mode, and takes only connections from its own host');
  }
  if (failedWith(reply, /^ERR max number of clients/)) {
    throw new ConnectError(endpoint, 'it has as many clients as it allows');
  }
  return reply;
}

/** AUTH's own error is never quoted: a server that lacks the command repeats its arguments. */
function checkHandshake(server: ServerAddress, endpoint: NodeEndpoint, auth: Reply, hello: Reply, select: Reply): void {
  const fail = (reason: string, kind?: ConnectError['kind']): never => {
    throw new ConnectError(endpoint, reason, kind);
  };
  // As in redis-cli, a password for a server that has none does no harm.
  if (isError(auth) && !failedWith(auth, /without any password configured|no password is set/)) {
    if (!server.password) fail('this user needs a password, and none was given', 'password-needed');
    fail('authentication failed: the user name or password is wrong, or the user is disabled');
  }
  if (failedWith(hello, /^NOAUTH/)) fail('it needs a password, and none was given', 'password-needed');
  if (isError(select)) {
    fail(`cannot select database ${server.db}: ${toText(select.text)}`, failedWith(select, /^BUSY/) ? 'busy' : 'other');
  }
}

/** Commands that change no data, though Redis does not flag them `readonly`. */
const HARMLESS =
  /^(ping|echo|time|info|asking|client\|info|cluster\|(slots|nodes)|script\|(exists|load)|function\|(list|stats))$/;

export function changesNothing(argv: readonly Bytes[]): boolean {
  const command = findCommand(argv);
  return !!command && (command.flags.includes('readonly') || HARMLESS.test(command.name));
}

/** Sends a command once. Where no reply comes, the error says that the command may have run. */
export async function callNode(node: ServerNode, argv: readonly Bytes[], timeoutMs: number): Promise<Reply> {
  try {
    return await node.socket.call(argv, timeoutMs);
  } catch (error) {
    const place = describeEndpoint(node.endpoint);
    if (error instanceof RangeError)
      throw new UserError(`${place} replied, but the reply is too large or deep to read`);
    const late = (error as NodeJS.ErrnoException).code === 'ETIMEDOUT';
    const refused = node.isStrictProxy && wasClosed(error);
    let failure = late
      ? `${place} gave no reply within the time limit of ${timeoutMs} ms`
      : `lost the connection to ${place} (${(error as Error).message})`;
    if (refused) failure += '. It is a proxy, which does that at a command that it does not pass on';
    if (runsScript(argv)) {
      if (refused) failure += ', such as FCALL or a script with no keys';
      const running = late ? ', or may still be running (SCRIPT KILL stops one that has not written)' : '';
      throw new UserError(`${failure}. The script may have run${running}. It was not sent again`);
    }
    if (!changesNothing(argv) && argv[0] !== 'SENTINEL') {
      throw new UserError(`${failure}. ${toText(argv[0])} may have run. It was not sent again`);
    }
    if (refused) return errorReply(`ERR unknown command '${argv[0]}', the proxy does not pass it on`);
    throw new UserError(failure);
  }
}

export function runsScript(argv: readonly Bytes[]): boolean {
  return /^(eval|evalsha|fcall)(_ro)?$/i.test(argv[0]);
}
