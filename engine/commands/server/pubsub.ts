import type { Bytes } from '../../../core/bytes';
import { pushReply, type Reply } from '../../../core/reply';
import type { SubscriptionKind } from '../../clients/channels';
import type { Connection } from '../../connection';
import { badSubcommand } from '../../errors';
import { matchesGlob } from '../../glob';
import type { Family, Handler } from '../handler';
import { clientOf } from './client';

function confirmation(verb: string, name: Bytes | null, kind: SubscriptionKind, connection: Connection): Reply {
  const { channels } = connection.engine;
  const counted: SubscriptionKind[] = kind === 'shards' ? [kind] : ['channels', 'patterns'];
  return pushReply([verb, name, counted.reduce((sum, each) => sum + channels.count(connection, each), 0)]);
}

/** Each name gets a confirmation of its own: the first is the reply, and the others follow it as mail. */
function changeSubscriptions(kind: SubscriptionKind, change: 'add' | 'delete'): Handler {
  return (argv, connection) => {
    clientOf(connection);
    const { channels, clients } = connection.engine;
    const verb = argv[0].toLowerCase();
    const names = argv.length > 1 ? argv.slice(1) : [...channels[kind].namesOf(connection)];
    const [first, ...others] = names.map((name) => {
      channels[kind][change](connection, name);
      return confirmation(verb, name, kind, connection);
    });
    for (const reply of others) clients.post(connection, reply);
    return first ?? confirmation(verb, null, kind, connection);
  };
}

function listChannels(kind: SubscriptionKind): Handler {
  return (argv, { engine }) => {
    if (argv.length > 3) throw badSubcommand(argv);
    return engine.channels[kind].names.filter((name) => argv.length === 2 || matchesGlob(argv[2], name));
  };
}

function countSubscribers(kind: SubscriptionKind): Handler {
  return (argv, { engine }) => argv.slice(2).flatMap((name) => [name, engine.channels[kind].connectionsFor(name).size]);
}

export const PUBSUB_COMMANDS: Family = {
  subscribe: changeSubscriptions('channels', 'add'),
  psubscribe: changeSubscriptions('patterns', 'add'),
  ssubscribe: changeSubscriptions('shards', 'add'),
  unsubscribe: changeSubscriptions('channels', 'delete'),
  punsubscribe: changeSubscriptions('patterns', 'delete'),
  sunsubscribe: changeSubscriptions('shards', 'delete'),
  publish: ([, channel, message], { engine }) => engine.channels.publish(channel, message),
  spublish: ([, channel, message], { engine }) => engine.channels.publishToShard(channel, message),
  'pubsub|channels': listChannels('channels'),
  'pubsub|shardchannels': listChannels('shards'),
  'pubsub|numsub': countSubscribers('channels'),
  'pubsub|shardnumsub': countSubscribers('shards'),
  'pubsub|numpat': (_, { engine }) => engine.channels.patterns.names.length,
};
