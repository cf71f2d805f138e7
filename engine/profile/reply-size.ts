import { isTagged, type Reply } from '../../core/reply';

export interface ReplySize {
  /** The reply itself, and all that is nested in it. */
  items: number;
  strings: number;
  scores: number;
  bytes: number;
}

export function sizeOfReply(whole: Reply): ReplySize {
  const size = { items: 0, strings: 0, scores: 0, bytes: 0 };
  const parts = [whole];
  for (let reply = parts.pop(); reply !== undefined; reply = parts.pop()) {
    size.items++;
    const items = isTagged(reply) && 'items' in reply ? reply.items : reply;
    const text = isTagged(reply) && 'text' in reply ? reply.text : reply;
    if (Array.isArray(items)) for (const item of items) parts.push(item);
    if (isTagged(reply) && reply.kind === 'double') size.scores++;
    if (typeof text !== 'string') continue;
    size.strings++;
    size.bytes += text.length;
  }
  return size;
}
