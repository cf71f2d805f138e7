import type { Integer } from '../../core/reply';
import { type Expiring, ExpiryQueue } from './expiry-queue';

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
