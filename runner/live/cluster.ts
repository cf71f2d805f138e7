// What the nodes of a cluster say about each other, and about where a key is.
import type { Bytes } from '../../core/bytes';
import { SLOT_COUNT, slotOf } from '../../core/key-slot';
import { formatWord } from '../../core/quoting';
import { isError, type Reply } from '../../core/reply';
import { UserError } from '../../core/user-error';
import { failedWith } from '../replies';
import { type Announcement, isReachedAt, loopbackDoubt } from './announcement';
import type { NodeEndpoint, ServerNode } from './node';
import { describeEndpoint, hostOf, type TcpEndpoint } from './server-address';

/** The hash slot that all the keys share, if there are any. */
export function commonSlot(keys: readonly Bytes[]): number | undefined {
  const slots = keys.map(slotOf);
  const other = slots.findIndex((slot) => slot !== slots[0]);
  if (other < 0) return slots[0];
  throw new UserError(
    `on a cluster, all keys of a call must be in one hash slot, but ${formatWord(keys[0])} is in slot ${slots[0]} ` +
      `and ${formatWord(keys[other])} in slot ${slots[other]} (CROSSSLOT). Nothing was sent. ` +
      'Give the keys the same hash tag, as in {user:1}:name and {user:1}:cart',
  );
}

export interface Redirect {
  /** MOVED, and not ASK, which holds for one command while a slot migrates. */
  lasting: boolean;
  slot: number;
  host: Bytes;
  port: number;
}

export function readRedirect(reply: Reply): Redirect | undefined {
  const match = isError(reply) && /^(MOVED|ASK) (\d+) (\S*):(\d+)$/.exec(reply.text);
  if (!match) return undefined;
  return { lasting: match[1] === 'MOVED', slot: Number(match[2]), host: match[3], port: Number(match[4]) };
}

/** A line of CLUSTER NODES. */
interface Member {
  id: string;
  hosts: string[];
  port: number;
  busPort: number;
  /** Whether the node that was asked reaches that bus port. */
  isConnected: boolean;
}

/** Unless it is told otherwise, a node's cluster bus listens this far above the port that it really serves. */
const BUS_OFFSET = 10_000;

/** Turns the addresses that nodes announce into endpoints that are checked before use. */
export class ClusterMembers {
  /** Empty where the user may not ask for them. */
  private members: Member[] = [];
  /** The node that the URL names. */
  private named?: Member;
  /** The named node's connection, and its reply to CLIENT INFO there. */
  private seen?: { node: ServerNode; client: Reply };

  constructor(private readonly entry: ServerNode) {}

  /** Takes the replies that `asked` gave to CLUSTER NODES and CLIENT INFO. */
  learn(reply: Reply, client: Reply, asked: ServerNode): void {
    if (typeof reply !== 'string') return;
    const isNamed = !asked.endpoint.announcement;
    if (isNamed) this.seen = { node: asked, client };
    const lines = [...reply.matchAll(/^(\w+) (\S*?):(\d+)@(\d+),?([^\s,]*)\S* (myself)?(.*)/gm)];
    this.members = lines.map(([, id, ip, port, busPort, hostname, myself, rest]) => {
      const isConnected = rest.includes(' connected');
      const member = { id, hosts: [ip, hostname], port: Number(port), busPort: Number(busPort), isConnected };
      if (myself && isNamed) this.named = member;
      return member;
    });
  }

  /** Each slot's primary, from the reply that `asked` gave to CLUSTER SLOTS. */
  slotOwners(ranges: Reply[], asked: ServerNode): NodeEndpoint[] {
    const owners = new Array<NodeEndpoint>(SLOT_COUNT);
    for (const [first, last, [host, port, id]] of ranges as [number, number, [Bytes | null, number, Bytes]][]) {
      owners.fill(this.endpointOf(host ?? '', port, asked, id), first, last + 1);
    }
    return owners;
  }

  /** The node that the URL names stays at the URL's address, whatever it announces. */
  endpointOf(host: Bytes, port: number, asked: ServerNode, id?: string): NodeEndpoint {
    const { members, named, entry } = this;
    const there = members.filter((member) =>
      id ? member.id === id : member.port === port && (member.hosts.includes(host) || host === '?'),
    );
    if (there.length === 1 && there[0].id === named?.id) return entry.endpoint;
    const ids = (id ? [id] : (there.length > 0 ? there : members).map((member) => member.id)).filter(
      (other) => other !== named?.id,
    );
    // A node that announces no host is on the one that was asked.
    const address = { host: host && host !== '?' ? host : hostOf(asked.endpoint), port };
    const identify: Announcement['identify'] = (reply, mode) => {
      if (typeof reply === 'string' && (id || members.length > 0)) return ids.includes(reply) ? 'ours' : 'stranger';
      const isOtherKind = failedWith(reply, /cluster support disabled/) || (mode && entry.mode && mode !== entry.mode);
      return isOtherKind ? 'stranger' : 'unknown';
    };
    const by = `the cluster node ${describeEndpoint(asked.endpoint)}`;
    const doubt = this.doubt(address, there[0]);
    return { ...address, announcement: { by, question: ['CLUSTER', 'MYID'], identify, doubt } };
  }

  /**
   * Why an announced address may be wrong from this computer. We trust it if the named node announces the address at
   * which we reached it, and the other node's port matches a bus port that the cluster reaches.
   */
  private doubt({ host }: TcpEndpoint, member: Member | undefined): string | undefined {
    const { named, seen } = this;
    if (!named || !seen || !member) return 'CLUSTER NODES does not show it to this user';
    const { endpoint } = seen.node;
    if (('port' in endpoint && named.port !== endpoint.port) || !isReachedAt(seen.node, named.hosts)) {
      return `${describeEndpoint(endpoint)} gives its own address as ${named.hosts[0]}:${named.port}`;
    }
    if (member.busPort !== member.port + BUS_OFFSET) return `its port does not fit its bus port ${member.busPort}`;
    if (!member.isConnected) return 'the cluster does not reach it';
    return loopbackDoubt(host, seen.node, seen.client);
  }
}
