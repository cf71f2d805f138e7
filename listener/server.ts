import { once } from 'node:events';
import { MessageChannel } from 'node:worker_threads';
import { UserError } from '../core/user-error';
import { describeCrash, spawnEngineThread } from '../runner/thread/thread';
import { type Listener, listen } from './listener';
import type { ServeSetup } from './worker';

/** A fresh engine over RESP on 127.0.0.1. Port 0 picks a free one. `closed` rejects if the engine dies. */
export async function startServer(port: number, flavor?: ServeSetup['flavor']): Promise<Listener> {
  const { port1, port2 } = new MessageChannel();
  const listener = await listen(port, port1);
  const setup: ServeSetup = { wire: port2, port: listener.port, flavor };
  const worker = spawnEngineThread('serve-worker', setup, [port2]);
  const crashed = once(worker, 'error').then(([error]) => {
    listener.close();
    throw new UserError(describeCrash(error));
  });
  return { ...listener, closed: Promise.race([listener.closed, crashed]).finally(() => worker.terminate()) };
}
