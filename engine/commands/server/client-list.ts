import type { Bytes } from '../../../core/bytes';
import { OK, type Reply, verbatimReply } from '../../../core/reply';
import type { Connection } from '../../connection';
import { ReplyError, SYNTAX_ERROR } from '../../errors';
import type { Family } from '../handler';
import { INT64_MAX, integerArgument, rangedArgument } from '../numbers';
import { clientOf } from './client';

type Filter = (connection: Connection) => boolean;

function secondsSince(time: number, { now }: Connection): number {
  return Math.max(0, Math.floor((now - time) / 1000));
}

function describe(connection: Connection): Bytes {
  const { channels, clients, watches } = connection.engine;
  const client = clientOf(connection);
  const flags = {
    O: clients.monitors.has(connection),
    P: channels.isSubscriber(connection),
    x: connection.transaction,
    b: connection.wait,
    d: watches.spoiled.has(connection),
    e: client.noEvict,
    T: client.noTouch,
  };
  const fields = {
    id: connection.id,
    addr: client.address,
    laddr: client.localAddress,
    fd: connection.id,
    name: client.name,
    age: secondsSince(client.openedAt, connection),
    idle: secondsSince(client.activeAt, connection),
    flags: Object.entries(flags).reduce((letters, [letter, set]) => (set ? letters + letter : letters), '') || 'N',
    db: connection.db.index,
    sub: channels.count(connection, 'channels'),
    psub: channels.count(connection, 'patterns'),
    ssub: channels.count(connection, 'shards'),
    multi: connection.transaction?.queue.length ?? -1,
    watch: watches.keyCountOf(connection),
    // We have no such buffers, but client libraries expect to parse these fields.
    ...Object.fromEntries(
      ['qbuf', 'qbuf-free', 'argv-mem', 'multi-mem', 'obl', 'oll', 'omem', 'tot-mem'].map((name) => [name, 0]),
    ),
    events: 'r',
    cmd: client.lastCommand ?? 'NULL',
    user: 'default',
    redir: -1,
    resp: connection.resp,
    ...client.library,
  };
  return `${Object.entries(fields)
    .map(([name, value]) => `${name}=${value}`)
    .join(' ')}\n`;
}

function typeFilter(type: Bytes): Filter {
  const name = type.toLowerCase();
  if (!/^(normal|pubsub|master|replica|slave)$/.test(name)) throw new ReplyError(`ERR Unknown client type '${type}'`);
  return (connection) => name === (connection.engine.channels.isSubscriber(connection) ? 'pubsub' : 'normal');
}

function killFilter(option: string, value: Bytes): Filter {
  switch (option) {
    case 'id': {
      const id = rangedArgument(value, 1, INT64_MAX, 'ERR client-id should be greater than 0');
      return (connection) => connection.id === id;
    }
    case 'maxage': {
      const age = integerArgument(value, 'ERR maxage is not an integer or out of range');
      if (age <= 0) throw new ReplyError('ERR maxage should be greater than 0');
      return (connection) => secondsSince(clientOf(connection).openedAt, connection) >= age;
    }
    case 'type':
      return typeFilter(value);
    case 'addr':
      return ({ client }) => client?.address === value;
    case 'laddr':
      return ({ client }) => client?.localAddress === value;
    case 'user':
      if (value !== 'default') throw new ReplyError(`ERR No such user '${value}'`);
      return () => true;
    default:
      throw SYNTAX_ERROR;
  }
}

function kill(filters: Filter[], { engine }: Connection): number {
  const victims = [...engine.clients.byId.values()].filter((each) => filters.every((filter) => filter(each)));
  for (const victim of victims) engine.disconnect(victim);
  return victims.length;
}

function listed(argv: Bytes[], { engine }: Connection): Connection[] {
  const { byId } = engine.clients;
  const option = argv[2]?.toLowerCase();
  if (option === undefined) return [...byId.values()];
  if (option === 'type' && argv.length === 4) return [...byId.values()].filter(typeFilter(argv[3]));
  if (option !== 'id' || argv.length < 4) throw SYNTAX_ERROR;
  return argv.slice(3).flatMap((id) => byId.get(integerArgument(id, 'ERR Invalid client ID')) ?? []);
}

export const CLIENT_LIST_COMMANDS: Family = {
  'client|info': (_, connection) => verbatimReply(describe(connection)),
  'client|list': (argv, connection) => verbatimReply(listed(argv, connection).map(describe).join('')),

  'client|kill'(argv, connection): Reply {
    if (argv.length === 3) {
      if (kill([killFilter('addr', argv[2])], connection) === 0) throw new ReplyError('ERR No such client');
      return OK;
    }
    const filters: Filter[] = [];
    let skipMe = true;
    for (let at = 2; at < argv.length; at += 2) {
      const option = argv[at].toLowerCase();
      if (at + 1 === argv.length) throw SYNTAX_ERROR;
      if (option === 'skipme' && /^(yes|no)$/i.test(argv[at + 1])) skipMe = argv[at + 1].toLowerCase() === 'yes';
      else filters.push(killFilter(option, argv[at + 1]));
    }
    return kill([...filters, (other) => !skipMe || other !== connection], connection);
  },
};
