// What differs between servers. Each row gives a value from a release on, until a later release gives another.
// Valkey began as a copy of Redis 7.2.4, so it has that release's value until the row names one of its own.
import type { Flavor } from './releases';
import * as wording from './wording';

type ReleaseName = `${Flavor}-${number}.${string}`;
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
    'valkey-9.0': { 'cluster|replicate': -3 },
    'valkey-9.1': { 'cluster|replicate': -3, 'script|debug': -3 },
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
  /** The commands that MULTI refuses, and so fails, beside those of the catalog. */
  alsoRefusedInTransactions: row<string[]>({
    oldest: [],
    'valkey-8.0': ['multi', 'watch'],
    'valkey-9.0': ['multi', 'watch', 'client|reply'],
  }),
};

/** How commands read their arguments. */
const ARGUMENTS = {
  /** A subcommand has an arity of its own, which is checked before it runs. */
  subcommandArities: since('redis-7.0'),
  /** A scan refuses an empty or negative cursor. */
  strictCursors: since('redis-7.4', 'valkey-8.0'),
  /** SCAN refuses a TYPE that does not exist. */
  strictScanTypes: since('valkey-8.0'),
  /** SORT refuses an empty string as a number, and one with spaces before it. */
  strictSortNumbers: since('redis-8.8', 'valkey-9.1'),
  /** ZPOPMIN and ZPOPMAX refuse a negative count. */
  strictPopCounts: since('redis-7.0'),
  /** BITCOUNT and BITPOS check their arguments even where the key is missing. */
  bitRangeBeforeKey: since('redis-7.4', 'valkey-8.0'),
  /** DECRBY refuses the least integer, and EXPIRE a time past 64 bits. Before, they wrapped around. */
  checksOverflows: since('redis-7.0'),
  geoUnitsInAnyCase: since('redis-7.0'),
  /** SET takes IFEQ twice, or with NX or XX after it. */
  looseSetComparisons: row({ oldest: false, 'redis-8.4': true }),
  /** Where `FIELDS numfields field...` stands in HEXPIRE and similar commands. Each way has its own errors. */
  fieldSyntax: row<'fixed' | 'anywhere' | 'last'>({ oldest: 'fixed', 'redis-8.4': 'anywhere', 'valkey-7.2': 'last' }),
};

const NEWER_STREAM_FIELDS = [
  'idmp-duration',
  'idmp-maxsize',
  'pids-tracked',
  'iids-tracked',
  'iids-added',
  'iids-duplicates',
  'nacked-count',
];
const CONSUMER_FIELDS = ['active-time', 'inactive'];
const COUNTER_FIELDS = ['max-deleted-entry-id', 'entries-added', 'recorded-first-entry-id', 'entries-read', 'lag'];

const REPLIES = {
  rewordings: row<wording.Rewording[]>({
    oldest: wording.REDIS_6_2,
    'redis-7.0': wording.REDIS_7_0,
    'redis-7.2': wording.REDIS_7_2,
    'redis-7.4': wording.REDIS_7_4,
    'redis-8.0': [],
    'valkey-8.0': wording.VALKEY_8_0,
    'valkey-9.0': wording.VALKEY_9_0,
    'valkey-9.1': wording.VALKEY_9_1,
  }),
  /** How the error for an unknown command shows the command's words. `short` leaves out an empty list. */
  unknownCommand: row<'backticks' | 'quotes' | 'short'>({
    oldest: 'backticks',
    'redis-7.0': 'quotes',
    'redis-8.6': 'short',
  }),
  /** The error for a command that MULTI refuses names it. */
  namesRefusedCommand: since('valkey-9.0'),
  /** A geo search from a missing member names it in the error. */
  namesMissingGeoMember: since('valkey-9.0'),
  /** Scores, and the numbers that a script passes to a command, get 17 digits: 0.1 is 0.10000000000000001. */
  longDoubles: before('redis-7.2'),
  /** Coordinates get 17 decimals. */
  longCoordinates: before('redis-8.0'),
  /** LPOP and RPOP with a count answer a nil string for a missing key, and a nil list for a count of 0. */
  emptyPopIsNil: before('redis-7.0'),
  /** XCLAIM and XAUTOCLAIM drop a pending entry that was deleted, and XAUTOCLAIM lists those. */
  claimDropsDeleted: since('redis-7.0'),
  /** A read or a claim makes its consumer even if it gets no entry. */
  consumersWithoutEntries: since('redis-7.2'),
  /** HTTL and HEXPIRETIME round up to seconds, and not to the nearest. */
  fieldTimesRoundUp: before('valkey-9.0'),
  /** A group that is behind all entries lags by the stream's length, whatever was deleted before them. */
  lagFromLength: since('redis-7.2.7'),
  /** The fields that XINFO lacks. */
  missingStreamFields: row<string[]>({
    oldest: [...NEWER_STREAM_FIELDS, ...CONSUMER_FIELDS, ...COUNTER_FIELDS],
    'redis-7.0': [...NEWER_STREAM_FIELDS, ...CONSUMER_FIELDS],
    'redis-7.2': NEWER_STREAM_FIELDS,
    'redis-8.6': ['nacked-count'],
    'redis-8.8': [],
  }),
  /** What INFO's line for a database calls the number of hashes with a field that expires. */
  fieldExpiryCounter: row<string | undefined>({
    oldest: undefined,
    'redis-7.4': 'subexpiry',
    'valkey-9.0': 'keys_with_volatile_items',
  }),
  /** What INFO calls the field that says `standalone` or `cluster`. */
  modeField: row({ oldest: 'redis_mode', 'valkey-8.0': 'server_mode' }),
  /** The fields of INFO that hold the product's own name and version, beside `redis_version`. */
  productInInfo: since('valkey-7.2'),
};

