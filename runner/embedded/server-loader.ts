import { type Bytes, toBytes } from '../../core/bytes';
import { isUserError } from '../../core/user-error';
import type { Loader } from '../../engine/keyspace/keyspace';
import { Abort } from '../../engine/watchdog';
import { restoreCopy } from '../keys/engine-keys';
import type { KeyCopy } from '../keys/key-copy';
import type { Channel } from '../thread/channel';
import type { Limits } from './limits';

/** What an engine's thread may ask of a live server. A rejection stops the script with its message. */
export interface ServerReads {
  copyKey(db: number, key: Bytes): Promise<KeyCopy | undefined>;
}

/** Copies each key from the server on its first touch. The wait does not count towards the time limit. */
export function serverLoader(
  channel: Pick<Channel<never, ServerReads>, 'call'>,
  limits: Limits,
  now: () => number,
): Loader {
  return (db, key) => {
    try {
      const copy = limits.uncounted(() => channel.call('copyKey', db, key));
      return copy && restoreCopy(key, copy, now());
    } catch (error) {
      throw isUserError(error) ? new Abort(`ERR ${toBytes(error.message)}`, 'server-data') : error;
    }
  };
}
