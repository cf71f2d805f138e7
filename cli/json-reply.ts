import { isUtf8 } from 'node:buffer';
import { toBuffer, toText } from '../core/bytes';
import { isError, isTagged, type Reply } from '../core/reply';

/** A RESP2 reply as JSON. Integers keep all 64 bits, which JSON.stringify cannot do. */
export function jsonReply(reply: Reply): string {
  if (Array.isArray(reply)) return `[${reply.map(jsonReply).join(',')}]`;
  if (isError(reply)) return JSON.stringify({ error: toText(reply.text) });
  if (isTagged(reply)) return 'text' in reply ? jsonReply(reply.text) : 'null';
  if (typeof reply !== 'string') return `${reply}`;
  const bytes = toBuffer(reply);
  return JSON.stringify(isUtf8(bytes) ? bytes.toString('utf8') : { base64: bytes.toString('base64') });
}
