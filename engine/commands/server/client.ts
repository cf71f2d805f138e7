import type { Bytes } from '../../../core/bytes';
import { mapReply, OK, setReply } from '../../../core/reply';
import type { Client } from '../../clients/clients';
import type { Connection } from '../../connection';
import { badSubcommand, notImplemented, ReplyError, SYNTAX_ERROR } from '../../errors';
import type { Family, Handler } from '../handler';
import { integerArgument } from '../numbers';

/** For commands that mean something only on a socket. */
export function clientOf({ client }: Connection): Client {
  if (!client) throw new ReplyError('ERR this command needs a network connection: use redis-lua serve');
  return client;
}

function plainWord(word: Bytes, what: string): Bytes {
  if (/[^!-~]/.test(word)) throw new ReplyError(`ERR ${what} cannot contain spaces, newlines or special characters.`);
  return word;
}

export function setClientName(connection: Connection, name: Bytes): void {
  clientOf(connection).name = plainWord(name, 'Client names');
}

function onOrOff(word: Bytes): boolean {
  if (!/^(on|off)$/i.test(word)) throw SYNTAX_ERROR;
  return word.toLowerCase() === 'on';
}

function clientSwitch(name: 'noEvict' | 'noTouch'): Handler {
  return (argv, connection) => {
    clientOf(connection)[name] = onOrOff(argv[2]);
    return OK;
  };
}

/** CLIENT REPLY SKIP drops its own reply and the next. */
const MUTED_REPLIES = new Map(Object.entries({ on: 0, skip: 2, off: Infinity }));

export const CLIENT_COMMANDS: Family = {
  'client|id': (_, connection) => connection.id,
  'client|getname': (_, connection) => connection.client?.name || null,

  'client|setname'(argv, connection) {
    setClientName(connection, argv[2]);
    return OK;
  },

  'client|setinfo'([, , option, value], connection) {
    const name = option.toLowerCase();
    if (name !== 'lib-name' && name !== 'lib-ver') throw new ReplyError(`ERR Unrecognized option '${option}'`);
    clientOf(connection).library[name] = plainWord(value, option);
    return OK;
  },

  'client|reply'(argv, connection) {
    const muted = MUTED_REPLIES.get(argv[2].toLowerCase());
    if (muted === undefined) throw SYNTAX_ERROR;
    const client = clientOf(connection);
    client.mutedReplies = muted && Math.max(muted, client.mutedReplies);
    return OK;
  },

  'client|unblock'(argv, { engine }) {
    if (argv.length > 4) throw badSubcommand(argv);
    const reason = argv[3]?.toLowerCase() ?? 'timeout';
    if (reason !== 'timeout' && reason !== 'error') {
      throw new ReplyError('ERR CLIENT UNBLOCK reason should be TIMEOUT or ERROR');
    }
    const blocked = engine.clients.byId.get(integerArgument(argv[2]));
    if (!blocked?.wait) return 0;
    engine.blocked.timeOut(blocked, reason === 'error' ? 'UNBLOCKED client unblocked via CLIENT UNBLOCK' : undefined);
    return 1;
  },

  'client|tracking'(argv) {
    if (!onOrOff(argv[2])) return OK;
    throw notImplemented('client-side caching');
  },

  'client|caching'() {
    throw new ReplyError(
      'ERR CLIENT CACHING can be called only when the client is in tracking mode with OPTIN or OPTOUT mode enabled',
    );
  },

  'client|trackinginfo': () => mapReply(['flags', setReply(['off']), 'redirect', -1, 'prefixes', []]),
  'client|getredir': () => -1,
  // Capabilities are about redirects to a primary, which never happen here.
  'client|capa': () => OK,
  'client|import-source'(argv) {
    if (onOrOff(argv[2])) throw new ReplyError('ERR Server is not in import mode');
    return OK;
  },
  'client|unpause': () => OK,
  'client|no-evict': clientSwitch('noEvict'),
  'client|no-touch': clientSwitch('noTouch'),

  monitor(_, connection) {
    const client = clientOf(connection);
    const { monitors } = connection.engine.clients;
    if (!connection.canBlock) throw new ReplyError("ERR MONITOR isn't allowed for DENY BLOCKING client");
    // Redis does not answer a second one.
    if (monitors.has(connection)) client.mutedReplies ||= 1;
    monitors.add(connection);
    return OK;
  },
};
