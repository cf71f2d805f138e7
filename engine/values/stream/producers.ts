import type { Bytes } from '../../../core/bytes';
import { BytesMap } from '../../../core/bytes-map';
import type { Settings } from '../../settings';
import { type StreamId, timeOf } from './id';

interface Remembered {
  id: StreamId;
  until: number;
}

/** Redis sweeps about once a second, so even a message with an old ID stays for a moment. */
const SWEEP_INTERVAL_MS = 1000;

/** What idempotent XADD remembers: for each producer, the entry that each of its recent messages became. */
export class Producers {
  /** How long a message is remembered, in seconds, and how many are for each producer. */
  duration: number;
  capacity: number;
  added = 0;
  duplicates = 0;
  private messages: BytesMap<BytesMap<Remembered>> | undefined;

  constructor(settings: Settings) {
    this.duration = settings['stream-idmp-duration'];
    this.capacity = settings['stream-idmp-maxsize'];
  }

  find(producer: Bytes, message: Bytes, now: number): StreamId | undefined {
    return this.recent(producer, now)?.get(message)?.id;
  }

  record(producer: Bytes, message: Bytes, id: StreamId, now: number): void {
    this.messages ??= new BytesMap();
    const known = this.messages.get(producer) ?? new BytesMap<Remembered>();
    const until = Math.max(Number(timeOf(id)) + this.duration * 1000, now + SWEEP_INTERVAL_MS);
    this.messages.set(producer, known.set(message, { id, until }));
    if (known.size > this.capacity) known.delete(known.keys().next().value as Bytes);
    this.added++;
  }

  /** A change of either setting forgets every message. Returns whether there was one. */
  configure(duration: number = this.duration, capacity: number = this.capacity): boolean {
    if (duration === this.duration && capacity === this.capacity) return false;
    this.duration = duration;
    this.capacity = capacity;
    this.messages = undefined;
    return true;
  }

  /** The messages that are remembered of each producer, oldest first. */
  list(now: number): [producer: Bytes, messages: [message: Bytes, id: StreamId][]][] {
    return [...(this.messages?.keys() ?? [])].flatMap((producer) => {
      const known = this.recent(producer, now);
      return known ? [[producer, Array.from(known, ([message, { id }]) => [message, id])]] : [];
    });
  }

  clone(): Producers {
    const copy: Producers = Object.assign(Object.create(Producers.prototype), this);
    copy.messages =
      this.messages && new BytesMap(Array.from(this.messages, ([name, known]) => [name, new BytesMap(known)]));
    return copy;
  }

  /** Redis forgets old messages in the background. Here it happens when they are asked for. */
  private recent(producer: Bytes, now: number): BytesMap<Remembered> | undefined {
    const known = this.messages?.get(producer);
    if (!known) return undefined;
    for (const [message, { until }] of known) {
      if (until > now) return known;
      known.delete(message);
    }
    this.messages?.delete(producer);
    return undefined;
  }
}
