import type { Case } from '../../core/cases/case';
import { GRACE_MS, Thread } from '../thread/thread';
import type { Batch, EngineResult, Job, Methods } from './worker';

/** With --url, a case is played up to this often. */
const PLAYS_PER_CASE = 3;
const WATCH_INTERVAL_MS = 1000;

interface CaseListener {
  finished(testCase: Case, result: EngineResult): void;
  counted(counts: Batch['counts']): void;
}

/** A worker for cases, one job at a time. It starts at once, so that it loads while the case files are read. */
export class CaseThread {
  private thread = this.start();
  private onBatch?: (batch: Batch) => void;

  /** A case that takes the worker down fails alone: a new worker takes the others. */
  async run(job: Job, listener: CaseListener, signal?: AbortSignal): Promise<void> {
    let { cases } = job;
    while (cases.length > 0 && !signal?.aborted) {
      const { reported, cause } = await this.attempt({ ...job, cases }, listener, signal);
      if (cause === undefined || signal?.aborted) return;
      const at = Math.min(Math.max(reported, this.thread.progress), cases.length - 1);
      const { file, line } = cases[at];
      await this.run({ ...job, cases: cases.slice(reported, at) }, listener, signal);
      listener.finished(cases[at], { status: 'failed', elapsedMs: 0, message: cause, location: { file, line } });
      cases = cases.slice(at + 1);
    }
  }

  close(): Promise<void> {
    return this.thread.close();
  }

  private start(): Thread<Methods, Batch> {
    return new Thread('case-worker', {
      event: (batch) => this.onBatch?.(batch),
      crashed: (cause) => this.thread.close(cause),
    });
  }

  private async attempt(
    job: Job,
    listener: CaseListener,
    signal?: AbortSignal,
  ): Promise<{ reported: number; cause?: string }> {
    if (this.thread.isClosed) this.thread = this.start();
    const { thread } = this;
    let reported = 0;
    this.onBatch = ({ results, counts }) => {
      listener.counted(counts);
      for (const result of results) listener.finished(job.cases[reported++], result);
    };
    let last = { at: 0, since: performance.now() };
    const lastResort = setInterval(() => {
      if (thread.progress !== last.at) last = { at: thread.progress, since: performance.now() };
      if (performance.now() - last.since < PLAYS_PER_CASE * job.timeoutMs + GRACE_MS) return;
      thread.close(`the embedded engine did not stop at the time limit of ${job.timeoutMs} ms`);
    }, WATCH_INTERVAL_MS);
    const cancel = (): Promise<void> => thread.close();
    signal?.addEventListener('abort', cancel);
    const cause = await thread.ask('run', job).catch((error: Error) => error.message);
    clearInterval(lastResort);
    signal?.removeEventListener('abort', cancel);
    return { reported, cause: cause ?? undefined };
  }
}
