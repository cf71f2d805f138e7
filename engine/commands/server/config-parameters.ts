import type { Bytes } from '../../../core/bytes';
import type { Integer } from '../../../core/reply';
import { parseEventClasses } from '../../clients/notifications';
import { LARGEST_MAXMEMORY } from '../../clients/write-limits';
import { notImplemented } from '../../errors';
import { DATABASE_COUNT } from '../../keyspace/keyspace';
import type { Settings } from '../../settings';
import { INT64_MAX, parseInteger } from '../numbers';

/** Gives a value as CONFIG GET will show it. */
type Parser = (value: Bytes) => Bytes | { refusal: string };

export interface Parameter {
  /** Absent for the engine's `Settings`, which have their own defaults. */
  initial?: Bytes;
  /** Absent where Redis lets nobody set it. */
  parse?: Parser;
  /** Another value would promise behaviour that the engine does not have. */
  fixed?: true;
}

const INT32_MAX = 2 ** 31 - 1;
const UNITS: Record<string, number> = { '': 1, b: 1, k: 1e3, kb: 2 ** 10, m: 1e6, mb: 2 ** 20, g: 1e9, gb: 2 ** 30 };

function within(value: Integer, min: Integer, max: Integer): ReturnType<Parser> {
  return value >= min && value <= max
    ? `${value}`
    : { refusal: `argument must be between ${min} and ${max} inclusive` };
}

function integer(min: Integer = 0, max: Integer = INT64_MAX): Parser {
  return (text) => {
    const value = parseInteger(text);
    return value === undefined ? { refusal: "argument couldn't be parsed into an integer" } : within(value, min, max);
  };
}

function memory(min: Integer = 0): Parser {
  return (text) => {
    const match = /^(\d+)([kmg]?b?)$/.exec(text.toLowerCase());
    if (!match) return { refusal: 'argument must be a memory value' };
    return within(BigInt(match[1]) * BigInt(UNITS[match[2]]), min, INT64_MAX);
  };
}

function oneOf(words: string[], refusal = `argument(s) must be one of the following: ${words.join(', ')}`): Parser {
  return (text) => (words.includes(text.toLowerCase()) ? text.toLowerCase() : { refusal });
}

const yesOrNo = oneOf(['yes', 'no'], "argument must be 'yes' or 'no'");
const anyText: Parser = (text) => text;

const tinyMemory: Parser = (text) => {
  const value = memory()(text);
  if (typeof value !== 'string' || Number(value) <= LARGEST_MAXMEMORY) return value;
  throw notImplemented(`a 'maxmemory' above ${LARGEST_MAXMEMORY} bytes`);
};

const SETTINGS: Record<keyof Settings, Parser> = {
  'hash-max-listpack-entries': integer(),
  'hash-max-listpack-value': memory(),
  'list-max-listpack-size': integer(-INT32_MAX - 1, INT32_MAX),
  'set-max-intset-entries': integer(),
  'set-max-listpack-entries': integer(),
  'set-max-listpack-value': integer(),
  'zset-max-listpack-entries': integer(),
  'zset-max-listpack-value': memory(),
  'stream-node-max-bytes': memory(),
  'stream-node-max-entries': integer(),
  'stream-idmp-duration': integer(1, 86400),
  'stream-idmp-maxsize': integer(1, 10000),
  'hll-sparse-max-bytes': memory(),
  'proto-max-bulk-len': memory(2 ** 20),
  'busy-reply-threshold': integer(),
  maxmemory: tinyMemory,
  'min-replicas-to-write': integer(0, INT32_MAX),
  'min-replicas-max-lag': integer(0, INT32_MAX),
};

