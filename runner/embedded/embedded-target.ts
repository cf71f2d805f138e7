import type { Worker } from 'node:worker_threads';
import type { Bytes } from '../../core/bytes';
import type { KeySnapshot } from '../../core/key-snapshot';
import { errorReply, OK, type Reply } from '../../core/reply';
import type { Script } from '../../core/script/script';
import { UserError } from '../../core/user-error';
import { NOT_BUSY } from '../../engine/watchdog';
import { loadCommand } from '../invocation';
import { DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS, type RunRequest, type RunResult, type Target } from '../target';
import { describeCrash, GRACE_MS, spawnEngineThread } from '../thread/thread';
import { type KeyFetcher, openKeyBridge } from './key-bridge';
import { StopSignal } from './stop-signal';
import type { Answer, KeySummary, Methods, WorkerSetup } from './worker';

export type { KeySummary };

export interface EmbeddedOptions {
  /** Copies each key in on its first touch, for a dry run. */
  loader?: KeyFetcher;
  /** The database that runs start in. */
  db?: number;
}

interface Pending {
  resolve(value: unknown): void;
  reject(error: Error): void;
  lastResort: NodeJS.Timeout;
}

/** The engine on a thread of its own, which starts at once. Its keys and scripts last until `reset`. */
export class EmbeddedTarget implements Target {
  readonly kind = 'embedded';
  readonly label = 'Embedded engine';
  private readonly stop = new StopSignal();
  private worker?: Worker;
  private pending?: Pending;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly options: EmbeddedOptions = {}) {
    this.start();
  }

  run(request: RunRequest): Promise<RunResult> {
    return this.ask('run', [request], request.timeoutMs);
  }

  load(script: Script): Promise<Reply> {
    return this.send(loadCommand(script));
  }

  /** With `db`, on a connection of its own to that database. */
  send(argv: Bytes[], db?: number): Promise<Reply> {
    return this.ask('send', [argv, db]);
  }

  /** A page of the keys of all databases, sorted. */
  listKeys(start: number, count: number): Promise<{ total: number; keys: KeySummary[] }> {
    return this.ask('listKeys', [start, count]);
  }

  /** A page of one key's rows. */
  inspect(db: number, key: Bytes, start: number, count: number): Promise<KeySnapshot | undefined> {
    return this.ask('inspect', [db, key, start, count]);
  }

  /** Unlike Redis, this also stops a script that has written. */
  async kill(): Promise<Reply> {
    if (!this.pending) return errorReply(NOT_BUSY);
    this.stop.raised = true;
    return OK;
  }

  /** Like `reset`, but it waits for its turn and keeps the warm thread. */
  renew(): Promise<void> {
    return this.ask('renew', []);
  }

  /** Forgets all keys, scripts and functions. */
  reset(): Promise<void> {
    return this.discard('the embedded engine was reset');
  }

  close(): Promise<void> {
    return this.discard('the embedded engine was closed');
  }

  private start(): Worker {
    const { loader, db = 0 } = this.options;
    const bridge =
      loader && openKeyBridge((from, key) => loader(from, key).finally(() => this.pending?.lastResort.refresh()));
    const setup: WorkerSetup = { stop: this.stop.buffer, db, bridge };
    const worker = spawnEngineThread('worker', setup, bridge ? [bridge.port] : []);
    worker.on('message', (answer: Answer) => {
      if (worker !== this.worker) return;
      if ('value' in answer) this.finish()?.resolve(answer.value);
      else this.finish()?.reject(new UserError(answer.refusal, answer.location));
    });
    worker.on('error', (error) => worker === this.worker && this.discard(describeCrash(error)));
    // An idle engine keeps no process alive; a request's timer does.
    worker.unref();
    this.worker = worker;
    return worker;
  }

  /** Requests go one at a time, so that the stop signal and the timer belong to the one that runs. */
  private ask<Name extends keyof Methods>(
    name: Name,
    args: Parameters<Methods[Name]>,
    timeoutMs: number = DEFAULT_TIMEOUT_MS,
  ): Promise<ReturnType<Methods[Name]>> {
    const post = (resolve: Pending['resolve'], reject: Pending['reject']): void => {
      const giveUp = (): Promise<void> =>
        this.discard(`the embedded engine did not stop at the time limit of ${timeoutMs} ms, and its keys were lost`);
      this.stop.raised = false;
      (this.worker ?? this.start()).postMessage([name, args]);
      this.pending = {
        resolve,
        reject,
        lastResort: setTimeout(giveUp, Math.min(timeoutMs + GRACE_MS, MAX_TIMEOUT_MS)),
      };
    };
    const answer = this.queue.then(() => new Promise(post));
    this.queue = answer.catch(() => {});
    return answer as Promise<ReturnType<Methods[Name]>>;
  }

  private finish(): Pending | undefined {
    const { pending } = this;
    clearTimeout(pending?.lastResort);
    this.pending = undefined;
    return pending;
  }

  private async discard(reason: string): Promise<void> {
    const { worker } = this;
    this.worker = undefined;
    this.finish()?.reject(new UserError(reason));
    await worker?.terminate();
  }
}
