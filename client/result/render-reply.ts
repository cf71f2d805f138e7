import { type Bytes, toBytes, toText } from '../../core/bytes';
import { count, MAX_SHOWN_BYTES, shorten, showBytes } from '../../core/display';
import { formatReply } from '../../core/format-reply';
import { isTagged, itemsOf, type Reply } from '../../core/reply';
import { element, type Markup } from '../panel/markup';
import { jsonLines, oneLineJson } from './json';

/** The values of one reply that are drawn. The whole reply can be opened as text. */
const MAX_SHOWN_VALUES = 1000;
/** Deeper arrays would be indented out of sight. */
const MAX_SHOWN_DEPTH = 20;
/** A longer JSON reply would push the rest of the result out of sight. */
const MAX_JSON_LINES = 40;

/** The name of a reply's RESP type. */
function typeOf(reply: Reply): string {
  if (isTagged(reply)) return reply.kind === 'nil-array' ? 'nil' : reply.kind;
  if (Array.isArray(reply)) return 'array';
  if (reply === null) return 'nil';
  return typeof reply === 'string' ? 'bulk' : 'integer';
}

/** A reply that is one JSON value gets a line for each member. */
function stringText(bytes: Bytes, isWhole: boolean): string {
  const lines = isWhole ? jsonLines(bytes) : undefined;
  if (lines && lines.length <= MAX_JSON_LINES)
    return lines.map((line) => shorten(toBytes(line), MAX_SHOWN_BYTES, toText)).join('\n');
  return oneLineJson(bytes, MAX_SHOWN_BYTES) ?? showBytes(bytes);
}

function scalarText(reply: Reply, isWhole: boolean): string {
  if (typeof reply === 'string') return stringText(reply, isWhole);
  if (typeof reply !== 'object') return `${reply}`;
  if (!isTagged(reply) || !('text' in reply)) return formatReply(reply);
  return shorten(reply.text, MAX_SHOWN_BYTES, toText);
}

/** A reply as a tree, with the type of each value. */
export function renderReply(whole: Reply): Markup {
  let room = MAX_SHOWN_VALUES;
  const draw = (reply: Reply, depth: number): Markup => {
    const type = typeOf(reply);
    const items = itemsOf(reply);
    const tag = element('span.tag', type);
    if (!items) return element('div', [tag, element(`span.value.${type}`, scalarText(reply, depth === 0))]);
    const heading = [tag, element('span.muted', count(items.length, 'element'))];
    if (items.length === 0) return element('div', heading);
    const rows: Markup[] = [];
    while (rows.length < items.length && depth < MAX_SHOWN_DEPTH && room-- > 0) {
      const number = element('span.muted', `${rows.length + 1})`);
      rows.push(element('div.item', [number, draw(items[rows.length], depth + 1)]));
    }
    const rest = rows.length < items.length && element('div.item.muted', notShown(items.length - rows.length));
    return element('details', [element('summary', heading), rows, rest], { open: true });
  };
  return draw(whole, 0);
}

export function notShown(number: number): string {
  return `… ${number.toLocaleString('en')} more. Open as Text has them all.`;
}
