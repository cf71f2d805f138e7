import { type Bytes, toText } from './bytes';
import { showBytes } from './display';
import { quote } from './quoting';
import type { Reply } from './reply';
import { itemsOf } from './reply';

const AGGREGATES = {
  array: { mark: ')', empty: '(empty array)' },
  push: { mark: ')', empty: '(empty push)' },
  set: { mark: '~', empty: '(empty set)' },
  map: { mark: '#', empty: '(empty hash)' },
};

/** A reply as redis-cli shows it on a terminal, with no final line end. */
export function formatReply(reply: Reply, indent = '', formatString: (bytes: Bytes) => string = quote): string {
  if (typeof reply === 'string') return formatString(reply);
  if (typeof reply !== 'object') return `(integer) ${reply}`;
  if (reply === null) return '(nil)';
  if (Array.isArray(reply)) return formatItems('array', reply, indent, formatString);
  switch (reply.kind) {
    case 'nil-array':
      return '(nil)';
    case 'error':
      return `(error) ${toText(reply.text)}`;
    case 'status':
    case 'verbatim':
      return toText(reply.text);
    case 'double':
      return `(double) ${reply.text}`;
    case 'big-number':
      return `(big number) ${reply.text}`;
    case 'boolean':
      return `(${reply.value})`;
    default:
      return formatItems(reply.kind, reply.items, indent, formatString);
  }
}

/** As `formatReply`, except that UTF-8 stays readable. */
export function readableReply(reply: Reply, indent = ''): string {
  return formatReply(reply, indent, (bytes) => showBytes(bytes, Infinity));
}

function formatItems(
  kind: keyof typeof AGGREGATES,
  items: Reply[],
  indent: string,
  formatString: (bytes: Bytes) => string,
): string {
  const { mark, empty } = AGGREGATES[kind];
  if (items.length === 0) return empty;
  const step = kind === 'map' ? 2 : 1;
  const width = `${items.length / step}`.length;
  const inner = indent + ' '.repeat(width + 2);
  const lines: string[] = [];
  for (let at = 0; at < items.length; at += step) {
    const value = kind === 'map' ? ` => ${formatReply(items[at + 1], inner, formatString)}` : '';
    lines.push(`${`${at / step + 1}`.padStart(width)}${mark} ${formatReply(items[at], inner, formatString)}${value}`);
  }
  return lines.join(`\n${indent}`);
}

/** A reply on one line, cut to about `limit` characters, for traces and previews. */
export function previewReply(reply: Reply, limit = 200): string {
  if (typeof reply === 'string') return showBytes(reply, limit);
  const items = itemsOf(reply);
  if (!items) return formatReply(reply);
  const shown: string[] = [];
  for (let room = limit; shown.length < items.length && room > 0; ) {
    shown.push(previewReply(items[shown.length], room));
    room -= shown[shown.length - 1].length + 2;
  }
  if (shown.length < items.length) shown.push(`… ${items.length - shown.length} more`);
  return `[${shown.join(', ')}]`;
}
