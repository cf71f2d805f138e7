import { BytesSet } from '../../../core/bytes-map';
import type { Dialect } from '../../../core/dialect/dialect';
import { verbatimReply } from '../../../core/reply';
import type { Engine } from '../../engine';
import type { Database } from '../../keyspace/database';
import type { Family } from '../handler';

type Fields = Record<string, string | number>;

/** What only the program around the engine can know. Times are in seconds, and sizes in bytes. */
export interface ProcessFacts {
  id: number;
  runId: string;
  os: string;
  uptime: number;
  memory: number;
  residentMemory: number;
  userSeconds: number;
  systemSeconds: number;
}

/** A size as a pair of fields, exact and rounded. */
function size(name: string, bytes: number): Fields {
  const power = Math.min(3, Math.floor(Math.log2(bytes || 1) / 10));
  const rounded = (bytes / 1024 ** power).toFixed(power > 0 ? 2 : 0);
  return { [name]: bytes, [`${name}_human`]: rounded + 'BKMG'[power] };
}

const sum = (numbers: Iterable<number>): number => [...numbers].reduce((total, each) => total + each, 0);

function describeDatabase(db: Database, { fieldExpiryCounter }: Dialect): string {
  const counts = `keys=${db.presentKeys.length},expires=${db.expiringCount},avg_ttl=0`;
  return fieldExpiryCounter ? `${counts},${fieldExpiryCounter}=${db.fieldExpiringCount}` : counts;
}

/** Only what the engine knows: it has no allocator of its own, disk or replicas to report on. */
const SECTIONS: Record<string, (engine: Engine, facts?: ProcessFacts) => Fields> = {
  Server: ({ clients, time, dialect, cluster }, facts) => ({
    redis_version: dialect.redisVersion,
    ...(dialect.productInInfo && { server_name: dialect.flavor, [`${dialect.flavor}_version`]: dialect.version }),
    [dialect.modeField]: cluster ? 'cluster' : 'standalone',
    arch_bits: 64,
    tcp_port: clients.port,
    server_time_usec: Math.floor(time * 1000),
    ...(facts && {
      os: facts.os,
      process_id: facts.id,
      run_id: facts.runId,
      uptime_in_seconds: Math.floor(facts.uptime),
      uptime_in_days: Math.floor(facts.uptime / 86400),
    }),
  }),
  Clients: ({ clients, blocked, channels, watches }) => ({
    connected_clients: clients.byId.size,
    blocked_clients: blocked.commands.size,
    tracking_clients: 0,
    pubsub_clients: [...clients.byId.values()].filter((each) => channels.isSubscriber(each)).length,
    watching_clients: watches.connectionCount,
    total_watched_keys: watches.keyCount,
    total_blocking_keys: blocked.keys.keyCount,
    total_blocking_keys_on_nokey: new BytesSet(
      [...blocked.commands.keys()].flatMap(({ wait }) => (wait?.wakeOnDelete ? wait.keys : [])),
    ).size,
  }),
  Memory: ({ tuning, settings, scripting: { counts } }, facts) => ({
    ...(facts && { ...size('used_memory', facts.memory), ...size('used_memory_rss', facts.residentMemory) }),
    number_of_cached_scripts: counts.scripts,
    number_of_functions: counts.functions,
    number_of_libraries: counts.libraries,
    ...size('maxmemory', settings.maxmemory),
    maxmemory_policy: tuning.get('maxmemory-policy') ?? 'noeviction',
    lazyfree_pending_objects: 0,
  }),
  Persistence: ({ keyspace }) => ({
    loading: 0,
    async_loading: 0,
    rdb_changes_since_last_save: keyspace.changes,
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
    evicted_keys: statistics.evictedKeys,
    evicted_scripts: scripting.counts.evictedScripts,
    pubsub_channels: channels.channels.names.length,
    pubsub_patterns: channels.patterns.names.length,
    pubsubshard_channels: channels.shards.names.length,
    total_error_replies: sum(statistics.errors.values()),
  }),
  Replication: () => ({ role: 'master', connected_slaves: 0, master_repl_offset: 0 }),
  CPU: (_, facts): Fields =>
    facts ? { used_cpu_sys: facts.systemSeconds.toFixed(6), used_cpu_user: facts.userSeconds.toFixed(6) } : {},
  Modules: () => ({}),
  Commandstats: ({ statistics }) =>
    Object.fromEntries(
      [...statistics.commands].map(([{ name }, { calls, rejected, failed }]) => [
        `cmdstat_${name}`,
        `calls=${calls},usec=0,usec_per_call=0.00,rejected_calls=${rejected},failed_calls=${failed}`,
      ]),
    ),
  Errorstats: ({ statistics }) =>
    Object.fromEntries(
      [...statistics.errors]
        .sort(([a], [b]) => (a < b ? -1 : 1))
        .map(([code, count]) => [`errorstat_${code.replace(/[#:\r\n]/g, '_')}`, `count=${count}`]),
    ),
  Cluster: ({ cluster }) => ({ cluster_enabled: Number(cluster) }),
  Keyspace: ({ keyspace, dialect }) =>
    Object.fromEntries(
      keyspace.databases
        .filter((db) => db.presentKeys.length > 0)
        .map((db) => [`db${db.index}`, describeDatabase(db, dialect)]),
    ),
};

export const INFO_COMMANDS: Family = {
  info(argv, { engine }) {
    const wanted = new Set(argv.length > 1 ? argv.slice(1).map((name) => name.toLowerCase()) : ['default']);
    const all = wanted.has('all') || wanted.has('everything');
    const facts = engine.processFacts?.();
    const sections = Object.entries(SECTIONS)
      .filter(
        ([title]) => all || wanted.has(title.toLowerCase()) || (wanted.has('default') && title !== 'Commandstats'),
      )
      .map(([title, fields]) => [
        `# ${title}`,
        ...Object.entries(fields(engine, facts)).map((field) => field.join(':')),
        '',
      ]);
    return verbatimReply(sections.map((lines) => lines.join('\r\n')).join('\r\n'));
  },
};
