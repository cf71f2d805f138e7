import type { Bytes } from '../bytes';
import { BytesMap, BytesSet } from '../bytes-map';
import { cached } from '../cached';
import { isError, isNil, isTagged, type Reply } from '../reply';
import { encodeReply } from '../resp';
import type { Expectation } from './case';
import { canonicalJson } from './json-match';

/** The text of an integer, bulk or status reply. */
export function textOf(reply: Reply): Bytes | undefined {
  if (typeof reply !== 'object') return `${reply}`;
  return isTagged(reply) && reply.kind === 'status' ? reply.text : undefined;
}

/** Whether a RESP2 reply is as expected. */
export function matches(expected: Expectation, reply: Reply): boolean {
  switch (expected.kind) {
    case 'nil':
      return isNil(reply);
    case 'plain':
      return textOf(reply) === expected.text;
    case 'string':
      return typeof reply !== 'number' && typeof reply !== 'bigint' && textOf(reply) === expected.text;
    case 'json':
      return typeof reply === 'string' && canonicalJson(reply) === expected.text;
    case 'error':
      return isError(reply) && reply.text.includes(expected.text);
    case 'has':
      return Array.isArray(reply) && matches({ ...expected, kind: 'pairs' }, pairsNamedIn(reply, expected.items));
    default: {
      const { kind, items } = expected;
      if (!Array.isArray(reply) || reply.length !== items.length) return false;
      const ordered = kind === 'list' ? items : inOrderOf(reply, kind, items);
      return ordered.every((item, at) => matches(item, reply[at]));
    }
  }
}

function inTwos<T>(items: T[]): T[][] {
  return Array.from({ length: Math.ceil(items.length / 2) }, (_, at) => items.slice(2 * at, 2 * at + 2));
}

/** Those names and values of a reply whose names are among those of `items`. */
export function pairsNamedIn(reply: Reply[], items: Expectation[]): Reply[] {
  const names = new BytesSet();
  for (const [name] of inTwos(items)) if ('text' in name) names.add(name.text);
  return inTwos(reply).flatMap((pair) => (names.has(textOf(pair[0]) ?? '') ? pair : []));
}

/** Puts as many items as possible at the places of replies that they match. The others fill the gaps. */
export function inOrderOf(replies: Reply[], kind: 'unordered' | 'pairs', items: Expectation[]): Expectation[] {
  if (kind === 'pairs') {
    const pairs = inTwos(items).map((pair): Expectation => ({ kind: 'list', items: pair }));
    return inOrderOf(inTwos(replies), 'unordered', pairs).flatMap((pair) => ('items' in pair ? pair.items : []));
  }
  const owners = assign(items, replies);
  const placed = new Set(owners);
  const left = items.filter((_, at) => !placed.has(at)).reverse();
  const ordered = owners.flatMap((owner) => (owner === undefined ? (left.pop() ?? []) : items[owner]));
  return ordered.concat(left.reverse());
}

/** An expectation can match only a reply with the same outline, which keeps the search short. */
function outlineOfReply(reply: Reply, outlineText: (text: Bytes) => string): string {
  if (Array.isArray(reply)) return `[${reply.map((item) => outlineOfReply(item, outlineText)).sort()}]`;
  return isNil(reply) ? 'nil' : outlineText(textOf(reply) ?? 'error');
}

function outlineOf(expected: Expectation, outlineText: (text: Bytes) => string): string {
  if ('items' in expected) return `[${expected.items.map((item) => outlineOf(item, outlineText)).sort()}]`;
  return expected.kind === 'nil' || expected.kind === 'error' ? expected.kind : outlineText(expected.text);
}

function holds(expected: Expectation, kind: Expectation['kind']): boolean {
  return expected.kind === kind || ('items' in expected && expected.items.some((item) => holds(item, kind)));
}

/** Equal replies, and which of their places are free, or held by which kind of item. */
interface ReplyKind {
  reply: Reply;
  free: number[];
  held: Map<ItemKind, number[]>;
}

/** Equal items, and the replies that they match. */
interface ItemKind {
  fits: ReplyKind[];
  /** One of them found no place, so no later one will. */
  stuck: boolean;
}

/**
 * For each reply, the index of its item. The first fit is not enough: `1` may take the bulk string that `"1"` needs,
 * and must then move on to the integer. So this is a bipartite matching, in which equal things count as one node.
 */
function assign(items: Expectation[], replies: Reply[]): (number | undefined)[] {
  const outlineText = items.some((item) => holds(item, 'json'))
    ? (text: Bytes): string => canonicalJson(text) ?? text
    : String;
  const byOutline = new BytesMap<ReplyKind[]>();
  const replyKinds = new BytesMap<ReplyKind>();
  replies.forEach((reply, at) => {
    const kind = cached(replyKinds, encodeReply(reply, 2), (): ReplyKind => {
      const made = { reply, free: [], held: new Map() };
      cached(byOutline, outlineOfReply(reply, outlineText), () => []).push(made);
      return made;
    });
    kind.free.push(at);
  });
  const owners: (number | undefined)[] = replies.map(() => undefined);
  const itemKinds = new BytesMap<ItemKind>();
  items.forEach((item, index) => {
    const kind = cached(itemKinds, JSON.stringify(item), () => ({
      fits: (holds(item, 'has')
        ? [...replyKinds.values()]
        : (byOutline.get(outlineOf(item, outlineText)) ?? [])
      ).filter(({ reply }) => matches(item, reply)),
      stuck: false,
    }));
    kind.stuck ||= !place(index, kind, owners);
  });
  return owners;
}

/** An item that must leave its place, so that the item of `previous` can have it. */
interface Move {
  kind: ItemKind;
  from?: ReplyKind;
  previous?: Move;
}

/** Finds a place for one more item, and moves others to make room: an augmenting path. */
function place(index: number, newcomer: ItemKind, owners: (number | undefined)[]): boolean {
  const seen = new Set([newcomer]);
  const moves: Move[] = [{ kind: newcomer }];
  for (const last of moves) {
    let target = last.kind.fits.find(({ free }) => free.length > 0);
    let at = target?.free.pop();
    if (target) {
      for (let move: Move | undefined = last; move; move = move.previous) {
        const left = move.from?.held.get(move.kind)?.pop();
        owners[at as number] = left === undefined ? index : owners[left];
        cached((target as ReplyKind).held, move.kind, () => []).push(at as number);
        [target, at] = [move.from, left];
      }
      return true;
    }
    for (const from of last.kind.fits) {
      for (const [kind, places] of from.held) {
        if (places.length === 0 || seen.has(kind)) continue;
        seen.add(kind);
        moves.push({ kind, from, previous: last });
      }
    }
  }
  return false;
}
