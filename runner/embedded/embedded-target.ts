import type { Bytes } from '../../core/bytes';
import type { ServerKind } from '../../core/dialect/releases';
import type { KeySnapshot } from '../../core/key-snapshot';
import { errorReply, OK, type Reply } from '../../core/reply';
import type { Script } from '../../core/script/script';
import { NOT_BUSY } from '../../engine/watchdog';
import { loadCommand } from '../invocation';
import type { CopiedKey } from '../keys/key-copy';
import {
  DEFAULT_TIMEOUT_MS,
  MAX_TIMEOUT_MS,
  type Replay,
  type RunRequest,
  type RunResult,
  type Target,
} from '../target';
import type { ArgumentsOf, ResultOf } from '../thread/protocol';
import { GRACE_MS, keysWereLost, Thread } from '../thread/thread';
import type { ServerReads } from './server-loader';
import type { KeySummary, Methods } from './worker';

export type { KeySummary };

/** The engine on a thread of its own, which starts at once. Its keys and scripts last until `reset`. */
export class EmbeddedTarget implements Target {
  readonly kind = 'embedded';
  readonly label = 'Embedded engine';
  private thread = this.start();
  /** Ends the thread if it stays silent. It is set while a request is under way. */
  private lastResort?: NodeJS.Timeout;
  private queue: Promise<unknown> = Promise.resolve();
  private runs = 0;

  async run(request: RunRequest): Promise<RunResult> {
    const id = ++this.runs;
    const { timeoutMs = DEFAULT_TIMEOUT_MS, before = [] } = request;
    const result = await this.ask('run', [request, id], timeoutMs * (1 + before.length));
    return result.start ? { ...result, start: { ...result.start, id } } : result;
  }

  replay({ start }: RunResult): Promise<Replay> {
    return this.ask('replay', [start?.id], Infinity);
  }

  load(script: Script): Promise<Reply> {
    return this.send(loadCommand(script));
  }

  /** Sends a command on a connection of its own. */
  send(argv: Bytes[], db?: number): Promise<Reply> {
    return this.ask('send', [argv, db]);
  }

  /** On the one connection of the user's own commands, where SELECT and MULTI last. */
  command(argv: Bytes[]): Promise<Reply> {
    return this.ask('command', [argv]);
  }

  /** For commands, and for runs that name no server of their own. */
  actAs(serverKind: ServerKind): Promise<void> {
    return this.ask('actAs', [serverKind]);
  }

  /** A page of the keys of all databases, sorted. */
  listKeys(start: number, count: number): Promise<{ total: number; keys: KeySummary[] }> {
    return this.ask('listKeys', [start, count]);
  }

  /** A page of one key's rows. */
  inspect(db: number, key: Bytes, start: number, count: number): Promise<KeySnapshot | undefined> {
    return this.ask('inspect', [db, key, start, count]);
  }

  copyKeys(): Promise<CopiedKey[]> {
    return this.ask('copyKeys', [], Infinity);
  }

  /** Unlike Redis, this also stops a script that has written. */
  async kill(): Promise<Reply> {
    if (!this.lastResort) return errorReply(NOT_BUSY);
    this.thread.isStopping = true;
    return OK;
  }

  /** Forgets all keys, and from now on copies each from a server on its first touch. Runs start in database `db`. */
  async startOnServerData(server: ServerReads, db: number): Promise<void> {
    await this.ask('startOnServerData', [db]);
    this.thread.services = server;
  }

  /** Forgets all keys, scripts and functions. */
  reset(): Promise<void> {
    return this.thread.close('the embedded engine was reset');
  }

  close(): Promise<void> {
    return this.thread.close();
  }

  /** Requests go one at a time, so that the stop signal and the timer belong to the one that runs. */
  private ask<Name extends keyof Methods>(
    name: Name,
    args: ArgumentsOf<Methods[Name]>,
    timeoutMs: number = DEFAULT_TIMEOUT_MS,
  ): Promise<ResultOf<Methods[Name]>> {
    const answer = this.queue.then(() => {
      if (this.thread.isClosed) this.thread = this.start();
      const { thread } = this;
      const giveUp = (): Promise<void> =>
        thread.close(keysWereLost(`the embedded engine did not stop at the time limit of ${timeoutMs} ms`));
      thread.isStopping = false;
      this.lastResort = setTimeout(giveUp, Math.min(timeoutMs + GRACE_MS, MAX_TIMEOUT_MS));
      return thread.ask(name, ...args).finally(() => {
        clearTimeout(this.lastResort);
        this.lastResort = undefined;
      });
    });
    this.queue = answer.catch(() => {});
    return answer;
  }

  private start(): Thread<Methods, never, ServerReads> {
    // Waiting for a server does not count towards the time limit.
    const thread = new Thread<Methods, never, ServerReads>('worker', { served: () => this.lastResort?.refresh() });
    // An idle engine keeps no process alive; a request's timer does.
    thread.unref();
    return thread;
  }
}
