// A cluster node or a Sentinel gives addresses of its own network. Behind a port mapping, other servers are at those.
import type { Bytes } from '../../core/bytes';
import type { Reply } from '../../core/reply';
import type { ServerNode } from './node';
import { describeEndpoint, hostOf } from './server-address';

export interface Announcement {
  by: string;
  /** A command whose reply shows which server it is. */
  question: Bytes[];
  /** What that reply, or HELLO's `mode`, proves. */
  identify(reply: Reply, mode: string | undefined): 'ours' | 'stranger' | 'unknown';
  /** Why the address may be wrong. Missing where we know that it is also valid from this computer. */
  doubt?: string;
}

function isLoopback(host: string): boolean {
  return /^(localhost$|127\.|::1$)/.test(host);
}

/** Why a loopback address that a node announces may mean another computer to it. `client` is its CLIENT INFO. */
export function loopbackDoubt(announced: string, { endpoint, socket }: ServerNode, client: Reply): string | undefined {
  if (!isLoopback(announced) || !socket.ends) return undefined;
  if (!isLoopback(socket.ends.remote.host)) return 'here that address is this computer';
  if (fieldOf(client, 'addr') === describeEndpoint(socket.ends.local)) return undefined;
  return `${describeEndpoint(endpoint)} may be a tunnel or a port mapping`;
}

/** Why a node may be in another network than ours, by the address that its CLIENT INFO gives as its own. */
export function mappingDoubt({ endpoint, socket }: ServerNode, client: Reply): string | undefined {
  const own = fieldOf(client, 'laddr');
  if (!socket.ends || own === describeEndpoint(socket.ends.remote)) return undefined;
  return `${describeEndpoint(endpoint)} ${own ? `is a port mapping to ${own}` : 'does not answer CLIENT INFO'}`;
}

/** Whether we reached the node at one of these hosts. */
export function isReachedAt({ endpoint, socket }: ServerNode, hosts: string[]): boolean {
  return !socket.ends || hosts.includes(socket.ends.remote.host) || hosts.includes(hostOf(endpoint));
}

function fieldOf(client: Reply, name: string): string | undefined {
  return typeof client === 'string' ? new RegExp(` ${name}=(\\S+)`).exec(client)?.[1] : undefined;
}
