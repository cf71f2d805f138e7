import type { Bytes } from './bytes';

/** A 64-bit integer: a number where that is exact, else a bigint. */
export type Integer = number | bigint;

export type Protocol = 2 | 3;

/**
 * A reply with its RESP3 kind, as plain data that can cross threads. The common kinds are bare values: a string is
 * a bulk string, a number or bigint an integer, and null the nil bulk string.
 */
export type Reply = Bytes | Integer | null | Reply[] | TaggedReply;

export type TaggedReply =
  | ErrorReply
  | { kind: 'status'; text: Bytes }
  | { kind: 'nil-array' }
  | { kind: 'double'; text: Bytes }
  | { kind: 'big-number'; text: Bytes }
  | { kind: 'boolean'; value: boolean }
  | { kind: 'verbatim'; format: Bytes; text: Bytes }
  /** A map's items are its keys and values in turn. */
  | { kind: 'map' | 'set' | 'push'; items: Reply[] };

/** `text` starts with the error's code, such as `ERR`. */
interface ErrorReply {
  kind: 'error';
  text: Bytes;
  /** Redis sends an error that a script raised with its line feeds. */
  multiline?: true;
}

export const statusReply = (text: Bytes): Reply => ({ kind: 'status', text });
export const errorReply = (text: Bytes): ErrorReply => ({ kind: 'error', text });
export const mapReply = (items: Reply[]): Reply => ({ kind: 'map', items });
export const setReply = (items: Reply[]): Reply => ({ kind: 'set', items });
export const pushReply = (items: Reply[]): Reply => ({ kind: 'push', items });
export const verbatimReply = (text: Bytes): Reply => ({ kind: 'verbatim', format: 'txt', text });

export const OK: Reply = statusReply('OK');
export const NIL_ARRAY: Reply = { kind: 'nil-array' };

export function isTagged(reply: Reply): reply is TaggedReply {
  return typeof reply === 'object' && reply !== null && !Array.isArray(reply);
}

export function isError(reply: Reply): reply is ErrorReply {
  return isTagged(reply) && reply.kind === 'error';
}

export function toInteger(value: bigint): Integer {
  const number = Number(value);
  return Number.isSafeInteger(number) ? number : value;
}

/** The reply as a RESP2 client gets it: only bulk, integer, nil, array, status and error remain. */
export function toResp2(reply: Reply): Reply {
  if (Array.isArray(reply)) return reply.map(toResp2);
  if (!isTagged(reply)) return reply;
  if ('items' in reply) return reply.items.map(toResp2);
  if (reply.kind === 'boolean') return reply.value ? 1 : 0;
  return reply.kind === 'double' || reply.kind === 'big-number' || reply.kind === 'verbatim' ? reply.text : reply;
}

/** The elements of an array, a map, a set or a push. */
export function itemsOf(reply: Reply): Reply[] | undefined {
  if (Array.isArray(reply)) return reply;
  return isTagged(reply) && 'items' in reply ? reply.items : undefined;
}

interface ReplySize {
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

    const text = isTagged(reply) && 'text' in reply ? reply.text : reply;
    for (const item of itemsOf(reply) ?? []) parts.push(item);
    if (isTagged(reply) && reply.kind === 'double') size.scores++;
    if (typeof text !== 'string') continue;
    size.strings++;
    size.bytes += text.length;
  }
  return size;
}

export function isNil(reply: Reply): boolean {
  return reply === null || (isTagged(reply) && reply.kind === 'nil-array');
}
