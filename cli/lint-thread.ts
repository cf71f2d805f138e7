// A long lint shares its scripts with a second thread.
import { statSync } from 'node:fs';
import type { Candidate } from '../core/project/find-scripts';
import type { ProjectIndex } from '../core/project/project-index';
import { isLuaFile } from '../core/script/source';
import type { Finding, LintJob } from '../lint/finding';
import { type LintResult, lintFiles } from '../lint/lint-files';
import { lintScript } from '../lint/lint-script';
import type { Thread } from '../runner/thread/thread';
import { gainsBySecondThread, tuneV8 } from '../server/v8-tuning';
import { lintShare } from './lint-share';
import type { Methods } from './lint-worker';

/** A smaller lint ends before V8's optimizer starts, so tuning that gains nothing. */
const MANY_FILES = 30;
const MANY_BYTES = 50_000;
/** Less Lua is linted before another thread has warmed up. */
const BYTES_WORTH_SHARING = 300_000;

/** As `lintFiles`, with V8 and the threads set up for the size of the job. Call it once in a process. */
export async function lintQuickly(candidates: Candidate[], index: ProjectIndex): Promise<LintResult> {
  const files = candidates.map(({ file }) => file);
  const luaFiles = files.filter(isLuaFile);
  if (luaFiles.length > 1 && isLargerThan(luaFiles, BYTES_WORTH_SHARING) && gainsBySecondThread()) {
    const { Thread } = await import('../runner/thread/thread');
    // It starts up while this thread reads the files.
    const thread = new Thread<Methods>('cli-lint-worker');
    return lintFiles(candidates, index, (jobs) => lintOnBoth(thread, jobs)).finally(() => void thread.close());
  }
  if (files.length > MANY_FILES || isLargerThan(files, MANY_BYTES)) tuneV8();
  return lintFiles(candidates, index);
}

async function lintOnBoth(thread: Thread<Methods>, jobs: LintJob[]): Promise<Finding[][]> {
  const taken = new Int32Array(new SharedArrayBuffer(4));
  const theirShare = thread.ask('lintShare', jobs, taken).catch(() => undefined);
  const ours = lintShare(jobs, taken);
  const theirs = ours.size < jobs.length ? await theirShare : undefined;
  void thread.close();
  // If that thread failed, its jobs are done here, where an error shows its real cause.
  return jobs.map(({ script, options }, at) => ours.get(at) ?? theirs?.get(at) ?? lintScript(script, options));
}

function isLargerThan(files: string[], limit: number): boolean {
  let total = 0;
  return files.some((file) => {
    total += statSync(file, { throwIfNoEntry: false })?.size ?? 0;
    return total > limit;
  });
}
