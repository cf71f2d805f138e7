import { randomBytes } from 'node:crypto';
import { type Bytes, toText } from '../../../core/bytes';
import { isError, type Reply } from '../../../core/reply';
import { UserError } from '../../../core/user-error';
import { CONNECT_TIMEOUT_MS, callNode, openNode, type ServerNode } from '../../live/node';
import type { Router } from '../../live/router';
import { DEFAULT_TIMEOUT_MS } from '../../target';
import type { Plan } from '../server-plan';

/** In order: the later rules take back or add to the earlier. Redis 6.2 knows each name. */
const COMMAND_RULES = `-@all +@string +@list +@set +@sortedset +@hash +@stream +@bitmap +@hyperloglog +@geo +@keyspace
  +@transaction +@scripting -@dangerous -move -select +keys +sort +restore +ping +echo +time +info`.split(/\s+/);

/**
 * A script can take another path on the server than on the engine, so the server itself must hold it back. Cases
 * run as an ACL user of ours, who has no command that reaches beyond the database.
 */
export interface ConfinedUser {
  /** Random, and fit for the name of a library. */
  readonly id: string;
  readonly node: ServerNode;
  /** From now on the user can write only the plan's keys. */
  confine(plan: Plan): Promise<void>;
  remove(): Promise<void>;
}

/** An ACL pattern cannot hold white space or a zero byte, so `?` stands for those. */
function patternFor(key: Bytes): Bytes {
  return `~${key.replace(/[\\*?[\]]/g, '\\$&').replace(/[\0\t-\r ]/g, '?')}`;
}

export async function createConfinedUser({ server, entry }: Router): Promise<ConfinedUser> {
  const id = randomBytes(8).toString('hex');
  const username = `redis-lua-test-${id}`;
  const password = randomBytes(24).toString('hex');
  const acl = (words: Bytes[]): Promise<Reply> => callNode(entry, ['ACL', ...words], DEFAULT_TIMEOUT_MS);

  async function setRules(rules: Bytes[]): Promise<void> {
    const reply = await acl(['SETUSER', username, ...rules]);
    if (!isError(reply)) return;
    const cause = toText(reply.text).replace(/, with args.*/s, '');
    throw new UserError(
      `cases need a temporary ACL user that keeps them within the database, and ACL SETUSER failed: ${cause}`,
    );
  }

  await setRules(['on', `>${password}`, '+select']);
  let node: ServerNode | undefined;
  const remove = async (): Promise<void> => {
    node?.socket.close();
    const reply = await acl(['DELUSER', username]).catch(() => null);
    if (reply !== 1)
      throw new UserError(
        `the temporary user may still be on the server. It cannot sign in; to remove it: ACL DELUSER ${username}`,
      );
  };
  try {
    node = await openNode({ ...server, username, password }, entry.endpoint, CONNECT_TIMEOUT_MS);
    // The open connection goes on. If we are killed, what stays is a user who cannot sign in.
    await setRules(['off', 'resetpass', ...COMMAND_RULES]);
    // SORT's patterns need the right to read any key. Redis 6.2 has neither the need nor the rule.
    const readAll = isError(await acl(['SETUSER', username, '%R~*', '+sort_ro'])) ? [] : ['%R~*'];
    const confine = ({ keys, copies }: Plan): Promise<void> =>
      setRules(['resetkeys', ...readAll, ...keys.map(patternFor), copies ? '+copy' : '-copy']);
    return { id, node, confine, remove };
  } catch (error) {
    await remove().catch(() => {});
    throw error;
  }
}