const ENCODINGS = {
  /** A small set of strings is a listpack, and so keeps its order. */
  setListpacks: since('redis-7.2'),
  /** What OBJECT ENCODING says in place of Redis 8.8's name, by type and that name. */
  encodingNames: row<Record<string, string>>({
    oldest: { 'list listpack': 'quicklist', 'hash listpack': 'ziplist', 'zset listpack': 'ziplist' },
    'redis-7.0': { 'list listpack': 'quicklist' },
    'redis-7.2': {},
  }),
  /** A hash becomes a hash table when a field first gets an expiry. */
  fieldExpiryMakesTable: since('valkey-9.0'),
  /** A string is `embstr` up to this size, which may include the key, and an expiry of so many bytes. */
  embeddedString: row({
    oldest: { size: 44, withKey: false, expirySize: 0 },
    'redis-8.2': { size: 41, withKey: true, expirySize: 0 },
    'valkey-8.1': { size: 41, withKey: true, expirySize: 8 },
    'valkey-9.1': { size: 113, withKey: true, expirySize: 8 },
  }),
  /** Keys share the numbers from 0 to 9999, which OBJECT REFCOUNT shows. */
  sharedIntegers: before('redis-8.2', 'valkey-8.1'),
};

const SETTINGS_OF_8_6 = ['stream-idmp-duration', 'stream-idmp-maxsize'];
const SETTINGS_OF_8_8 = ['slowlog-entry-max-argc', 'slowlog-entry-max-string-len'];
const AFTER_7_4 = [...SETTINGS_OF_8_6, ...SETTINGS_OF_8_8];
const AFTER_7_2 = [...AFTER_7_4, 'hide-user-data-from-log', 'max-new-connections-per-cycle'];
const AFTER_7_0 = [...AFTER_7_2, 'set-max-listpack-entries', 'set-max-listpack-value', 'locale-collate'];
const AFTER_6_2 = [
  ...AFTER_7_0,
  ...['hash-max-listpack-entries', 'hash-max-listpack-value', 'list-max-listpack-size', 'zset-max-listpack-entries'],
  ...['zset-max-listpack-value', 'busy-reply-threshold', 'aof-timestamp-enabled', 'latency-tracking', 'replicaof'],
  ...['replica-ignore-disk-write-errors', 'repl-diskless-sync-max-replicas', 'shutdown-timeout', 'maxmemory-clients'],
  ...['propagation-error-behavior', 'latency-tracking-info-percentiles', 'enable-debug-command'],
  ...['enable-module-command', 'enable-protected-configs'],
];
const LAZY_FREEING = ['eviction', 'expire', 'server-del', 'user-del', 'user-flush'].map(
  (what) => `lazyfree-lazy-${what}`,
);

