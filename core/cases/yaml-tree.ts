import { COLLECTION_STYLE, EVENT_ID, getScalarValue, parseEvents, SCALAR_STYLE, YAMLException } from 'js-yaml';

/** Deeper than any reply that people write out, and well within the stack. */
const MAX_YAML_DEPTH = 100;
/** What aliases may repeat in all, in characters, so that a small file cannot stand for a huge one. */
const MAX_ALIASED_SIZE = 64 * 2 ** 20;
const NODE_SIZE = 32;

/** People put a space after the `#` of a comment, and none in `#fff`, `argument #1` or SORT's `GET #`. */
const DOUBTFUL_COMMENT = /[ \t]+(#(?!#*[ \t]+\S)[^\r\n]{0,40})/y;

/** A YAML value with its offset. Scalars stay the text that was typed. */
export type YamlNode = YamlScalar | YamlCollection;

interface YamlScalar {
  kind: 'scalar';
  start: number;
  text: string;
  /** Neither quoted nor a block. */
  plain: boolean;
  /** A comment after plain text that may be meant as part of it, as in `SADD tags #db`. */
  cutOff?: string;
}

export interface YamlCollection {
  kind: 'list' | 'map';
  start: number;
  /** In brackets or braces. */
  flow: boolean;
  /** A map's keys and values in turn. */
  items: YamlNode[];
}

/** A mistake at an offset of the text. */
export class Mistake extends Error {
  constructor(
    message: string,
    readonly offset: number,
  ) {
    super(message);
  }
}

/** A node with the size and depth that it has once its aliases are written out. */
interface Measured<Node = YamlNode> {
  node: Node;
  size: number;
  depth: number;
  anchor?: string;
}

function eventsOf(text: string): ReturnType<typeof parseEvents> {
  try {
    return parseEvents(text, { maxDepth: MAX_YAML_DEPTH });
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    throw new Mistake(`not valid YAML: ${error.reason}`, Math.min(error.mark?.position ?? 0, text.trimEnd().length));
  }
}

/** In YAML `"\xff"` is a character, which is two bytes in UTF-8. In redis-cli and Lua strings it is one byte. */
function refuseByteEscapes(raw: string, start: number): void {
  for (const { 1: hex, index } of raw.matchAll(/\\(?:x([89a-fA-F].)|.)/g)) {
    if (!hex) continue;
    const advice = `For the byte write {hex: ${hex}}, or put a command in single quotes. For the character write \\u00${hex}`;
    throw new Mistake(`in YAML's double quotes, \\x${hex} is not one byte. ${advice}`, start + index);
  }
}

/** The file's one document, or nothing where it is empty. Throws a `Mistake`. */
export function parseYaml(text: string): YamlNode | undefined {
  const documents: YamlCollection = { kind: 'list', start: 0, flow: false, items: [] };
  const open: Measured<YamlCollection>[] = [{ node: documents, size: 0, depth: 0 }];
  const anchors = new Map<string, Measured>();
  let aliased = 0;
  // An empty scalar has no offset of its own.
  let offset = 0;

  function add(item: Measured): void {
    const parent = open[open.length - 1];
    parent.node.items.push(item.node);
    parent.size += item.size;
    parent.depth = Math.max(parent.depth, item.depth + 1);
    if (item.anchor) anchors.set(item.anchor, item);
  }

  for (const event of eventsOf(text)) {
    if (event.type === EVENT_ID.DOCUMENT) continue;
    if (event.type === EVENT_ID.POP) {
      if (open.length > 1) add(open.pop() as Measured);
      continue;
    }
    const anchor = event.anchorStart < 0 ? undefined : text.slice(event.anchorStart, event.anchorEnd);
    if (event.type === EVENT_ID.ALIAS) {
      offset = event.anchorStart - 1;
      const known = anchors.get(anchor as string);
      if (!known)
        throw new Mistake(`there is no anchor &${anchor} above. Put text that starts with * in quotes`, offset);
      aliased += known.size;
      if (aliased > MAX_ALIASED_SIZE || known.depth + open.length > MAX_YAML_DEPTH) {
        const limits = `${MAX_ALIASED_SIZE / 2 ** 20} MB and ${MAX_YAML_DEPTH} levels`;
        throw new Mistake(`the aliases repeat too much: the limits are ${limits}`, offset);
      }
      add(known);
      continue;
    }
    const tag = event.tagStart < 0 ? undefined : text.slice(event.tagStart, event.tagEnd);
    if (tag !== undefined && tag !== '!!str') {
      const advice = 'Put text that starts with ! in quotes, and write bytes as {hex: ff00}';
      throw new Mistake(`case files have no tag ${tag}. ${advice}`, event.tagStart);
    }
    if (event.type === EVENT_ID.SCALAR) {
      if (event.valueStart >= 0) offset = event.valueStart;
      if (event.style === SCALAR_STYLE.DOUBLE_QUOTED) refuseByteEscapes(text.slice(offset, event.valueEnd), offset);
      const value = getScalarValue(text, event);
      const plain = event.style === SCALAR_STYLE.PLAIN && tag === undefined;
      // `&word` alone would pass for an empty value.
      if (anchor && plain && value === '')
        throw new Mistake('put text that starts with & in quotes', event.anchorStart);
      DOUBTFUL_COMMENT.lastIndex = event.valueEnd;
      // A number is whole as it stands, as in `60 #seconds`.
      const cutOff = plain && /[^\d.+-]/.test(value) ? DOUBTFUL_COMMENT.exec(text)?.[1] : undefined;
      add({
        node: { kind: 'scalar', start: offset, text: value, plain, cutOff },
        size: NODE_SIZE + value.length,
        depth: 0,
        anchor,
      });
    } else {
      offset = event.start;
      const kind = event.type === EVENT_ID.MAPPING ? 'map' : 'list';
      const node: YamlCollection = { kind, start: offset, flow: event.style === COLLECTION_STYLE.FLOW, items: [] };
      open.push({ node, size: NODE_SIZE, depth: 0, anchor });
    }
  }
  const [first, second] = documents.items.filter((node) => !isEmpty(node));
  if (second) throw new Mistake('a case file holds one YAML document, and this is a second', second.start);
  return first;
}

/** Nothing was typed, as after `keys:`. */
export function isEmpty(node: YamlNode): boolean {
  return node.kind === 'scalar' && node.plain && node.text === '';
}

export interface Entry {
  key: YamlNode;
  value: YamlNode;
}

/** A map's entries. Those that `<<` merges in give way to its own. */
export function entriesOf({ items }: YamlCollection): Entry[] {
  const entries: Entry[] = [];
  const names = new Set<string>();
  let merged: YamlNode[] = [];
  for (let at = 0; at < items.length; at += 2) {
    const key = items[at];
    const value = items[at + 1];
    if (key.kind === 'scalar') {
      if (names.has(key.text)) throw new Mistake(`${JSON.stringify(key.text)} is given twice`, key.start);
      names.add(key.text);
    }
    if (key.kind === 'scalar' && key.plain && key.text === '<<') merged = value.kind === 'list' ? value.items : [value];
    else entries.push({ key, value });
  }
  for (const other of merged) {
    if (other.kind !== 'map') throw new Mistake('<< takes a mapping, such as *name', other.start);
    for (const entry of entriesOf(other)) {
      if (entry.key.kind === 'scalar') {
        if (names.has(entry.key.text)) continue;
        names.add(entry.key.text);
      }
      entries.push(entry);
    }
  }
  return entries;
}
