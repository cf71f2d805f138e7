import type { Integer } from '../../core/reply';

export interface Expiring {
  /** The place in the queue, or -1. */
  slot: number;
}

/** A binary heap of items by due time, in which an item can be moved or taken out in O(log n). */
export class ExpiryQueue<T extends Expiring> {
  private readonly items: T[] = [];
  private readonly times: number[] = [];

  /** The earliest item that was due before `now`. */
  firstBefore(now: number): T | undefined {
    return this.times.length > 0 && this.times[0] < now ? this.items[0] : undefined;
  }

  /** A copy, in no order. */
  list(): T[] {
    return this.items.slice();
  }

  /** Sets when an item is due. Infinity takes it out. */
  schedule(item: T, time: number): void {
    const { slot } = item;
    if (time !== Infinity) {
      this.sift(item, time, slot < 0 ? this.items.length : slot);
    } else if (slot >= 0) {
      item.slot = -1;
      const last = this.items.pop() as T;
      const lastTime = this.times.pop() as number;
      if (last !== item) this.sift(last, lastTime, slot);
    }
  }

  private sift(item: T, time: number, from: number): void {
    const { items, times } = this;
    let slot = from;
    while (slot > 0 && times[(slot - 1) >> 1] > time) {
      const parent = (slot - 1) >> 1;
      this.place(items[parent], times[parent], slot);
      slot = parent;
    }
    for (let child = 2 * slot + 1; child < items.length; child = 2 * slot + 1) {
      if (child + 1 < items.length && times[child + 1] < times[child]) child++;
      if (times[child] >= time) break;
      this.place(items[child], times[child], slot);
      slot = child;
    }
    this.place(item, time, slot);
  }

  private place(item: T, time: number, slot: number): void {
    this.items[slot] = item;
    this.times[slot] = time;
    item.slot = slot;
  }
}

/** A database's keys by when they, or their first hash field, expire; and the counts of both for INFO. */
export class KeyExpiries<T extends Expiring & { expiresAt: Integer | undefined }> {
  /** How many keys have an expiry of their own. */
  keyCount = 0;
  private readonly withFields = new Set<T>();
  private readonly queue = new ExpiryQueue<T>();

  /** How many hashes have a field with an expiry. */
  get hashCount(): number {
    return this.withFields.size;
  }

  firstBefore(now: number): T | undefined {
    return this.queue.firstBefore(now);
  }

  list(): T[] {
    return this.queue.list();
  }

  add(entry: T, fieldDue: number | undefined): void {
    if (entry.expiresAt !== undefined) this.keyCount++;
    this.reschedule(entry, fieldDue);
  }

  reschedule(entry: T, fieldDue = Infinity): void {
    if (fieldDue < Infinity) this.withFields.add(entry);
    else if (this.withFields.size > 0) this.withFields.delete(entry);
    this.queue.schedule(entry, Math.min(Number(entry.expiresAt ?? Infinity), fieldDue));
  }

  remove(entry: T): void {
    if (entry.expiresAt !== undefined) this.keyCount--;
    if (this.withFields.size > 0) this.withFields.delete(entry);
    this.queue.schedule(entry, Infinity);
  }
}
