import { UserError } from '../core/user-error';
import type { ServerOptions } from './options';
import { showReply } from './show-result';
import { withTarget } from './target';

export function kill(options: ServerOptions): Promise<number> {
  if (options.url === undefined) throw new UserError('kill needs --url');
  return withTarget(options, async (open) => showReply(await (await open()).kill()));
}