const SERVER = {
  /** The names of Redis 8.8's settings that CONFIG does not know. */
  missingSettings: row<string[]>({
    oldest: AFTER_6_2,
    'redis-7.0': AFTER_7_0,
    'redis-7.2': AFTER_7_2,
    'redis-7.4': AFTER_7_4,
    'redis-8.6': SETTINGS_OF_8_8,
    'redis-8.8': [],
    'valkey-8.0': AFTER_7_4,
  }),
  /** Where a default differs from that of Redis 8.8. */
  settingDefaults: row<Record<string, string>>({
    oldest: { 'repl-diskless-sync': 'no' },
    'redis-7.0': {},
    'valkey-8.0': {
      ...Object.fromEntries(
        [...LAZY_FREEING, 'replica-lazy-flush', 'hide-user-data-from-log'].map((name) => [name, 'yes']),
      ),
      'repl-backlog-size': '10485760',
    },
  }),
  /** CONFIG GET and CONFIG SET take several settings. */
  severalSettings: since('redis-7.0'),
  /** CLIENT LIST takes the filters of CLIENT KILL, and both take more of them. */
  sharedClientFilters: since('valkey-8.1'),
  /** Commands that Redis 8.8 no longer has, and so the engine lacks. */
  retiredCommands: row<string[]>({ oldest: ['stralgo'], 'redis-7.0': [] }),
};

const CLUSTER = {
  /** The cluster commands that a lone server answers too. */
  clusterCommandsAnywhere: row<string[]>({
    oldest: ['readwrite'],
    'redis-7.0': [],
    'valkey-8.0': ['readonly', 'readwrite'],
    'valkey-9.1': ['readonly', 'readwrite', 'cluster|keyslot'],
  }),
  /** Each node in CLUSTER SLOTS ends with a map of further addresses. */
  nodeMetadata: since('redis-7.0'),
  /** SORT takes a BY or GET pattern whose hash tag puts it in the key's slot. */
  sortPatternsInCluster: since('redis-7.4', 'valkey-8.0'),
  /** A cluster can have several databases. It has one by default, so the others are out of range. */
  databasesInCluster: since('valkey-9.0'),
};

const SCRIPTING = {
  /** `#!lua` lines, and with them flags. */
  shebangs: since('redis-7.0'),
  /** A shebang may name any scripting engine, in any letter case. */
  namedScriptEngines: since('valkey-8.1'),
  /** A script is compiled as the body of a function with no parameters, which shows in syntax errors. */
  wrapsScripts: before('redis-7.0'),
  /** The cache keeps only 500 of the scripts that came by EVAL. */
  evictsScripts: since('redis-7.4', 'valkey-8.0'),
  /** The errors that `redis.call` raises are tables, and not strings. The reply for a failed script differs with it. */
  errorTables: since('redis-7.0'),
  /** The reply for a failed script holds its SHA1, or the function's name. */
  errorNamesScript: before('valkey-9.1'),
  /** Scripts cannot change the globals or the libraries. Before, they only could not add a global. */
  readonlyGlobals: since('redis-6.2.7'),
  /** The hash function for strings, which decides the order of `pairs` and of `cjson.encode`. */
  stringHash: row<'sampled' | 'whole' | 'murmur'>({ oldest: 'sampled', 'redis-7.0': 'whole', 'valkey-8.1': 'murmur' }),
  /** A script may return `big_number` and `verbatim_string` tables. */
  allResp3Replies: since('redis-7.0'),
  /** `cjson.decode_array_with_array_mt`, and the metatable that it sets. */
  jsonArrayMarks: since('redis-8.4'),
  /** `redis.acl_check_cmd`, and whether it checks the number of arguments. */
  aclCheck: row<'missing' | 'name' | 'arity'>({ oldest: 'missing', 'redis-7.0': 'name', 'redis-8.0': 'arity' }),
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
  /** `__server__err__handler` is another name for `__redis__err__handler`. */
  serverErrorHandler: since('valkey-8.1'),
  /** A list from a command is made with its full size, so `#` counts its nils too. */
  presizedLists: since('valkey-8.1'),
  /** A line feed in a script's error is sent as it is. */
  multilineErrors: row({
    oldest: false,
    'redis-7.0': true,
    'redis-8.6': false,
    'redis-8.8': true,
    'valkey-9.0': false,
  }),
  /** A script that calls an unknown subcommand gets the error that a client gets. */
  namesUnknownSubcommand: since('valkey-9.1'),
  /** The security releases of October 2025: `[[` may stand in a long string, and the metatable of strings is read-only. */
  patchedLua: row({
    oldest: false,
    'redis-6.2.20': true,
    'redis-7.0': false,
    'redis-7.2.11': true,
    'redis-7.4': false,
    'redis-7.4.6': true,
    'valkey-7.2.11': true,
  }),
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

export const TABLE = { ...COMMANDS, ...ARGUMENTS, ...REPLIES, ...ENCODINGS, ...SERVER, ...CLUSTER, ...SCRIPTING };
