import type { TransferListItem, Worker } from 'node:worker_threads';
import { UserError } from '../../core/user-error';
import { describeCrash, spawnEngineThread } from '../../runner/thread/thread';
import type { Answer, Request, RuntimeEvent } from '../messages';
import type { Runtime } from '../runtime/runtime';

type Result<Name extends keyof Runtime> = Promise<ReturnType<Runtime[Name]>>;

const ENDED = 'the debug session has ended';

/** The runtime's thread, which starts at once, and all else that must end with it. */
export class Debuggee {
  private readonly sent = new Int32Array(new SharedArrayBuffer(4));
  private readonly worker: Worker = spawnEngineThread('debug-worker', this.sent);
  private readonly pending = new Map<number, { resolve(value: unknown): void; reject(error: Error): void }>();
  private readonly cleanups: (() => unknown)[] = [() => this.worker.terminate()];
  private lastId = 0;
  private closing?: Promise<unknown>;

  constructor(readonly report: (event: RuntimeEvent) => void) {
    this.worker.on('message', (message: Answer | RuntimeEvent) => {
      if ('kind' in message) return report(message);
      const waiting = this.pending.get(message.id);
      this.pending.delete(message.id);
      if ('value' in message) waiting?.resolve(message.value);
      else waiting?.reject(new UserError(message.refusal, message.location));
    });
    this.worker.on('error', (error) => {
      report({ kind: 'failed', message: describeCrash(error) });
      this.close(describeCrash(error));
    });
  }

  ask<Name extends keyof Runtime>(name: Name, ...args: Parameters<Runtime[Name]>): Result<Name> {
    return this.transfer([], name, ...args);
  }

  /** As `ask`, and hands over the ports that the arguments hold. */
  transfer<Name extends keyof Runtime>(
    ports: TransferListItem[],
    name: Name,
    ...args: Parameters<Runtime[Name]>
  ): Result<Name> {
    if (this.closing) return Promise.reject(new UserError(ENDED));
    const request: Request = [++this.lastId, name, args];
    this.worker.postMessage(request, ports);
    Atomics.add(this.sent, 0, 1);
    Atomics.notify(this.sent, 0);
    return new Promise((resolve, reject) => this.pending.set(request[0], { resolve, reject })) as Result<Name>;
  }

  /** Sends a request whose answer nobody needs. */
  tell<Name extends keyof Runtime>(name: Name, ...args: Parameters<Runtime[Name]>): void {
    this.ask(name, ...args).catch(() => {});
  }

  /** Something that opens after the end, such as a slow connection, is closed at once. */
  onClose(cleanup: () => unknown): void {
    if (this.closing) cleanup();
    else this.cleanups.push(cleanup);
  }

  close(reason: string = ENDED): Promise<unknown> {
    for (const { reject } of this.pending.values()) reject(new UserError(reason));
    this.pending.clear();
    this.closing ??= Promise.allSettled(this.cleanups.map((cleanup) => cleanup()));
    return this.closing;
  }
}
