// The server as a whole: a lone primary with no disk, replicas or modules.
import type { Bytes } from '../../../core/bytes';
import { OK, type Reply } from '../../../core/reply';
import { busyError } from '../../clients/admission';
import type { Connection } from '../../connection';
import { notImplemented, ReplyError, SYNTAX_ERROR } from '../../errors';
import { millisecondsTimeout } from '../blocking';
import type { Family } from '../handler';
import { countArgument, integerArgument, rangedArgument } from '../numbers';
import { clientOf } from './client';

/** No replica ever comes, so a client that wants one waits out its time. */
function waitForReplicas(argv: Bytes[], wanted: number, timeout: number, reply: Reply, connection: Connection): Reply {
  return wanted > 0 ? connection.block({ keys: [], type: 'string', timeout, argv, onTimeout: reply }, reply) : reply;
}

export const STANDALONE_COMMANDS: Family = {
  time(_, { engine }) {
    const microseconds = Math.floor(engine.time * 1000);
    return [`${Math.floor(microseconds / 1e6)}`, `${microseconds % 1e6}`];
  },

  role: () => ['master', 0, []],
  'module|list': () => [],

  wait(argv, connection) {
    return waitForReplicas(argv, integerArgument(argv[1]), millisecondsTimeout(argv[2], connection.now), 0, connection);
  },

  waitaof(argv, connection) {
    const local = rangedArgument(argv[1], 0, 1);
    const replicas = countArgument(argv[2]);
    const timeout = millisecondsTimeout(argv[3], connection.now);
    if (local) throw new ReplyError('ERR WAITAOF cannot be used when numlocal is set but appendonly is disabled.');
    return waitForReplicas(argv, replicas, timeout, [0, 0], connection);
  },

  shutdown(argv, connection) {
    const { engine } = connection;
    const options = new Set(argv.slice(1).map((option) => option.toLowerCase()));
    const known = [...options].every((option) => /^(nosave|save|now|force|abort)$/.test(option));
    if (!known || (options.has('save') && options.has('nosave')) || (options.has('abort') && options.size > 1)) {
      throw SYNTAX_ERROR;
    }
    if (options.has('abort')) throw new ReplyError('ERR No shutdown in progress.');
    if (engine.busy && !options.has('nosave')) throw new ReplyError(busyError(engine.busy.run));
    if (options.has('save')) throw notImplemented('saving to disk');
    clientOf(connection).mutedReplies = 1;
    engine.clients.shuttingDown = true;
    return OK;
  },
};
