import { type Bytes, toText } from '../../core/bytes';
import { isError, type Reply } from '../../core/reply';
import { UserError } from '../../core/user-error';
import { DEFAULT_TIMEOUT_MS } from '../target';
import { CONNECT_TIMEOUT_MS, ConnectError, callNode, type Node, runsScript } from './node';
import { NodePool } from './node-pool';
import { describeEndpoint, type Endpoint, type ServerAddress } from './server-address';
import { commonSlot, type Redirect, readRedirect, readSlotOwners } from './slots';

/** MOVED and then ASK make two. More means that the nodes disagree. */
const MAX_REDIRECTS = 5;

export interface Route {
  keys?: readonly Bytes[];
  db?: number;
  timeoutMs?: number;
}

/**
 * Takes each command to the right node of a server, which may be a cluster. The client's own cluster and Sentinel
 * modes are not used: they must be chosen in advance, and send commands again after some failures.
 */
export class Router {
  /** Each slot's primary, as far as known. Without permission for CLUSTER SLOTS, redirects fill it. */
  private owners: (Endpoint | undefined)[] = [];
  /** The node that was last sent a script. */
  lastScriptAt?: Endpoint;

  private constructor(
    readonly server: ServerAddress,
    private readonly pool: NodePool,
    /** The node that was reached first. */
    readonly entry: Node,
  ) {}

  static async open(server: ServerAddress, limitMs: number = CONNECT_TIMEOUT_MS): Promise<Router> {
    const pool = new NodePool(server, limitMs);
    const entry = await pool.get(server.db).catch((error) => {
      // A busy server refuses SELECT, but must stay within reach of SCRIPT KILL.
      if (error instanceof ConnectError && error.kind === 'busy') return pool.get(0);
      throw error;
    });
    const router = new Router(server, pool, entry);
    if (router.isCluster) await router.learnSlots();
    return router;
  }

  get isCluster(): boolean {
    return this.entry.mode === 'cluster';
  }

  /** Sends a command to the node that holds its keys. It goes to another only if that node did not run it. */
  async call(argv: readonly Bytes[], route: Route = {}): Promise<Reply> {
    const { keys = [], db = this.server.db, timeoutMs = DEFAULT_TIMEOUT_MS } = route;
    const slot = this.isCluster ? commonSlot(keys) : undefined;
    let node = await (this.isCluster ? this.owner(slot, db) : this.pool.get(db));
    let redirect: Redirect | undefined;
    const send = async (command: readonly Bytes[]): Promise<Reply> => {
      const asking = redirect && !redirect.lasting ? callNode(node, ['ASKING'], timeoutMs) : null;
      return (await Promise.all([asking, callNode(node, command, timeoutMs)]))[1];
    };
    for (let hops = 0; ; hops++) {
      if (runsScript(argv)) this.lastScriptAt = node.endpoint;
      const reply = await send(argv);
      if (slot === undefined || hops === MAX_REDIRECTS || !readRedirect(reply, node.endpoint)) return reply;
      // A script can write, and then return an error that reads as a redirect. An empty one shows the node's own word.
      redirect = readRedirect(runsScript(argv) ? await send(argv.with(1, '')) : reply, node.endpoint);
      if (!redirect) return reply;
      if (redirect.lasting) this.owners[slot] = redirect.to;
      node = await this.pool.get(db, redirect.to);
    }
  }

  /** Sends a command to each primary, once all can be reached. */
  async callPrimaries(argv: readonly Bytes[]): Promise<Reply[]> {
    if (!this.isCluster) return [await this.call(argv)];
    const failure = await this.learnSlots();
    if (failure) throw new UserError(`cannot list the cluster's primaries: ${failure}`);
    const nodes = await Promise.all(this.primaries().map((endpoint) => this.pool.get(this.server.db, endpoint)));
    return Promise.all(nodes.map((node) => callNode(node, argv, DEFAULT_TIMEOUT_MS)));
  }

  /** The primaries that are known. */
  primaries(): Endpoint[] {
    const known = [...new Set(this.owners)].filter((endpoint) => endpoint !== undefined);
    return [...new Map(known.map((endpoint) => [describeEndpoint(endpoint), endpoint])).values()];
  }

  followFailover(): Promise<void> {
    return this.pool.followFailover();
  }

  close(): Promise<void> {
    return this.pool.close();
  }

  /** A call with no keys goes to the node that the URL names, unless that is a replica. */
  private async owner(slot: number | undefined, db: number): Promise<Node> {
    try {
      return await this.pool.get(
        db,
        slot === undefined && this.entry.role === 'master' ? undefined : this.owners[slot ?? 0],
      );
    } catch (error) {
      // Nothing was sent, and a replica may have taken over.
      if (!(error instanceof ConnectError) || (await this.learnSlots())) throw error;
      return this.pool.get(db, this.owners[slot ?? 0]);
    }
  }

  /** Asks the first node that can be reached. It gives the reason if it learns nothing. */
  private async learnSlots(): Promise<string | undefined> {
    let failure = '';
    for (const endpoint of [undefined, ...this.primaries()]) {
      try {
        const node = await this.pool.get(this.server.db, endpoint);
        const reply = await callNode(node, ['CLUSTER', 'SLOTS'], DEFAULT_TIMEOUT_MS);
        if (isError(reply)) return toText(reply.text);
        this.owners = readSlotOwners(reply as Reply[], node.endpoint);
        return this.primaries().length > 0 ? undefined : 'no node serves any slot';
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        failure ||= error.message;
      }
    }
    return failure;
  }
}
