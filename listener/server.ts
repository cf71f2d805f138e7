import { MessageChannel } from 'node:worker_threads';
import type { CopyStart } from '../runner/dry-run/private-copy';
import type { ServerReads } from '../runner/embedded/server-loader';
import { GRACE_MS, keysWereLost, Thread } from '../runner/thread/thread';
import { type Listener, openPort, Relay } from './listener';
import { acceptMeanwhile } from './own-sockets';
import type { BusyEvent, EngineSetup, Methods, ServeReport } from './worker';

export interface ServeOptions extends EngineSetup {
  /** The live server whose data it starts from. */
  copyOf?: { reads: ServerReads; start: CopyStart };
  /** Has this thread hold the sockets, as it does where they have no descriptors. */
  relays?: boolean;
}

export interface EmbeddedServer extends Listener {
  /** It rejects if the engine dies. */
  closed: Promise<ServeReport>;
}

/** A fresh engine over RESP on 127.0.0.1. Port 0 picks a free one. */
export async function startServer(wanted: number, options: ServeOptions = {}): Promise<EmbeddedServer> {
  const { copyOf, relays, ...setup } = options;
  let close = (): void => {};
  const closing = new Promise<void>((resolve) => {
    close = resolve;
  });
  const { port1, port2: wire } = new MessageChannel();
  const relay = new Relay(port1, close);
  let stopAccepting: (() => void) | undefined;
  const thread = new Thread<Methods, BusyEvent, ServerReads>('serve-worker', {
    crashed: close,
    event({ descriptor }) {
      stopAccepting?.();
      stopAccepting = descriptor === undefined ? undefined : acceptMeanwhile(descriptor, (socket) => relay.add(socket));
    },
  });
  thread.services = copyOf?.reads;

  let relayed: Awaited<ReturnType<typeof openPort>> | undefined;
  async function end(): Promise<void> {
    stopAccepting?.();
    relayed?.server.close();
    relay.close();
    await thread.close();
  }

  /** A script that still runs is stopped, so that the thread can answer. */
  async function report(): Promise<ServeReport> {
    thread.isStopping = true;
    const lastResort = setTimeout(() => thread.close(keysWereLost('the embedded engine did not stop')), GRACE_MS);
    return thread.ask('report').finally(() => clearTimeout(lastResort));
  }

  try {
    await thread.transfer([wire], 'serve', { ...setup, wire, copy: copyOf?.start });
    let port = relays ? undefined : await thread.ask('listen', wanted);
    if (port === undefined) {
      relayed = await openPort(wanted, (socket) => relay.add(socket));
      port = relayed.port;
      await thread.ask('relayedFrom', port);
    }
    return { port, close, closed: closing.then(report).finally(end) };
  } catch (error) {
    await end();
    throw error;
  }
}
