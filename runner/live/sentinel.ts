import { toBytes, toText } from '../../core/bytes';
import { isError, type Reply } from '../../core/reply';
import { isUserError, UserError } from '../../core/user-error';
import { fieldsOf } from '../replies';
import { type Announcement, loopbackDoubt, mappingDoubt } from './announcement';
import { ConnectError, callNode, type NodeEndpoint, openNode, type ServerNode } from './node';
import { describeEndpoint, type Endpoint, type ServerAddress } from './server-address';

/** Asks each Sentinel in turn where the primary is now. */
export async function findPrimary(server: ServerAddress, name: string, limitMs: number): Promise<NodeEndpoint> {
  const failures: string[] = [];
  for (const endpoint of server.endpoints) {
    try {
      return await askSentinel(await openSentinel(server, endpoint, limitMs), name, limitMs);
    } catch (error) {
      if (!isUserError(error)) throw error;
      failures.push(error.message);
    }
  }
  throw new UserError(`no Sentinel named the primary: ${failures.join('; ')}`);
}

/** The URL's credentials are the primary's. A Sentinel gets them only if it asks. */
async function openSentinel(server: ServerAddress, endpoint: Endpoint, limitMs: number): Promise<ServerNode> {
  const sentinel = { ...server, db: 0 };
  try {
    return await openNode({ ...sentinel, username: undefined, password: server.sentinelPassword }, endpoint, limitMs);
  } catch (error) {
    if (!(error instanceof ConnectError) || error.kind !== 'password-needed') throw error;
    return openNode(sentinel, endpoint, limitMs);
  }
}

async function askSentinel(node: ServerNode, name: string, limitMs: number): Promise<NodeEndpoint> {
  const place = describeEndpoint(node.endpoint);
  try {
    if (node.mode && node.mode !== 'sentinel') throw new UserError(`${place} is not a Sentinel`);
    const ask = (subcommand: string): Promise<Reply> =>
      callNode(node, ['SENTINEL', subcommand, toBytes(name)], limitMs);
    const [reply, details, client] = await Promise.all([
      ask('GET-MASTER-ADDR-BY-NAME'),
      ask('MASTER'),
      callNode(node, ['CLIENT', 'INFO'], limitMs),
    ]);
    if (isError(reply)) throw new UserError(`${place} answered ${toText(reply.text)}`);
    if (!Array.isArray(reply)) throw new UserError(`${place} knows no primary named ${name}`);
    // During a failover, the details are still those of the old primary.
    const { ip, port, runid } = fieldsOf(details);
    const id = ip === reply[0] && port === reply[1] ? runid : undefined;
    const identify: Announcement['identify'] = (info) => {
      if (!id || typeof info !== 'string') return 'unknown';
      return info.includes(`run_id:${id}`) ? 'ours' : 'stranger';
    };
    const doubt = mappingDoubt(node, client) ?? loopbackDoubt(String(reply[0]), node, client);
    const announcement = { by: `the Sentinel ${place}`, question: ['INFO', 'server'], identify, doubt };
    return { host: String(reply[0]), port: Number(reply[1]), announcement };
  } finally {
    node.socket.close();
  }
}
