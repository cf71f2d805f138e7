import type { Bytes } from './bytes';
import { type Protocol, type Reply, toResp2 } from './reply';

const AGGREGATE_MARKS = { map: '%', set: '~', push: '>' };

/** The bytes of a reply on the wire. */
export function encodeReply(reply: Reply, protocol: Protocol): Bytes {
  if (typeof reply === 'string') return `$${reply.length}\r\n${reply}\r\n`;
  if (typeof reply !== 'object') return `:${reply}\r\n`;
  if (reply === null) return protocol === 2 ? '$-1\r\n' : '_\r\n';
  if (Array.isArray(reply)) return encodeItems(`*${reply.length}\r\n`, reply, protocol);
  if (reply.kind === 'status') return `+${oneLine(reply.text)}\r\n`;
  if (reply.kind === 'error') return `-${reply.multiline ? reply.text.replaceAll('\r', ' ') : oneLine(reply.text)}\r\n`;
  if (reply.kind === 'nil-array') return protocol === 2 ? '*-1\r\n' : '_\r\n';
  if (protocol === 2) return encodeReply('items' in reply ? reply.items : toResp2(reply), protocol);
  switch (reply.kind) {
    case 'double':
      return `,${reply.text}\r\n`;
    case 'big-number':
      return `(${reply.text}\r\n`;
    case 'boolean':
      return reply.value ? '#t\r\n' : '#f\r\n';
    case 'verbatim':
      return `=${reply.text.length + 4}\r\n${reply.format}:${reply.text}\r\n`;
    default: {
      const count = reply.kind === 'map' ? reply.items.length / 2 : reply.items.length;
      return encodeItems(`${AGGREGATE_MARKS[reply.kind]}${count}\r\n`, reply.items, protocol);
    }
  }
}

function encodeItems(header: Bytes, items: Reply[], protocol: Protocol): Bytes {
  let bytes = header;
  for (const item of items) bytes += encodeReply(item, protocol);
  return bytes;
}

/** A status or an error cannot hold a line end. */
export function oneLine(text: Bytes): Bytes {
  return text.replace(/[\r\n]/g, ' ');
}
