import { type Bytes, toText } from '../../core/bytes';
import { isError, type Reply } from '../../core/reply';
import { UserError } from '../../core/user-error';
import { DEFAULT_TIMEOUT_MS } from '../target';
import { ClusterMembers, commonSlot, type Redirect, readRedirect } from './cluster';
import { CONNECT_TIMEOUT_MS, ConnectError, callNode, type NodeEndpoint, runsScript, type ServerNode } from './node';
import { NodePool } from './node-pool';
import { describeEndpoint, type ServerAddress } from './server-address';

/** MOVED and then ASK make two. More means that the nodes disagree. */
const MAX_REDIRECTS = 5;

export interface Route {
  keys?: readonly Bytes[];
  db?: number;
  timeoutMs?: number;
}

/**
 * Takes each command to the right node of a server, which may be a cluster. It stays on the node that the URL names
 * until that redirects, and never sends a command again that may have run.
 */
export class Router {
  /** Each slot's primary, as far as known. Without permission for CLUSTER SLOTS, redirects fill it. */
  private owners: (NodeEndpoint | undefined)[] = [];
  private readonly members: ClusterMembers;
  /** The last call to a strict proxy. */
  private lastCall: Promise<unknown> = Promise.resolve();
  /** HELLO shows it, or else the first redirect. */
  isCluster: boolean;
  /** The node that was last sent a script. */
  lastScriptAt?: NodeEndpoint;

  private constructor(
    readonly server: ServerAddress,
    private readonly pool: NodePool,
    /** The node that was reached first. */
    readonly entry: ServerNode,
  ) {
    this.isCluster = entry.mode === 'cluster';
    this.members = new ClusterMembers(entry);
  }

  static async open(server: ServerAddress, limitMs: number = CONNECT_TIMEOUT_MS): Promise<Router> {
    const pool = new NodePool(server, limitMs);
    const entry = await pool.get(server.db).catch((error) => {
      // A busy server refuses SELECT, but must stay within reach of SCRIPT KILL.
      if (error instanceof ConnectError && error.kind === 'busy') return pool.get(0);
      throw error;
    });
    const router = new Router(server, pool, entry);
    // A replica redirects commands with keys, so we need its primaries. Without HELLO, this also detects a cluster.
    if (router.isCluster ? entry.role === 'replica' : !entry.mode && !entry.isStrictProxy) await router.learnSlots();
    return router;
  }

  /** Sends a command to the node that holds its keys. It goes to another only if that node did not run it. */
  call(argv: readonly Bytes[], route: Route = {}): Promise<Reply> {
    if (!this.entry.isStrictProxy) return this.followRedirects(argv, route);
    // One at a time, as a command that the proxy does not know would end the others too.
    const reply = this.lastCall.then(() => this.followRedirects(argv, route));
    this.lastCall = reply.catch(() => {});
    return reply;
  }

  /** Sends a command to each primary, once all can be reached. */
  async callPrimaries(argv: readonly Bytes[]): Promise<Reply[]> {
    if (!this.isCluster) return [await this.call(argv)];
    const failure = await this.learnSlots();
    if (failure) throw new UserError(`cannot list the cluster's primaries: ${failure}`);
    const nodes = await Promise.all(this.primaries().map((endpoint) => this.nodeAt(endpoint, this.server.db)));
    return Promise.all(nodes.map((node) => callNode(node, argv, DEFAULT_TIMEOUT_MS)));
  }

  /** The primaries that are known. */
  primaries(): NodeEndpoint[] {
    const known = [...new Set(this.owners)].filter((endpoint) => endpoint !== undefined);
    const name = (endpoint: NodeEndpoint): string => `${describeEndpoint(endpoint)} ${!endpoint.announcement}`;
    return [...new Map(known.map((endpoint) => [name(endpoint), endpoint])).values()];
  }

  /** Asks the first node that can be reached. It gives the reason if it learns nothing. */
  async learnSlots(): Promise<string | undefined> {
    let failure = '';
    for (const endpoint of [undefined, ...this.primaries()]) {
      try {
        const node = await this.nodeAt(endpoint, this.server.db);
        const ask = (...argv: Bytes[]): Promise<Reply> => callNode(node, argv, DEFAULT_TIMEOUT_MS);
        const [ranges, members, client] = await Promise.all([
          ask('CLUSTER', 'SLOTS'),
          ask('CLUSTER', 'NODES'),
          ask('CLIENT', 'INFO'),
        ]);
        this.members.learn(members, client, node);
        if (isError(ranges)) return toText(ranges.text);
        this.isCluster = true;
        this.owners = this.members.slotOwners(ranges as Reply[], node);
        return this.primaries().length > 0 ? undefined : 'no node serves any slot';
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        failure ||= error.message;
      }
    }
    return failure;
  }

  followFailover(): Promise<void> {
    return this.pool.followFailover();
  }

  close(): Promise<void> {
    return this.pool.close();
  }

  private async followRedirects(argv: readonly Bytes[], route: Route): Promise<Reply> {
    const { keys = [], db = this.server.db, timeoutMs = DEFAULT_TIMEOUT_MS } = route;
    let node = await (this.isCluster ? this.owner(commonSlot(keys), db) : this.pool.get(db));
    let redirect: Redirect | undefined;
    const send = async (command: readonly Bytes[]): Promise<Reply> => {
      const asking = redirect && !redirect.lasting ? callNode(node, ['ASKING'], timeoutMs) : null;
      return (await Promise.all([asking, callNode(node, command, timeoutMs)]))[1];
    };
    for (let hops = 0; ; hops++) {
      if (runsScript(argv)) this.lastScriptAt = node.endpoint;
      const reply = await send(argv);
      if (keys.length === 0 || hops === MAX_REDIRECTS || !readRedirect(reply)) return reply;
      // A script can write, and then return an error that looks like a redirect. So we ask again with an empty script.
      redirect = readRedirect(runsScript(argv) ? await send(argv.with(1, '')) : reply);
      if (!redirect) return reply;
      this.isCluster = true;
      await this.learnSlots();
      const to = this.members.endpointOf(redirect.host, redirect.port, node);
      if (redirect.lasting) this.owners[redirect.slot] = to;
      node = await this.nodeAt(to, db);
    }
  }

  /** A call with no keys goes to the node that the URL names, unless that is a replica. */
  private async owner(slot: number | undefined, db: number): Promise<ServerNode> {
    try {
      const staysHere = slot === undefined && this.entry.role !== 'replica';
      return await this.nodeAt(staysHere ? undefined : this.owners[slot ?? 0], db);
    } catch (error) {
      // Nothing was sent, and a replica may have taken over.
      if (!(error instanceof ConnectError) || (await this.learnSlots())) throw error;
      return this.nodeAt(this.owners[slot ?? 0], db);
    }
  }

  private nodeAt(endpoint: NodeEndpoint | undefined, db: number): Promise<ServerNode> {
    return this.pool.get(db, endpoint?.announcement ? endpoint : undefined);
  }
}
