import { errorReply, isTagged, type Reply, toResp2 } from '../../core/reply';

/** A deeper reply could not be copied to another thread, or shown. A table that holds itself makes one. */
export const MAX_REPLY_DEPTH = 500;

function isDeeperThan(reply: Reply, levels: number): boolean {
  const items = isTagged(reply) && 'items' in reply ? reply.items : reply;
  return Array.isArray(items) && (levels === 0 || items.some((item) => isDeeperThan(item, levels - 1)));
}

/** The reply as a RESP2 client gets it, if it can leave the engine's thread. */
export function portableReply(reply: Reply): Reply {
  if (!isDeeperThan(reply, MAX_REPLY_DEPTH)) return toResp2(reply);
  return errorReply(`ERR the script ran, but its reply is nested past the limit of ${MAX_REPLY_DEPTH} levels`);
}
