import { verbatimReply } from '../../../core/reply';
import type { Engine } from '../../engine';
import type { Database } from '../../keyspace/database';
import { REDIS_VERSION } from '../../version';
import type { Family } from '../handler';

type Fields = Record<string, string | number>;

const sum = (numbers: Iterable<number>): number => [...numbers].reduce((total, each) => total + each, 0);

function describeDatabase(db: Database): string {
  return `keys=${db.size},expires=${db.expiringCount},avg_ttl=0`;
}

/** Only what the engine knows: it has no allocator, disk or replicas to report on. */
const SECTIONS: Record<string, (engine: Engine) => Fields> = {
  Server: ({ clients, time }) => ({
    redis_version: REDIS_VERSION,
    redis_mode: 'standalone',
    arch_bits: 64,
    tcp_port: clients.port,
    server_time_usec: Math.floor(time * 1000),
  }),
  Clients: ({ clients, blocked, channels, watches }) => ({
    connected_clients: clients.byId.size,
    blocked_clients: blocked.commands.size,
    tracking_clients: 0,
    pubsub_clients: [...clients.byId.values()].filter((each) => channels.isSubscriber(each)).length,
    watching_clients: watches.connectionCount,
    total_watched_keys: watches.keyCount,
    total_blocking_keys: blocked.keys.keyCount,
    total_blocking_keys_on_nokey: new Set(
      [...blocked.commands.keys()].flatMap(({ wait }) => (wait?.wakeOnDelete ? wait.keys : [])),
    ).size,
  }),
  Memory: ({ tuning, scripting: { counts } }) => ({
    number_of_cached_scripts: counts.scripts,
    number_of_functions: counts.functions,
    number_of_libraries: counts.libraries,
    maxmemory: 0,
    maxmemory_policy: tuning.get('maxmemory-policy') ?? 'noeviction',
  }),
  Persistence: () => ({
    loading: 0,
    async_loading: 0,
    rdb_bgsave_in_progress: 0,
    aof_enabled: 0,
    aof_rewrite_in_progress: 0,
    aof_rewrite_scheduled: 0,
  }),
  Stats: ({ clients, channels, statistics, scripting }) => ({
    total_connections_received: clients.opened,
    total_commands_processed: sum([...statistics.commands.values()].map(({ calls }) => calls)),
    expired_subkeys: statistics.expiredFields,
    expired_keys: statistics.expiredKeys,
    evicted_keys: 0,
    evicted_scripts: scripting.counts.evictedScripts,
    pubsub_channels: channels.channels.byName.size,
    pubsub_patterns: channels.patterns.byName.size,
    pubsubshard_channels: channels.shards.byName.size,
    total_error_replies: sum(statistics.errors.values()),
  }),
  Replication: () => ({ role: 'master', connected_slaves: 0, master_repl_offset: 0 }),
  Modules: () => ({}),
  Commandstats: ({ statistics }) =>
    Object.fromEntries(
      [...statistics.commands].map(([{ name }, { calls, rejected, failed }]) => [
        `cmdstat_${name}`,
        `calls=${calls},usec=0,usec_per_call=0.00,rejected_calls=${rejected},failed_calls=${failed}`,
      ]),
    ),
  Errorstats: ({ statistics }) =>
    Object.fromEntries([...statistics.errors].map(([code, count]) => [`errorstat_${code}`, `count=${count}`])),
  Cluster: () => ({ cluster_enabled: 0 }),
  Keyspace: ({ keyspace }) =>
    Object.fromEntries(
      keyspace.databases.filter((db) => db.size > 0).map((db) => [`db${db.index}`, describeDatabase(db)]),
    ),
};

export const INFO_COMMANDS: Family = {
  info(argv, { engine }) {
    const wanted = new Set(argv.length > 1 ? argv.slice(1).map((name) => name.toLowerCase()) : ['default']);
    const all = wanted.has('all') || wanted.has('everything');
    const sections = Object.entries(SECTIONS)
      .filter(
        ([title]) => all || wanted.has(title.toLowerCase()) || (wanted.has('default') && title !== 'Commandstats'),
      )
      .map(([title, fields]) => [`# ${title}`, ...Object.entries(fields(engine)).map((field) => field.join(':')), '']);
    return verbatimReply(sections.map((lines) => lines.join('\r\n')).join('\r\n'));
  },
};
