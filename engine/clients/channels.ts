import type { Bytes } from '../../core/bytes';
import { pushReply } from '../../core/reply';
import type { Connection } from '../connection';
import { matchesGlob } from '../glob';
import type { Clients } from './clients';
import { Interests } from './interests';

export type SubscriptionKind = 'channels' | 'patterns' | 'shards';

/** The subscriptions of pub/sub, and the delivery of messages. */
export class Channels {
  readonly channels = new Interests();
  readonly patterns = new Interests();
  readonly shards = new Interests();

  constructor(private readonly clients: Clients) {}

  count(connection: Connection, kind: SubscriptionKind): number {
    return this[kind].namesOf(connection).length;
  }

  isSubscriber(connection: Connection): boolean {
    return (
      this.count(connection, 'channels') + this.count(connection, 'patterns') + this.count(connection, 'shards') > 0
    );
  }

  leaveAll(connection: Connection): void {
    for (const interests of [this.channels, this.patterns, this.shards]) interests.clear(connection);
  }

  /** Returns the number of deliveries. */
  publish(channel: Bytes, message: Bytes): number {
    let deliveries = this.deliver(this.channels, channel, ['message', channel, message]);
    for (const pattern of this.patterns.names) {
      if (!matchesGlob(pattern, channel)) continue;
      deliveries += this.deliver(this.patterns, pattern, ['pmessage', pattern, channel, message]);
    }
    return deliveries;
  }

  publishToShard(channel: Bytes, message: Bytes): number {
    return this.deliver(this.shards, channel, ['smessage', channel, message]);
  }

  private deliver(interests: Interests, name: Bytes, message: Bytes[]): number {
    const subscribers = interests.connectionsFor(name);
    for (const connection of subscribers) this.clients.post(connection, pushReply(message));
    return subscribers.size;
  }
}
