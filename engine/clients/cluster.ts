// The rules of a cluster in which each slot is on a node of its own, so that nothing works only by luck.
import type { Bytes } from '../../core/bytes';
import type { Command } from '../../core/catalog/catalog';
import { keyPositions, specPositions } from '../../core/catalog/key-positions';
import { slotOf } from '../../core/key-slot';
import type { Connection } from '../connection';
import { ReplyError } from '../errors';

export const CROSS_SLOT = "CROSSSLOT Keys in request don't hash to the same slot";

/** The slots of some commands' keys, and of their shard channels. */
export function slotsOf(commands: [Command, Bytes[]][]): Set<number> {
  const slots = new Set<number>();
  for (const [command, argv] of commands) {
    const channels = command.keySpecs.find(({ flags }) => flags.includes('not_key'));
    for (const at of channels ? specPositions(channels, argv) : keyPositions(command, argv))
      slots.add(slotOf(argv[at]));
  }
  return slots;
}

/** A script runs on the node of its KEYS, whose slot is `home`. One with no KEYS may run on any node. */
export function scriptKeyRefusal(command: Command, argv: Bytes[], home: number | undefined): Bytes | undefined {
  const [slot, other] = slotsOf([[command, argv]]);
  if (other !== undefined) {
    return `ERR Command '${command.name}' in script attempted to access keys that don't hash to the same slot`;
  }
  return slot === undefined || slot === home
    ? undefined
    : 'ERR Script attempted to access a non local key in a cluster node';
}

/** Refuses an action that involves another database. */
export function needDatabases(action: string, { engine, dialect }: Connection): void {
  if (engine.cluster && !dialect.databasesInCluster)
    throw new ReplyError(`ERR ${action} is not allowed in cluster mode`);
}

/** Refuses a BY or GET pattern of SORT, unless a hash tag before any wildcard puts its keys in the slot of `key`. */
export function checkSortPattern(
  option: 'BY' | 'GET',
  pattern: Bytes,
  key: Bytes,
  { engine, dialect }: Connection,
): void {
  if (!engine.cluster) return;
  const isTagged = /^[^*?[\\{]*\{[^*?[\\}]+\}|^[^*?[\\]*$/.test(pattern);
  if (dialect.sortPatternsInCluster && (pattern === '#' || (isTagged && slotOf(pattern) === slotOf(key)))) return;
  throw new ReplyError(
    `ERR ${option} option of SORT denied in Cluster mode when keys formed by the pattern may be in different slots.`,
  );
}
