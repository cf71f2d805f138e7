import { type Bytes, toBytes } from '../../core/bytes';
import type { Reply } from '../../core/reply';
import { isUserError } from '../../core/user-error';
import type { Needs } from '../../engine/clients/write-limits';
import type { Loader } from '../../engine/keyspace/keyspace';
import { Abort } from '../../engine/watchdog';
import { restoreCopy } from '../keys/engine-keys';
import type { KeyCopy } from '../keys/key-copy';
import type { Channel } from '../thread/channel';
import type { Limits } from './limits';

/** A line of the bytes of the script with this SHA1. */
export interface ScriptPlace {
  sha?: string;
  line: number;
}

/** Which of a run's later commands the server might still refuse. */
export type Checks = 'all' | 'first-write' | 'none';

/** What an engine's thread may ask of a live server. A rejection stops the script with its message. */
export interface ServerReads {
  copyKey(db: number, key: Bytes): Promise<KeyCopy | undefined>;
  /** A command that only reads. On a cluster it goes to the node of `key`, or else of the run's keys. */
  read(argv: Bytes[], db?: number, key?: Bytes): Promise<Reply>;
  /** Those of the keys that have not expired at this time of the copy's clock. */
  keysAliveAt(db: number, keys: Bytes[], now: number): Promise<Bytes[]>;
  /** What a PUBLISH or SPUBLISH would answer. */
  countSubscribers(argv: Bytes[], place: ScriptPlace): Promise<number>;
  /** Whether this user may send a command, if the server tells. */
  permits(argv: Bytes[]): Promise<boolean | undefined>;
  /** Notes it if the server would refuse this command in a real run. */
  checkCommand(argv: Bytes[], needs: Needs, place: ScriptPlace): Promise<Checks>;
  note(text: string): void;
}

export type AskServer = Channel<never, ServerReads>['call'];

/** Blocking calls whose wait does not count towards the time limit, and whose failure stops the script. */
export function serverAsker(channel: { call: AskServer }, limits: Limits): AskServer {
  return (name, ...args) => {
    try {
      return limits.uncounted(() => channel.call(name, ...args));
    } catch (error) {
      throw isUserError(error) ? new Abort(`ERR ${toBytes(error.message)}`, 'server-data') : error;
    }
  };
}

/** Copies each key from the server on its first touch. What has expired on the engine's clock is left out. */
export function serverLoader(ask: AskServer, now: () => number): Loader {
  return (db, key) => {
    const copy = ask('copyKey', db, key);
    if (!copy || (copy.expiresAt ?? Infinity) < now()) return undefined;
    const stored = restoreCopy(key, copy, now());
    stored.value.dropExpired?.(now());
    return copy.type === 'hash' && stored.value.size === 0 ? undefined : stored;
  };
}
