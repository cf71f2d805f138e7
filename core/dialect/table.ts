// What differs between servers. Each row gives a value from a release on, until a later release gives another.
// Valkey began as a copy of Redis 7.2.4, so it has that release's value until the row names one of its own.
import type { Flavor } from './releases';

export type ReleaseName = `${Flavor}-${number}.${string}`;
export type Row<T> = { oldest: T } & { [release: ReleaseName]: T };

const row = <T>(values: Row<T>): Row<T> => values;
const switchedAt = (oldest: boolean, releases: ReleaseName[]): Row<boolean> => ({
  oldest,
  ...Object.fromEntries(releases.map((release) => [release, !oldest])),
});
const since = (...releases: ReleaseName[]): Row<boolean> => switchedAt(false, releases);
const before = (...releases: ReleaseName[]): Row<boolean> => switchedAt(true, releases);

const BLOCKING = ['blpop', 'brpop', 'brpoplpush', 'blmove', 'bzpopmin', 'bzpopmax', 'wait'];
const RANK_ARITIES = { zrank: 3, zrevrank: 3 };

/** Which commands and options exist is in the catalog. These rows hold what its dates cannot say. */
const COMMANDS = {
  /** Where the number of words differs from the catalog's. */
  arities: row<Record<string, number>>({
    oldest: { ...RANK_ARITIES, expire: 3, pexpire: 3, expireat: 3, pexpireat: 3, xsetid: 3, pfdebug: -3 },
    'redis-7.0': { ...RANK_ARITIES, 'command|getkeys': -4, 'command|getkeysandflags': -4 },
    'redis-7.2': {},
  }),
  /** The commands that scripts may not call, beside those of the catalog. A container stands for its subcommands. */
  alsoForbiddenInScripts: row<string[]>({
    oldest: [...BLOCKING, 'acl', 'client', 'config', 'latency', 'module', 'script'],
    'redis-7.0': BLOCKING,
    'redis-7.2': ['waitaof'],
    'redis-7.4': [],
    'valkey-8.0': [],
  }),
  /** A script may give XREAD and XREADGROUP the option BLOCK, which does nothing there. */
  streamBlockInScripts: since('redis-7.4', 'valkey-8.0'),
  /** `XADD key 5-*`. */
  streamAutoSequence: since('redis-7.0'),
  /** `XREAD STREAMS key +`. */
  streamLastEntryId: since('redis-7.4', 'valkey-8.0'),
  /** `BITCOUNT key start`, with no end. */
  bitcountWithoutEnd: since('valkey-8.0'),
  setNxWithGet: since('redis-7.0'),
  /** The version of the format that DUMP writes, and the newest that RESTORE reads. */
  rdbVersion: row({
    oldest: 9,
    'redis-7.0': 10,
    'redis-7.2': 11,
    'redis-7.4': 12,
    'redis-8.6': 13,
    'redis-8.8': 14,
    'valkey-9.0': 80,
  }),
};

const SCRIPTING = {
  /** `#!lua` lines, and with them flags. */
  shebangs: since('redis-7.0'),
  /** Each run starts `math.random` from the same seed, so it gives the same numbers every time. */
  reseedsRandom: before('redis-7.0'),
  /** `error` with a table that has no `err` text crashes the server. */
  crashesOnErrorTable: row({ oldest: false, 'redis-7.0': true, 'redis-7.4': false, 'valkey-8.0': false }),
  /** `os`, which holds only `clock`. */
  osLibrary: since('redis-7.4', 'valkey-8.0'),
  /** Whose version the `redis` table holds: `REDIS_VERSION`, and `VALKEY_VERSION` too. */
  versionInLua: row<'none' | 'redis' | 'both'>({ oldest: 'none', 'redis-7.0': 'redis', 'valkey-7.2': 'both' }),
  /** `server` is another name for `redis`. */
  serverAlias: since('valkey-7.2'),
  /** The globals of Lua 5.1 that later releases took away. */
  oldGlobals: row<string[]>({
    oldest: ['print', 'getfenv', 'setfenv', 'newproxy'],
    'redis-6.2.7': ['getfenv', 'setfenv', 'newproxy'],
    'redis-6.2.20': [],
    'redis-7.0': ['getfenv', 'setfenv', 'newproxy'],
    'redis-7.2.11': [],
    'redis-7.4': ['getfenv', 'setfenv', 'newproxy'],
    'redis-7.4.6': [],
    'valkey-7.2.11': [],
  }),
};

export const TABLE = { ...COMMANDS, ...SCRIPTING };
