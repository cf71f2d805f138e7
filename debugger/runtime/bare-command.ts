import type { Bytes } from '../../core/bytes';
import { COMMANDS } from '../../core/catalog/catalog';
import { formatReply } from '../../core/format-reply';
import { isError, type Reply } from '../../core/reply';
import { UserError } from '../../core/user-error';
import { portableReply } from '../../runner/embedded/session';
import type { ShownValue } from '../messages';
import { printedReply } from './printer';

export function isCommand(argv: Bytes[]): boolean {
  return argv.length > 0 && COMMANDS.has(argv[0].toLowerCase());
}

/** A reply as redis-cli shows it. An error reply is a refusal. */
export function showReply(reply: Reply): ShownValue {
  if (isError(reply)) throw new UserError(formatReply(reply));
  return { value: printedReply(portableReply(reply)), type: 'reply', reference: 0 };
}
