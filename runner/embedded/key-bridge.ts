import { MessageChannel, type MessagePort } from 'node:worker_threads';
import type { Bytes } from '../../core/bytes';

/**
 * Reads one key from elsewhere, and gives the commands that rebuild it in an empty database: none for a missing key.
 * A rejection stops the script with its message.
 */
export type KeyFetcher = (db: number, key: Bytes) => Promise<Bytes[][]>;

export type FetchAnswer = { commands: Bytes[][] } | { refusal: string };

/** The worker's end. Put `port` in the transfer list. */
export interface KeyBridge {
  port: MessagePort;
  /** Set to 1 when an answer is on the port. */
  answered: Int32Array;
}

/** Lets a worker's synchronous loader wait for `fetch`, which runs on this thread. It closes with the worker. */
export function openKeyBridge(fetch: KeyFetcher): KeyBridge {
  const { port1, port2 } = new MessageChannel();
  const answered = new Int32Array(new SharedArrayBuffer(4));
  port1.on('message', async ([db, key]: [number, Bytes]) => {
    const answer: FetchAnswer = await fetch(db, key).then(
      (commands) => ({ commands }),
      (error: Error) => ({ refusal: error.message }),
    );
    port1.postMessage(answer);
    Atomics.store(answered, 0, 1);
    Atomics.notify(answered, 0);
  });
  port1.unref();
  return { port: port2, answered };
}
