import { type Bytes, toText } from '../../core/bytes';
import { acceptsCount, commandLabel, findCommand } from '../../core/catalog/catalog';
import { keyPositions } from '../../core/catalog/key-positions';
import { isError, type Reply } from '../../core/reply';
import { UserError } from '../../core/user-error';
import { changesNothing } from './node';
import type { Router } from './router';

/** After one of these, the shared connection would no longer be what the server's label says, or answer in turn. */
const CHANGES_CONNECTION =
  /^(select|auth|hello|reset|quit|monitor|p?sync|[ps]?(un)?subscribe|client\|reply|multi|watch|asking)$/;

/** Sends any one command, as its catalog entry asks: to the node of its keys, or to each primary. */
export async function sendCommand(router: Router, argv: readonly Bytes[]): Promise<Reply> {
  const command = findCommand(argv);
  const name = command?.name ?? argv[0].toLowerCase();
  const shown = commandLabel({ name: toText(name) });
  if (name === 'shutdown') throw new UserError('SHUTDOWN is never sent to a live server');
  if (CHANGES_CONNECTION.test(name)) throw new UserError(`${shown} is not sent, as it would change the connection`);
  if (router.server.readOnly && !changesNothing(argv)) {
    throw new UserError(`${shown} was not sent, as this server is marked read-only`);
  }
  if (!command || !acceptsCount(command, argv.length)) return router.call(argv);
  const { tips } = command;
  const everywhere = tips.some((tip) => tip.startsWith('request_policy:all_'));
  if (everywhere && !tips.includes('response_policy:special')) return combine(await router.callPrimaries(argv), tips);
  return router.call(argv, { keys: keyPositions(command, argv).map((at) => argv[at]) });
}

/** One reply for those of all primaries. */
function combine(replies: Reply[], tips: string[]): Reply {
  const policy = tips.find((tip) => tip.startsWith('response_policy:'))?.split(':')[1];
  if (policy === 'one_succeeded') return replies.find((reply) => !isError(reply)) ?? replies[0];
  const failure = replies.find(isError);
  if (failure || replies.length === 1) return failure ?? replies[0];
  switch (policy) {
    case 'agg_logical_and':
      return (replies as number[][]).reduce((all, flags) => all.map((flag, at) => flag & flags[at]));
    case 'agg_sum':
      return (replies as number[]).reduce((sum, count) => sum + count);
    case undefined:
      return (replies as Reply[][]).flat();
    default:
      return replies[0];
  }
}
