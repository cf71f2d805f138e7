import type { Bytes } from '../bytes';
import { isError, isTagged, type Reply } from '../reply';
import type { Expectation } from './case';

/** The text of an integer, bulk or status reply. */
export function textOf(reply: Reply): Bytes | undefined {
  if (typeof reply !== 'object') return `${reply}`;
  return isTagged(reply) && reply.kind === 'status' ? reply.text : undefined;
}

export function isNil(reply: Reply): boolean {
  return reply === null || (isTagged(reply) && reply.kind === 'nil-array');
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
    case 'error':
      return isError(reply) && reply.text.includes(expected.text);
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
function outlineOfReply(reply: Reply): string {
  if (Array.isArray(reply)) return `[${reply.map(outlineOfReply).sort()}]`;
  return isNil(reply) ? 'nil' : (textOf(reply)?.slice(0, 200) ?? 'error');
}

function outlineOf(expected: Expectation): string {
  if ('items' in expected) return `[${expected.items.map(outlineOf).sort()}]`;
  return expected.kind === 'nil' || expected.kind === 'error' ? expected.kind : expected.text.slice(0, 200);
}

/**
 * For each reply, the index of its item. The first fit is not enough: `1` may take the bulk string that `"1"` needs,
 * and must then move on to the integer. So this is a bipartite matching, by augmenting paths.
 */
function assign(items: Expectation[], replies: Reply[]): (number | undefined)[] {
  const owners: (number | undefined)[] = replies.map(() => undefined);
  const groups = new Map<string, { all: number[]; free: number[]; tried: Set<number> }>();
  replies.forEach((reply, at) => {
    const outline = outlineOfReply(reply);
    const group = groups.get(outline) ?? { all: [], free: [], tried: new Set() };
    groups.set(outline, group);
    group.all.push(at);
    group.free.push(at);
  });
  items.forEach((newcomer, index) => {
    const group = groups.get(outlineOf(newcomer));
    if (!group?.free.length) return;
    type Mover = { item: number; from?: number; for?: Mover };
    const movers: Mover[] = [{ item: index }];
    for (const mover of movers) {
      const fits = (at: number): boolean => matches(items[mover.item], replies[at]);
      const found = group.free.findLastIndex(fits);
      if (found >= 0) {
        let [place]: (number | undefined)[] = group.free.splice(found, 1);
        for (let next: Mover | undefined = mover; next; next = next.for) {
          owners[place as number] = next.item;
          place = next.from;
        }
        group.tried.clear();
        return;
      }
      for (const at of group.all) {
        if (group.tried.has(at) || owners[at] === undefined || !fits(at)) continue;
        group.tried.add(at);
        movers.push({ item: owners[at], from: at, for: mover });
      }
    }
  });
  return owners;
}
