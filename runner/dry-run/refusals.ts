// Whether a server would refuse a command in a real run, learned without sending that command.
import type { Bytes } from '../../core/bytes';
import { showWord } from '../../core/display';
import { isError, type Reply } from '../../core/reply';
import type { Needs } from '../../engine/clients/write-limits';
import { fieldsOf } from '../replies';

/** For a user who may not use ACL DRYRUN. EVAL_RO makes the server itself hold it to reading. */
const CHECK_SCRIPT = 'return redis.acl_check_cmd(unpack(ARGV)) and 1 or 0';
/** Lua's `unpack` gives no more, so a longer command is checked by its start. */
const MAX_CHECKED_WORDS = 7000;

export type Read = (argv: Bytes[]) => Promise<Reply>;

export interface ServerCondition {
  /** The fields of INFO. There are none where this user may not read it. */
  info: Map<string, string>;
  lacksReplicas: boolean;
  cannotSave: boolean;
  /** True only where the server says that this user has every right. */
  isUnrestricted: boolean;
}

export async function readCondition(read: Read, user: Bytes): Promise<ServerCondition> {
  const [info, acl] = await Promise.all([read(['INFO']), read(['ACL', 'GETUSER', user])]);
  const lines = typeof info === 'string' ? info.matchAll(/^(\w+):(.*)\r$/gm) : [];
  const fields = new Map([...lines].map(([, name, value]) => [name, value]));
  // INFO shows these states, but not the settings that decide whether they stop writes.
  const setting = async (name: Bytes): Promise<Reply | undefined> =>
    fieldsOf(await read(['CONFIG', 'GET', name]))[name];
  const goodReplicas = fields.get('role') === 'master' ? fields.get('min_slaves_good_slaves') : undefined;
  const lacksReplicas = !!goodReplicas && Number(goodReplicas) < Number((await setting('min-replicas-to-write')) ?? 1);
  const cannotSave =
    fields.get('aof_last_write_status') === 'err' ||
    (fields.get('rdb_last_bgsave_status') === 'err' &&
      (await setting('stop-writes-on-bgsave-error')) !== 'no' &&
      (await setting('save')) !== '');
  const { commands, keys, channels } = fieldsOf(acl);
  return {
    info: fields,
    lacksReplicas,
    cannotSave,
    isUnrestricted: commands === '+@all' && /^~?\*$/.test(`${keys}`) && /^&?\*$/.test(`${channels}`),
  };
}

/** Why the server would refuse a command with these needs, whoever sent it. `role` is from HELLO. */
export function stateRefusal(
  { info, lacksReplicas, cannotSave }: ServerCondition,
  role: string | undefined,
  needs: Needs,
): string | undefined {
  const number = (name: string): number => Number(info.get(name) ?? 0);
  const policy = info.get('maxmemory_policy') ?? '';
  const hasExpiringKeys = [...info].some(([name, value]) => /^db\d+$/.test(name) && /expires=[1-9]/.test(value));
  const canEvict = policy.startsWith('allkeys') || (policy.startsWith('volatile') && hasExpiringKeys);
  const isReplica = info.size > 0 ? info.get('slave_read_only') === '1' : role === 'replica';
  const used = number('used_memory') - number('mem_not_counted_for_evict');
  if (needs.writes && isReplica) return 'the server is a read-only replica (READONLY)';
  if (needs.writes && lacksReplicas) return 'the server has too few replicas to take a write (NOREPLICAS)';
  if (needs.writes && cannotSave) return 'the server cannot save to its disk (MISCONF)';
  if (needs.memory && number('maxmemory') > 0 && used > number('maxmemory') && !canEvict) {
    return 'the server uses more memory than its maxmemory (OOM)';
  }
  return undefined;
}

/** Whether the user may send a command. Nothing where the server does not tell, as before Redis 7. */
export async function permits(read: Read, user: Bytes, argv: Bytes[]): Promise<boolean | undefined> {
  const verdict = await read(['ACL', 'DRYRUN', user, ...argv]);
  if (!isError(verdict)) return typeof verdict !== 'string';
  const allowed = await read(['EVAL_RO', CHECK_SCRIPT, '0', ...argv.slice(0, MAX_CHECKED_WORDS)]);
  return isError(allowed) ? undefined : allowed === 1;
}

export function rightsRefusal(argv: Bytes[]): string {
  const words = /^(eval|fcall)$/i.test(argv[0])
    ? [argv[0], 'with these keys']
    : argv.slice(0, 2).map((word) => showWord(word, 100));
  return `the server's ACL does not let this user run ${words.join(' ')} (NOPERM)`;
}
