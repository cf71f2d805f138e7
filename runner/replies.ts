import { toText } from '../core/bytes';
import { isError, type Reply } from '../core/reply';
import { locateError } from '../core/script/locations';
import type { Script } from '../core/script/script';
import { UserError } from '../core/user-error';

/** A RESP2 reply of names and values in turn, by name. Any other reply has no fields. */
export function fieldsOf(reply: Reply): Record<string, Reply | undefined> {
  const items = Array.isArray(reply) ? reply : [];
  return Object.fromEntries(items.flatMap((name, at) => (at % 2 === 0 ? [[name, items[at + 1]]] : [])));
}

/** Whether this is an error reply whose text matches. */
export function failedWith(reply: Reply, pattern: RegExp): boolean {
  return isError(reply) && pattern.test(reply.text);
}

export const UNKNOWN_COMMAND = /^ERR unknown (sub)?command/i;

/** Within a script, an ACL failure has another text: this one means that the command itself was refused. */
export function permitted(reply: Reply): Reply {
  if (!isError(reply) || !/^NOPERM .*no permissions/i.test(reply.text)) return reply;
  throw new UserError(`the server's ACL does not let this user do that: ${toText(reply.text)}`);
}

/** The reply, unless it is an error. */
export function succeeded(reply: Reply, script?: Script): Reply {
  if (isError(reply)) throw new UserError(toText(reply.text), script && locateError(script, reply.text));
  return reply;
}