/** Tuning for disks, replicas and the allocator. It is kept, and changes nothing. Defaults are Redis's. */
const TUNING: [Parser, Record<string, string | number>][] = [
  [
    yesOrNo,
    {
      activedefrag: 'no',
      activerehashing: 'yes',
      'aof-disable-auto-gc': 'no',
      'aof-load-truncated': 'yes',
      'aof-rewrite-incremental-fsync': 'yes',
      'aof-timestamp-enabled': 'no',
      'aof-use-rdb-preamble': 'yes',
      'crash-log-enabled': 'yes',
      'crash-memcheck-enabled': 'yes',
      'dynamic-hz': 'yes',
      'hide-user-data-from-log': 'no',
      'jemalloc-bg-thread': 'yes',
      'latency-tracking': 'yes',
      'lazyexpire-nested-arbitrary-keys': 'yes',
      'lazyfree-lazy-eviction': 'no',
      'lazyfree-lazy-expire': 'no',
      'lazyfree-lazy-server-del': 'no',
      'lazyfree-lazy-user-del': 'no',
      'lazyfree-lazy-user-flush': 'no',
      'no-appendfsync-on-rewrite': 'no',
      'protected-mode': 'yes',
      'rdb-save-incremental-fsync': 'yes',
      'rdb-del-sync-files': 'no',
      rdbcompression: 'yes',
      'repl-disable-tcp-nodelay': 'no',
      'repl-diskless-sync': 'yes',
      'replica-announced': 'yes',
      'replica-ignore-disk-write-errors': 'no',
      'replica-ignore-maxmemory': 'yes',
      'replica-lazy-flush': 'no',
      'replica-read-only': 'yes',
      'replica-serve-stale-data': 'yes',
      'stop-writes-on-bgsave-error': 'yes',
    },
  ],
  [
    integer(0, INT32_MAX),
    {
      'acllog-max-len': 128,
      'active-defrag-cycle-max': 25,
      'active-defrag-cycle-min': 1,
      'active-defrag-max-scan-fields': 1000,
      'active-defrag-threshold-lower': 10,
      'active-defrag-threshold-upper': 100,
      'active-expire-effort': 1,
      'auto-aof-rewrite-percentage': 100,
      hz: 10,
      'key-load-delay': 0,
      'latency-monitor-threshold': 0,
      'lfu-decay-time': 1,
      'lfu-log-factor': 10,
      'list-compress-depth': 0,
      'max-new-connections-per-cycle': 10,
      maxclients: 10000,
      'maxmemory-eviction-tenacity': 10,
      'maxmemory-samples': 5,
      'rdb-key-save-delay': 0,
      'repl-backlog-ttl': 3600,
      'repl-diskless-sync-delay': 5,
      'repl-diskless-sync-max-replicas': 0,
      'repl-ping-replica-period': 10,
      'repl-timeout': 60,
      'replica-priority': 100,
      'shutdown-timeout': 10,
      'slowlog-entry-max-argc': 32,
      'slowlog-entry-max-string-len': 128,
      'slowlog-max-len': 128,
      'tcp-keepalive': 300,
      timeout: 0,
      'tracking-table-max-keys': 1000000,
    },
  ],
  [integer(-1), { 'slowlog-log-slower-than': 10000 }],
  [
    memory(),
    {
      'active-defrag-ignore-bytes': 104857600,
      'auto-aof-rewrite-min-size': 67108864,
      'client-query-buffer-limit': 1073741824,
      'repl-backlog-size': 1048576,
    },
  ],
  [oneOf(['everysec', 'always', 'no']), { appendfsync: 'everysec' }],
  [oneOf(['debug', 'verbose', 'notice', 'warning', 'nothing']), { loglevel: 'notice' }],
  [oneOf(['disabled', 'on-empty-db', 'swapdb', 'flushdb']), { 'repl-diskless-load': 'disabled' }],
  [oneOf(['ignore', 'panic', 'panic-on-replicas']), { 'propagation-error-behavior': 'ignore' }],
  [oneOf(['no', 'yes', 'clients']), { 'sanitize-dump-payload': 'no' }],
  [
    oneOf([
      ...['lru', 'lfu', 'random', 'ttl', 'lrm'].map((order) => `volatile-${order}`),
      ...['lru', 'lfu', 'random', 'lrm'].map((order) => `allkeys-${order}`),
      'noeviction',
    ]),
    { 'maxmemory-policy': 'noeviction' },
  ],
  [
    anyText,
    {
      save: '',
      dbfilename: 'dump.rdb',
      'latency-tracking-info-percentiles': '50 99 99.9',
      'client-output-buffer-limit': 'normal 0 0 0 slave 268435456 67108864 60 pubsub 33554432 8388608 60',
    },
  ],
];

const OTHERS: Record<string, Parameter> = {
  appendonly: { initial: 'no', parse: yesOrNo, fixed: true },
  'locale-collate': { initial: '', parse: anyText, fixed: true },
  'maxmemory-clients': { initial: '0', parse: memory(), fixed: true },
  'notify-keyspace-events': { initial: '', parse: parseEventClasses },
  requirepass: { initial: '', parse: anyText, fixed: true },
  bind: { initial: '127.0.0.1', parse: anyText, fixed: true },
  'cluster-require-full-coverage': { initial: 'yes', parse: yesOrNo },
  'cluster-enabled': { initial: 'no' },
  databases: { initial: `${DATABASE_COUNT}` },
  'io-threads': { initial: '1' },
  port: {},
  daemonize: { initial: 'no' },
  'enable-debug-command': { initial: 'no' },
  'enable-module-command': { initial: 'no' },
  'enable-protected-configs': { initial: 'no' },
  logfile: { initial: '' },
  'lua-enable-deprecated-api': { initial: 'no' },
  rdbchecksum: { initial: 'yes' },
  replicaof: { initial: '' },
  'tcp-backlog': { initial: '511' },
  'tls-port': { initial: '0', parse: integer(0, 65535), fixed: true },
  unixsocket: { initial: '' },
};

export const PARAMETERS: ReadonlyMap<string, Parameter> = new Map<string, Parameter>([
  ...Object.entries(SETTINGS).map(([name, parse]): [string, Parameter] => [name, { parse }]),
  ...TUNING.flatMap(([parse, defaults]) =>
    Object.entries(defaults).map(([name, initial]): [string, Parameter] => [name, { initial: `${initial}`, parse }]),
  ),
  ...Object.entries(OTHERS),
]);

/** Redis has settings like these, for parts that the engine lacks. */
export const FOREIGN_SETTING =
  /^(acl|array-|cluster-|tls-|vset-|syslog-|oom-score-|master(auth|user)$|(replica|slave)-announce-|shutdown-on-|dir$)/;

/** These came after the word was changed. */
const NEVER_RENAMED = /^(replica-announced|replica-ignore-disk-write-errors|repl-diskless-sync-max-replicas)$/;

export const OLD_NAMES: ReadonlyMap<string, string> = new Map([
  ['lua-time-limit', 'busy-reply-threshold'],
  ...[...PARAMETERS.keys()].flatMap((name): [string, string][] => {
    const old = name.replace(/^((?:hash|list|zset)-max-)listpack/, '$1ziplist').replace('replica', 'slave');
    return old === name || NEVER_RENAMED.test(name) ? [] : [[old, name]];
  }),
]);
