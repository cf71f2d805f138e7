import type { Worker } from 'node:worker_threads';
import type { Case } from '../../core/cases/case';
import { describeCrash, GRACE_MS, spawnEngineThread } from '../thread/thread';
import type { Coverage } from './result';
import type { Batch, EngineResult, Job } from './worker';

/** With --url, a case is played up to this often. */
const PLAYS_PER_CASE = 3;
const WATCH_INTERVAL_MS = 1000;

export interface ThreadListener {
  finished(testCase: Case, result: EngineResult): void;
  covered(coverage: Coverage): void;
}

/** A worker for cases, one job at a time. It starts at once, so that it loads while the case files are read. */
export class CaseThread {
  private readonly running = new Int32Array(new SharedArrayBuffer(4));
  private worker?: Worker = this.start();
  /** Why the worker died. */
  private crash?: Error;

  /** A case that takes the worker down fails alone: a new worker takes the others. */
  async run(job: Job, listener: ThreadListener, signal?: AbortSignal): Promise<void> {
    let { cases } = job;
    while (cases.length > 0 && !signal?.aborted) {
      const { reported, cause } = await this.attempt({ ...job, cases }, listener, signal);
      if (cause === undefined) return;
      await this.close();
      const at = Math.max(reported, Atomics.load(this.running, 0));
      const { file, line } = cases[at];
      await this.run({ ...job, cases: cases.slice(reported, at) }, listener, signal);
      listener.finished(cases[at], { status: 'failed', elapsedMs: 0, message: cause, location: { file, line } });
      cases = cases.slice(at + 1);
    }
  }

  async close(): Promise<void> {
    const { worker } = this;
    this.worker = undefined;
    await worker?.terminate();
  }

  private start(): Worker {
    const worker = spawnEngineThread('case-worker', this.running.buffer);
    worker.on('error', (error) => {
      this.crash = error;
    });
    return worker;
  }

  private async attempt(
    job: Job,
    listener: ThreadListener,
    signal?: AbortSignal,
  ): Promise<{ reported: number; cause?: string }> {
    if (this.crash) await this.close();
    this.crash = undefined;
    this.worker ??= this.start();
    const { worker } = this;
    let reported = 0;
    let end: (cause?: string) => void = () => {};
    const ended = new Promise<string | undefined>((resolve) => {
      end = resolve;
    });
    const onBatch = ({ results, coverage }: Batch): void => {
      listener.covered(coverage);
      for (const result of results) listener.finished(job.cases[reported++], result);
      if (reported === job.cases.length) end();
    };
    // Messages that are under way come before the exit.
    const onExit = (): void =>
      end(describeCrash(this.crash ?? new Error('its thread ended')).replace(/, and its keys.*/, ''));
    const onAbort = (): void => end();
    let last = { at: 0, since: performance.now() };
    const lastResort = setInterval(() => {
      const at = Atomics.load(this.running, 0);
      if (at !== last.at) last = { at, since: performance.now() };
      if (performance.now() - last.since < PLAYS_PER_CASE * job.timeoutMs + GRACE_MS) return;
      end(`the embedded engine did not stop at the time limit of ${job.timeoutMs} ms`);
    }, WATCH_INTERVAL_MS);

    Atomics.store(this.running, 0, 0);
    worker.on('message', onBatch).on('exit', onExit).postMessage(job);
    signal?.addEventListener('abort', onAbort);
    const cause = await ended;
    clearInterval(lastResort);
    worker.off('message', onBatch).off('exit', onExit);
    signal?.removeEventListener('abort', onAbort);
    if (signal?.aborted) await this.close();
    return { reported, cause };
  }
}
