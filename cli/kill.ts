import { UserError } from '../core/user-error';
import { killOnServer } from '../runner/live/kill';
import type { ServerOptions } from './options';
import { showReply } from './show-result';
import { serverFromOptions } from './target';

export async function kill(options: ServerOptions): Promise<number> {
  const server = serverFromOptions(options);
  if (!server) throw new UserError('kill needs --url');
  return showReply(await killOnServer(server));
}
