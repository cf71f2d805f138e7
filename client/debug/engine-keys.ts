import type { Bytes } from '../../core/bytes';
import { formatWord } from '../../core/quoting';
import type { Reply } from '../../core/reply';
import { isUserError, UserError } from '../../core/user-error';
import type { CopiedKey } from '../../debugger/runtime/launched';
import { copyKey } from '../../runner/dry-run/copy-key';
import type { EmbeddedTarget } from '../../runner/embedded/embedded-target';

/** Each takes several round trips to the engine's thread, so this many take a few seconds. */
export const MAX_DEBUGGED_KEYS = 20_000;

const ADVICE = 'Reset Embedded Engine empties it';

/** The keys of the window's engine. The debugger has a thread of its own, and works on a copy. */
export async function copyKeys(engine: EmbeddedTarget): Promise<CopiedKey[]> {
  const { total, keys } = await engine.listKeys(0, MAX_DEBUGGED_KEYS);
  if (total > MAX_DEBUGGED_KEYS) {
    throw new UserError(`the debugger copies at most ${MAX_DEBUGGED_KEYS} keys from the embedded engine. ${ADVICE}`);
  }
  const copied: CopiedKey[] = [];
  for (const { db, key } of keys) {
    const read = (argv: Bytes[]): Promise<Reply> => engine.send(argv, db);
    try {
      copied.push({ db, key, commands: await copyKey({ key, read, now: Date.now(), clockShift: 0, note() {} }) });
    } catch (error) {
      if (!isUserError(error)) throw error;
      throw new UserError(`the debugger cannot copy the key ${formatWord(key)}: ${error.message}. ${ADVICE}`);
    }
  }
  return copied;
}
