import type { Bytes } from '../../../core/bytes';
import { BytesMap } from '../../../core/bytes-map';
import { RankedTree } from '../ranked-tree';
import { compareIds, type StreamId } from './id';

/** An entry that was delivered and is not yet acknowledged. */
export interface Pending {
  readonly id: StreamId;
  /** Absent after XNACK, which also sets the time to 0. */
  readonly owner: Bytes | undefined;
  readonly deliveredAt: number;
  readonly deliveries: bigint;
  /** Orders the deliveries of one millisecond. */
  readonly serial: number;
}

type PendingList = RankedTree<Pending>;

export interface Consumer {
  readonly name: Bytes;
  seenAt: number;
  /** When it last got an entry, or -1. */
  activeAt: number;
  readonly pending: PendingList;
}

const claimTime = ({ owner, deliveredAt }: Pending): number => (owner === undefined ? -1 : deliveredAt);

/** The items of a map, in the order of their keys' bytes. */
export function byName<T>(map: BytesMap<T>): [name: Bytes, item: T][] {
  return [...map].sort(([a], [b]) => (a < b ? -1 : 1));
}

/** The rank of the first pending entry at or after an ID. */
export const pendingRank = (list: PendingList, id: StreamId): number => list.countWhile((other) => other.id < id);

export class Group {
  pending: PendingList = new RankedTree<Pending>(compareIds);
  readonly consumers = new BytesMap<Consumer>();
  /** How many pending entries have no owner. */
  unowned = 0;
  private byAge: PendingList | undefined;
  private serial = 0;

  /** `entriesRead` is how many entries were ever added up to `lastId`, where that is known. */
  constructor(
    public lastId: StreamId,
    public entriesRead: bigint | undefined,
  ) {}

  /** Finds or makes a consumer, and notes that it was seen. */
  visit(name: Bytes, now: number): Consumer {
    const consumer = this.consumers.get(name) ?? {
      name,
      seenAt: now,
      activeAt: -1,
      pending: new RankedTree<Pending>(compareIds),
    };
    consumer.seenAt = now;
    this.consumers.set(name, consumer);
    return consumer;
  }

  /** Returns how many pending entries went with it. */
  deleteConsumer(name: Bytes): number {
    const held = [...(this.consumers.get(name)?.pending.from(0) ?? [])];
    for (const { id } of held) this.release(id);
    this.consumers.delete(name);
    return held.length;
  }

  find(id: StreamId): Pending | undefined {
    const pending = this.pending.at(pendingRank(this.pending, id));
    return pending?.id === id ? pending : undefined;
  }

  /** Makes an entry pending, or replaces what was known of it. */
  assign(id: StreamId, owner: Consumer | undefined, deliveredAt: number, deliveries: bigint): void {
    this.release(id);
    const pending = { id, owner: owner?.name, deliveredAt, deliveries, serial: this.serial++ };
    this.pending.insert(pending);
    this.byAge?.insert(pending);
    if (owner) owner.pending.insert(pending);
    else this.unowned++;
  }

  /** Returns whether the entry was pending. */
  release(id: StreamId): boolean {
    const pending = this.find(id);
    if (!pending) return false;
    this.pending.delete(pending);
    this.byAge?.delete(pending);
    if (pending.owner === undefined) this.unowned--;
    else this.consumers.get(pending.owner)?.pending.delete(pending);
    return true;
  }

  /** The pending entries with no owner, and then the others from the longest idle on. */
  oldestFirst(): Iterable<Pending> {
    if (!this.byAge) {
      // Most groups never use XREADGROUP's CLAIM, and so never pay for this order.
      this.byAge = new RankedTree((a, b) => claimTime(a) - claimTime(b) || a.serial - b.serial);
      for (const pending of this.pending.from(0)) this.byAge.insert(pending);
    }
    return this.byAge.from(0);
  }

  clone(): Group {
    const copy = new Group(this.lastId, this.entriesRead);
    copy.pending = this.pending.clone();
    copy.unowned = this.unowned;
    copy.serial = this.serial;
    for (const [name, consumer] of this.consumers) {
      copy.consumers.set(name, { ...consumer, pending: consumer.pending.clone() });
    }
    return copy;
  }
}
