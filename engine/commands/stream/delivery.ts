import { NIL_ARRAY, type Reply, toInteger } from '../../../core/reply';
import { noteWork } from '../../profile/notes';
import { type Consumer, type Group, type Pending, pendingRank } from '../../values/stream/group';
import { formatId, MAX_ID, type StreamId } from '../../values/stream/id';
import type { Entry } from '../../values/stream/log';
import type { StreamValue } from '../../values/stream/stream';
import { INT64_MAX } from '../numbers';
import { entryReply } from './ranges';

/** What XREADGROUP was asked for. */
export interface Delivery {
  count: number;
  now: number;
  noAck?: boolean;
  /** With CLAIM: pending entries that have been idle this long come before the new ones. */
  minIdle?: number;
}

/** The count stops at its highest, which is also how XNACK marks an entry as fatal. */
export const oneMore = (deliveries: bigint): bigint => (deliveries < INT64_MAX ? deliveries + 1n : deliveries);

function claimIdle(stream: StreamValue, group: Group, consumer: Consumer, delivery: Delivery): Reply[] {
  const { count, now, minIdle } = delivery;
  if (minIdle === undefined) return [];
  const idle: [Pending, Entry][] = [];
  for (const pending of group.oldestFirst()) {
    if (now - pending.deliveredAt < minIdle || idle.length >= count) break;
    const entry = stream.log.get(pending.id);
    if (entry) idle.push([pending, entry]);
  }
  return idle.map(([{ id, deliveredAt, deliveries }, entry]) => {
    group.assign(id, consumer, now, oneMore(deliveries));
    consumer.activeAt = now;
    return [...entryReply(entry), now - deliveredAt, toInteger(deliveries)];
  });
}

/** When CLAIM will next have something to take. */
export function nextClaimTime(stream: StreamValue, group: Group, { minIdle }: Delivery): number {
  if (minIdle === undefined) return Infinity;
  for (const { id, deliveredAt } of group.oldestFirst()) if (stream.log.get(id)) return deliveredAt + minIdle;
  return Infinity;
}

/** The answer to `>`, if there is anything to give. */
export function deliverNew(
  stream: StreamValue,
  group: Group,
  consumer: Consumer,
  delivery: Delivery,
): Reply[] | undefined {
  const { count, now, noAck, minIdle } = delivery;
  const replies = claimIdle(stream, group, consumer, delivery);
  const entries = replies.length < count ? stream.log.range(group.lastId + 1n, MAX_ID, count - replies.length) : [];
  stream.advance(group, entries);
  for (const entry of entries) {
    if (!noAck) {
      noteWork('pendingEntry');
      group.assign(entry.id, consumer, now, 1n);
      consumer.activeAt = now;
    }
    replies.push(minIdle === undefined ? entryReply(entry) : [...entryReply(entry), 0, 0]);
  }
  return replies.length > 0 ? replies : undefined;
}

/** The consumer's own pending entries after an ID. One that was deleted from the stream has no fields. */
export function deliverAgain(
  stream: StreamValue,
  group: Group,
  consumer: Consumer,
  after: StreamId,
  { count, now }: Delivery,
): Reply[] {
  const start = pendingRank(consumer.pending, after + 1n);
  return consumer.pending.slice(start, start + count).map(({ id, deliveries }) => {
    const entry = stream.log.get(id);
    if (!entry) return [formatId(id), NIL_ARRAY];
    group.assign(id, consumer, now, oneMore(deliveries));
    return entryReply(entry);
  });
}
