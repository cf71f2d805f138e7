import { isUserError, UserError } from '../../core/user-error';
import { type NodeEndpoint, openNode, type ServerNode } from './node';
import { findPrimary } from './sentinel';
import { describeEndpoint, type ServerAddress } from './server-address';

/** A Sentinel that is down must not hold up each run for long. */
const RECHECK_TIMEOUT_MS = 1000;

/** A server's open connections: one for each node and database. One that was lost is opened anew when next needed. */
export class NodePool {
  private readonly nodes = new Map<string, Promise<ServerNode>>();
  private closed = false;

  constructor(
    private readonly server: ServerAddress,
    private readonly limitMs: number,
  ) {}

  /** With no endpoint, the node that the URL names, or the primary that its Sentinels name. */
  async get(db: number, endpoint?: NodeEndpoint): Promise<ServerNode> {
    if (this.closed) throw new UserError('the connection to the server was closed');
    const name = `${db} ${endpoint ? describeEndpoint(endpoint) : ''}`;
    const known = this.nodes.get(name);
    if (!known) {
      const opening = this.open(db, endpoint);
      this.nodes.set(name, opening);
      opening.catch(() => this.nodes.delete(name));
      return opening;
    }
    const node = await known;
    if (node.socket.usable) return node;
    if (this.nodes.get(name) === known) this.nodes.delete(name);
    return this.get(db, endpoint);
  }

  /**
   * Drops the connections to a node that the Sentinels no longer name. After a failover it goes on taking writes for
   * some seconds, and then loses them. Where no Sentinel answers, the connections stay.
   */
  async followFailover(): Promise<void> {
    const { server, nodes } = this;
    if (!server.sentinelMaster) return;
    try {
      const primary = describeEndpoint(await findPrimary(server, server.sentinelMaster, RECHECK_TIMEOUT_MS));
      for (const { endpoint, socket } of await Promise.all(nodes.values())) {
        if (describeEndpoint(endpoint) !== primary) socket.close();
      }
    } catch (error) {
      if (!isUserError(error)) throw error;
    }
  }

  async close(): Promise<void> {
    this.closed = true;
    for (const opened of await Promise.allSettled(this.nodes.values())) {
      if (opened.status === 'fulfilled') opened.value.socket.close();
    }
  }

  private async open(db: number, endpoint: NodeEndpoint | undefined): Promise<ServerNode> {
    const { server, limitMs } = this;
    const { sentinelMaster, endpoints } = server;
    const place = endpoint ?? (sentinelMaster ? await findPrimary(server, sentinelMaster, limitMs) : endpoints[0]);
    const node = await openNode({ ...server, db }, place, limitMs);
    const problem = wrongRole(node, server);
    if (!problem) return node;
    node.socket.close();
    throw new UserError(`${describeEndpoint(place)} ${problem}`);
  }
}

function wrongRole({ mode, role }: ServerNode, { sentinelMaster }: ServerAddress): string | undefined {
  if (mode === 'sentinel') return 'is a Sentinel, which runs no scripts. Use redis+sentinel://HOST:PORT/MASTER';
  if (sentinelMaster && role === 'replica') return 'is no longer the primary: a failover is under way. Try again soon';
  return undefined;
}
