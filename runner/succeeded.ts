import { toText } from '../core/bytes';
import { isError, type Reply } from '../core/reply';
import { locateError } from '../core/script/locations';
import type { Script } from '../core/script/script';
import { UserError } from '../core/user-error';

/** The reply, unless it is an error. */
export function succeeded(reply: Reply, script?: Script): Reply {
  if (isError(reply)) throw new UserError(toText(reply.text), script && locateError(script, reply.text));
  return reply;
}
