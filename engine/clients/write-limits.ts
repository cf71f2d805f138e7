// The two settings that make Redis refuse writes, which script flags are about: `maxmemory` and
// `min-replicas-to-write`.
import type { Bytes } from '../../core/bytes';
import type { Command } from '../../core/catalog/catalog';
import { parseShebang, type ScriptFlag } from '../../core/script/shebang';
import type { Connection } from '../connection';
import type { Engine } from '../engine';
import type { Settings } from '../settings';

/** Even an empty Redis uses more. The engine cannot tell when Redis would reach a higher `maxmemory`. */
export const LARGEST_MAXMEMORY = 512 * 1024;

const OUT_OF_MEMORY = "OOM command not allowed when used memory > 'maxmemory'.";
const NO_REPLICAS = 'NOREPLICAS Not enough good replicas to write.';

export interface Needs {
  writes: boolean;
  memory: boolean;
}

export function limitsWrites(settings: Settings): boolean {
  return settings.maxmemory > 0 || settings['min-replicas-to-write'] > 0;
}

export function writeRefusal({ writes, memory }: Needs, settings: Settings): Bytes | undefined {
  if (memory && settings.maxmemory > 0) return OUT_OF_MEMORY;
  if (writes && settings['min-replicas-to-write'] > 0 && settings['min-replicas-max-lag'] > 0) return NO_REPLICAS;
  return undefined;
}

function declaredFlags({ name }: Command, argv: Bytes[], { scripting }: Engine): ScriptFlag[] | undefined {
  if (name.startsWith('fcall')) return scripting.libraries.find(argv[1])?.flags;
  if (name.startsWith('evalsha')) return scripting.scripts.bySha.get(argv[1].toLowerCase())?.flags;
  const shebang = name.startsWith('eval') ? parseShebang(argv[1]) : undefined;
  return shebang?.problem ? undefined : shebang?.flags;
}

/** A script that declares flags is judged by them before it starts, and a transaction by all that it holds. */
export function needsOf(command: Command, argv: Bytes[], connection: Connection): Needs {
  if (command.name === 'exec') {
    const queue = connection.transaction?.queue.map((queued) => needsOf(...queued, connection)) ?? [];
    return { writes: queue.some(({ writes }) => writes), memory: queue.some(({ memory }) => memory) };
  }
  const flags = declaredFlags(command, argv, connection.engine);
  if (!flags) return { writes: command.writes, memory: command.flags.includes('denyoom') };
  const writes = !flags.includes('no-writes');
  return { writes, memory: writes && !flags.includes('allow-oom') };
}

/** No eviction can reach so small a `maxmemory`, so every key goes that the policy allows. */
export function evict({ keyspace, settings, tuning, statistics }: Engine): void {
  const policy = tuning.get('maxmemory-policy') ?? 'noeviction';
  if (settings.maxmemory === 0 || policy === 'noeviction') return;
  for (const db of keyspace.databases) {
    if (policy.startsWith('volatile') && db.expiringCount === 0) continue;
    for (const key of db.presentKeys.filter((key) => policy.startsWith('allkeys') || db.expiry(key) !== undefined)) {
      db.deleteWithoutNotify(key);
      db.notify(key, 'evicted', 0);
      statistics.evictedKeys++;
    }
  }
}
