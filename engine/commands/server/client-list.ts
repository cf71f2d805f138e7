import type { Bytes } from '../../../core/bytes';
import type { Dialect } from '../../../core/dialect/dialect';
import { OK, type Reply, verbatimReply } from '../../../core/reply';
import type { Connection } from '../../connection';
import { notImplemented, ReplyError, SYNTAX_ERROR } from '../../errors';
import { DATABASE_COUNT } from '../../keyspace/keyspace';
import type { Family } from '../handler';
import { INT64_MAX, integerArgument, parseInteger, rangedArgument } from '../numbers';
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

function typeFilter(type: Bytes, { sharedClientFilters }: Dialect): Filter {
  const name = type.toLowerCase();
  if (!/^(normal|pubsub|master|replica|slave)$/.test(name) && !(name === 'primary' && sharedClientFilters))
    throw new ReplyError(`ERR Unknown client type '${type}'`);
  return (connection) => name === (connection.engine.channels.isSubscriber(connection) ? 'pubsub' : 'normal');
}

function idFilter(words: Bytes[]): Filter {
  const ids = words.map((word) => rangedArgument(word, 1, INT64_MAX, 'ERR client-id should be greater than 0'));
  return ({ id }) => ids.includes(id);
}

function ageFilter(option: string, value: Bytes, since: 'openedAt' | 'activeAt'): Filter {
  const age = integerArgument(value, `ERR ${option} is not an integer or out of range`);
  if (age <= 0) throw new ReplyError(`ERR ${option} should be greater than 0`);
  return (connection) => secondsSince(clientOf(connection)[since], connection) >= age;
}

/** The filters of Redis. */
function basicFilter(option: string, value: Bytes, dialect: Dialect): Filter {
  switch (option) {
    case 'id':
      return idFilter([value]);
    case 'maxage':
      if (!dialect.hasOption('client|kill', option)) throw SYNTAX_ERROR;
      return ageFilter(option, value, 'openedAt');
    case 'type':
      return typeFilter(value, dialect);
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

/** Those of Valkey. `typed` is the option with its `not-`, if it has one. */
function furtherFilter(option: string, typed: string, value: Bytes, dialect: Dialect): Filter {
  switch (option) {
    case 'name':
      return ({ client }) => client?.name === value;
    case 'lib-name':
    case 'lib-ver':
      return ({ client }) => client?.library[option] === value;
    case 'ip':
      return ({ client }) => client?.address.startsWith(`${value}:`) === true;
    case 'idle':
      return ageFilter(option, value, 'activeAt');
    case 'db': {
      const index = integerArgument(value, `ERR ${typed.toUpperCase()} is not an integer or out of range`);
      if (index < 0 || index >= DATABASE_COUNT)
        throw new ReplyError(`ERR ${typed.toUpperCase()} number should be between 0 and ${DATABASE_COUNT - 1}`);
      return ({ db }) => db.index === index;
    }
    case 'flags':
    case 'capa':
      throw notImplemented(`the client filter ${typed.toUpperCase()}`);
    default:
      return basicFilter(option, value, dialect);
  }
}

function parseFilters(argv: Bytes[], skipsCaller: boolean, caller: Connection): Filter[] {
  const { dialect } = caller;
  const filters: Filter[] = [];
  let skipMe = skipsCaller;
  for (let at = 2; at < argv.length; at += 2) {
    const [typed, value] = [argv[at].toLowerCase(), argv[at + 1]];
    if (value === undefined) throw SYNTAX_ERROR;
    if (typed === 'skipme' && /^(yes|no)$/i.test(value)) skipMe = value.toLowerCase() === 'yes';
    else if (!dialect.sharedClientFilters) filters.push(basicFilter(typed, value, dialect));
    else {
      const option = typed.replace(/^not-(?!maxage|idle)/, '');
      // Any number of IDs may follow.
      const ids: Bytes[] = [];
      while (option === 'id' && parseInteger(argv[at + 1 + ids.length] ?? '') !== undefined)
        ids.push(argv[at + 1 + ids.length]);
      if (option === 'id') at += ids.length - 1;
      const filter = option === 'id' ? idFilter(ids) : furtherFilter(option, typed, value, dialect);
      filters.push(option === typed ? filter : (connection) => !filter(connection));
    }
  }
  return [...filters, (other) => !skipMe || other !== caller];
}

function passing(filters: Filter[], { engine }: Connection): Connection[] {
  return [...engine.clients.byId.values()].filter((each) => filters.every((filter) => filter(each)));
}

function kill(filters: Filter[], caller: Connection): number {
  const victims = passing(filters, caller);
  for (const victim of victims) caller.engine.disconnect(victim);
  return victims.length;
}

function listed(argv: Bytes[], caller: Connection): Connection[] {
  const { byId } = caller.engine.clients;
  const option = argv[2]?.toLowerCase();
  if (option === undefined || caller.dialect.sharedClientFilters)
    return passing(parseFilters(argv, false, caller), caller);
  if (option === 'type' && argv.length === 4) return passing([typeFilter(argv[3], caller.dialect)], caller);
  if (option !== 'id' || argv.length < 4) throw SYNTAX_ERROR;
  return argv.slice(3).flatMap((id) => byId.get(integerArgument(id, 'ERR Invalid client ID')) ?? []);
}

export const CLIENT_LIST_COMMANDS: Family = {
  'client|info': (_, connection) => verbatimReply(describe(connection)),
  'client|list': (argv, connection) => verbatimReply(listed(argv, connection).map(describe).join('')),

  'client|kill'(argv, connection): Reply {
    if (argv.length === 3) {
      if (kill([basicFilter('addr', argv[2], connection.dialect)], connection) === 0)
        throw new ReplyError('ERR No such client');
      return OK;
    }
    return kill(parseFilters(argv, true, connection), connection);
  },
};
