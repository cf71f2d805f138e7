import { errorReply, isError, type Reply } from '../../core/reply';
import { failedWith, permitted } from '../replies';
import { callNode, type NodeEndpoint, openNode } from './node';
import { Router } from './router';
import type { ServerAddress } from './server-address';

/** A server answers no command until a script has run for its busy-reply-threshold, which is 5 s by default. */
const KILL_TIMEOUT_MS = 15_000;

const UNKILLABLE = errorReply(
  'UNKILLABLE The script has already written, and Redis will not stop it halfway. Wait for it to end. ' +
    "If it never ends, the server's operator must restart the server, which loses all that was not saved.",
);

/** Stops the script or function that keeps a server busy. On a cluster, the node of our last script is asked first. */
export async function killScript(router: Router): Promise<Reply> {
  const first = await killAt(router.server, router.lastScriptAt ?? router.entry.endpoint);
  if (!failedWith(first, /^NOTBUSY/)) return first;
  if (router.isCluster) await router.learnSlots();
  const others = await Promise.all(router.primaries().map((endpoint) => killAt(router.server, endpoint)));
  return others.find((reply) => !failedWith(reply, /^NOTBUSY/)) ?? first;
}

/** The same, with no connection open yet. It waits for a server that is not yet answering. */
export async function killOnServer(server: ServerAddress): Promise<Reply> {
  const router = await Router.open({ ...server, db: 0 }, KILL_TIMEOUT_MS);
  return killScript(router).finally(() => router.close());
}

/** It needs a connection of its own, as the run's is waiting, and database 0, as a busy server refuses SELECT. */
async function killAt(server: ServerAddress, endpoint: NodeEndpoint): Promise<Reply> {
  const node = await openNode({ ...server, db: 0 }, endpoint, KILL_TIMEOUT_MS);
  try {
    let reply = await callNode(node, ['SCRIPT', 'KILL'], KILL_TIMEOUT_MS);
    if (failedWith(reply, /^BUSY .*FUNCTION KILL/)) reply = await callNode(node, ['FUNCTION', 'KILL'], KILL_TIMEOUT_MS);
    return isError(reply) && /^UNKILLABLE .*write commands/.test(reply.text) ? UNKILLABLE : permitted(reply);
  } finally {
    node.socket.close();
  }
}
