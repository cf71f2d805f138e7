import type { Bytes } from '../../../core/bytes';
import { mapReply, OK, type Protocol, statusReply } from '../../../core/reply';
import { endTransaction } from '../../clients/transactions';
import { ReplyError, SYNTAX_ERROR, wrongArity } from '../../errors';
import type { Family } from '../handler';
import { integerArgument } from '../numbers';
import { clientOf, setClientName } from './client';

/** There is one user, and it takes any password. */
function authenticate(user: Bytes): void {
  if (user !== 'default') throw new ReplyError('WRONGPASS invalid username-password pair or user is disabled.');
}

function protocolArgument(bytes: Bytes): Protocol {
  const version = integerArgument(bytes, 'ERR Protocol version is not an integer or out of range');
  if (version !== 2 && version !== 3) throw new ReplyError('NOPROTO unsupported protocol version');
  return version;
}

export const CONNECTION_COMMANDS: Family = {
  ping(argv, connection) {
    if (argv.length > 2) throw wrongArity('ping');
    if (connection.resp === 2 && connection.engine.channels.isSubscriber(connection)) return ['pong', argv[1] ?? ''];
    return argv[1] ?? statusReply('PONG');
  },

  echo: (argv) => argv[1],

  auth(argv) {
    if (argv.length > 3) throw SYNTAX_ERROR;
    if (argv.length === 2) {
      throw new ReplyError(
        'ERR AUTH <password> called without any password configured for the default user. Are you sure your configuration is correct?',
      );
    }
    authenticate(argv[1]);
    return OK;
  },

  hello(argv, connection) {
    const protocol = argv.length > 1 ? protocolArgument(argv[1]) : connection.resp;
    let user = 'default';
    let name: Bytes | undefined;
    for (let at = 2; at < argv.length; at += 2) {
      const option = argv[at].toLowerCase();
      if (option === 'auth' && at + 2 < argv.length) user = argv[++at];
      else if (option === 'setname' && at + 1 < argv.length) name = argv[at + 1];
      else throw new ReplyError(`ERR Syntax error in HELLO option '${argv[at]}'`);
    }
    authenticate(user);
    if (name !== undefined) setClientName(connection, name);
    connection.resp = protocol;
    const { dialect, cluster } = connection.engine;
    const facts = { server: dialect.flavor, version: dialect.version, proto: protocol, id: connection.id };
    return mapReply(
      Object.entries({ ...facts, mode: cluster ? 'cluster' : 'standalone', role: 'master', modules: [] }).flat(),
    );
  },

  reset(_, connection) {
    endTransaction(connection);
    connection.engine.channels.leaveAll(connection);
    connection.db = connection.engine.keyspace.databases[0];
    connection.resp = 2;
    connection.engine.clients.monitors.delete(connection);
    if (connection.client)
      Object.assign(connection.client, { name: '', mutedReplies: 0, noTouch: false, noEvict: false });
    return statusReply('RESET');
  },

  quit(_, connection) {
    clientOf(connection);
    connection.engine.disconnect(connection);
    return OK;
  },

  'acl|whoami': () => 'default',
  'acl|users': () => ['default'],
};
