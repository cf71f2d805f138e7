import { MessageChannel } from 'node:worker_threads';
import { UserError } from '../core/user-error';
import { keysWereLost, Thread } from '../runner/thread/thread';
import { type Listener, listen } from './listener';
import type { Methods, ServeSetup } from './worker';

/** A fresh engine over RESP on 127.0.0.1. Port 0 picks a free one. `closed` rejects if the engine dies. */
export async function startServer(port: number, serverKind?: ServeSetup['serverKind']): Promise<Listener> {
  const { port1, port2 } = new MessageChannel();
  const listener = await listen(port, port1);
  let failure: UserError | undefined;
  const crashed = (cause: string): void => {
    failure = new UserError(keysWereLost(cause));
    listener.close();
  };
  const thread = new Thread<Methods>('serve-worker', { crashed });
  await thread.transfer([port2], 'serve', { wire: port2, port: listener.port, serverKind });
  const closed = listener.closed.then(async () => {
    await thread.close();
    if (failure) throw failure;
  });
  return { ...listener, closed };
}
