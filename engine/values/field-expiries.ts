import type { Bytes } from '../../core/bytes';
import { type Expiring, ExpiryQueue } from '../keyspace/expiry-queue';

interface Timer extends Expiring {
  field: Bytes;
  time: number;
}

/** When the fields of one hash expire, in Unix milliseconds. */
export class FieldExpiries {
  private readonly timers = new Map<Bytes, Timer>();
  private readonly queue = new ExpiryQueue<Timer>();

  get(field: Bytes): number | undefined {
    return this.timers.get(field)?.time;
  }

  set(field: Bytes, time: number | undefined): void {
    const timer = this.timers.get(field) ?? { field, time: 0, slot: -1 };
    timer.time = time ?? Infinity;
    this.queue.schedule(timer, timer.time);
    if (time === undefined) this.timers.delete(field);
    else this.timers.set(field, timer);
  }

  firstBefore(time: number): Readonly<Timer> | undefined {
    return this.queue.firstBefore(time);
  }

  postpone(ms: number): void {
    for (const { field, time } of this.timers.values()) this.set(field, time + ms);
  }

  clone(): FieldExpiries {
    const copy = new FieldExpiries();
    for (const { field, time } of this.timers.values()) copy.set(field, time);
    return copy;
  }
}
