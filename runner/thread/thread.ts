import { MessageChannel, type TransferListItem, Worker } from 'node:worker_threads';
import { bundlePath } from '../../core/bundle-path';
import { UserError } from '../../core/user-error';
import {
  type Answer,
  type ArgumentsOf,
  MEMORY_LIMIT_MB,
  type Request,
  type ResultOf,
  SharedIndex,
  type ThreadSetup,
} from './protocol';

/** The last resort, for growth that no poll sees. V8 then ends the worker, and not the process. */
const HEAP_LIMIT_MB = 1200;

/** How long past its limit a worker may stay silent. A collection of a full heap takes seconds on a busy machine. */
export const GRACE_MS = 20_000;

interface ThreadListener<Event> {
  event?(event: Event): void;
  /** One of the worker's blocking calls was answered. */
  served?(): void;
  /** The worker died. `cause` is for its user. Open requests are rejected after this. */
  crashed?(cause: string): void;
}

export function keysWereLost(cause: string): string {
  return `${cause}, and its keys were lost`;
}

/** A worker that answers through a `Channel`. It starts at once. */
export class Thread<Methods, Event = never, Services extends object = object> {
  /** Answers the worker's blocking calls. */
  services?: Services;
  private readonly shared = new Int32Array(new SharedArrayBuffer(4 * Object.keys(SharedIndex).length));
  private readonly worker: Worker;
  private readonly pending = new Map<number, { resolve(value: unknown): void; reject(error: Error): void }>();
  private lastId = 0;
  private closeReason?: string;

  constructor(bundle: string, listener: ThreadListener<Event> = {}) {
    const { port1, port2: calls } = new MessageChannel();
    this.worker = new Worker(bundlePath('thread'), {
      argv: [bundle],
      workerData: { shared: this.shared, calls } satisfies ThreadSetup,
      transferList: [calls],
      resourceLimits: { maxOldGenerationSizeMb: HEAP_LIMIT_MB },
    });
    this.worker.on('message', (message: Answer | { event: Event }) => {
      if ('id' in message) this.settle(message);
      else if (!this.isClosed) listener.event?.(message.event);
    });
    let failure = new Error('its thread ended');
    this.worker.on('error', (error) => {
      failure = error;
    });
    // The messages that are under way come before the exit.
    this.worker.on('exit', () => {
      if (this.isClosed) return;
      listener.crashed?.(describeCrash(failure));
      this.close(keysWereLost(describeCrash(failure)));
    });
    port1.on('message', async (call: Request) => {
      port1.postMessage(await this.serve(call));
      this.signal(SharedIndex.answered);
      listener.served?.();
    });
    port1.unref();
  }

  get isClosed(): boolean {
    return this.closeReason !== undefined;
  }

  /** While this is set, the worker's `Limits` stop any script. */
  set isStopping(value: boolean) {
    Atomics.store(this.shared, SharedIndex.stop, value ? 1 : 0);
  }

  get progress(): number {
    return Atomics.load(this.shared, SharedIndex.progress);
  }

  /** Calls one of the worker's methods. A refusal or a crash is a `UserError`. */
  ask<Name extends keyof Methods>(name: Name, ...args: ArgumentsOf<Methods[Name]>): Promise<ResultOf<Methods[Name]>> {
    return this.transfer([], name, ...args);
  }

  /** As `ask`, and hands over the ports that the arguments hold. */
  transfer<Name extends keyof Methods>(
    ports: TransferListItem[],
    name: Name,
    ...args: ArgumentsOf<Methods[Name]>
  ): Promise<ResultOf<Methods[Name]>> {
    return new Promise((resolve, reject) => {
      if (this.closeReason !== undefined) throw new UserError(this.closeReason);
      const id = ++this.lastId;
      this.worker.postMessage([id, name, args], ports);
      this.pending.set(id, { resolve, reject });
      this.signal(SharedIndex.requests);
    });
  }

  /** Lets the process end while this thread still runs. */
  unref(): void {
    this.worker.unref();
  }

  /** Ends the worker. Open and later requests are rejected with `reason`. */
  async close(reason = 'the embedded engine was closed'): Promise<void> {
    this.closeReason ??= reason;
    for (const id of this.pending.keys()) this.settle({ id, refusal: reason });
    await this.worker.terminate();
  }

  private settle(answer: Answer): void {
    const waiting = this.pending.get(answer.id);
    this.pending.delete(answer.id);
    if ('value' in answer) waiting?.resolve(answer.value);
    else waiting?.reject(new UserError(answer.refusal, answer.location));
  }

  private async serve([id, method, args]: Request): Promise<Answer> {
    try {
      return { id, value: await Reflect.apply(Reflect.get(this.services as object, method), this.services, args) };
    } catch (error) {
      return { id, refusal: (error as Error).message };
    }
  }

  private signal(slot: number): void {
    Atomics.add(this.shared, slot, 1);
    Atomics.notify(this.shared, slot);
  }
}

function describeCrash(error: NodeJS.ErrnoException): string {
  return error.code === 'ERR_WORKER_OUT_OF_MEMORY'
    ? `the embedded engine ran past its memory limit of ${MEMORY_LIMIT_MB} MB`
    : `the embedded engine failed (${error.message})`;
}
