import { errorReply, isError, type Reply } from '../../core/reply';
import { failedWith } from './fields';
import { callNode, openNode } from './node';
import type { Router } from './router';
import type { Endpoint, ServerAddress } from './server-address';

/** A server hears nobody until a script has run for its busy-reply-threshold, which is 5 s by default. */
export const KILL_TIMEOUT_MS = 15_000;

const UNKILLABLE = errorReply(
  'UNKILLABLE The script has already written, and Redis will not stop it halfway. Wait for it to end. ' +
    "If it never ends, the server's operator must restart the server, which loses all that was not saved.",
);

/** Stops the script or function that keeps a server busy. On a cluster, the node of our last script is asked first. */
export async function killScript(router: Router): Promise<Reply> {
  const first = await killAt(router.server, router.lastScriptAt ?? router.entry.endpoint);
  if (!failedWith(first, /^NOTBUSY/)) return first;
  const others = await Promise.all(router.primaries().map((endpoint) => killAt(router.server, endpoint)));
  return others.find((reply) => !failedWith(reply, /^NOTBUSY/)) ?? first;
}

/** It needs a connection of its own, as the run's is waiting, and database 0, as a busy server refuses SELECT. */
async function killAt(server: ServerAddress, endpoint: Endpoint): Promise<Reply> {
  const node = await openNode({ ...server, db: 0 }, endpoint, KILL_TIMEOUT_MS);
  try {
    let reply = await callNode(node, ['SCRIPT', 'KILL'], KILL_TIMEOUT_MS);
    if (failedWith(reply, /^BUSY .*FUNCTION KILL/)) reply = await callNode(node, ['FUNCTION', 'KILL'], KILL_TIMEOUT_MS);
    return isError(reply) && /^UNKILLABLE .*write commands/.test(reply.text) ? UNKILLABLE : reply;
  } finally {
    node.connection.close();
  }
}
