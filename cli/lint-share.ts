import type { Finding, LintJob } from '../lint/finding';
import { lintScript } from '../lint/lint-script';

/** Lints jobs until none is left, and gives their findings by index. `taken` counts those that any thread has started. */
export function lintShare(jobs: LintJob[], taken: Int32Array): Map<number, Finding[]> {
  const done = new Map<number, Finding[]>();
  // The longest go first, so that the threads end at about the same time.
  const order = [...jobs.keys()].sort((a, b) => jobs[b].script.bytes.length - jobs[a].script.bytes.length);
  for (let next = Atomics.add(taken, 0, 1); next < order.length; next = Atomics.add(taken, 0, 1)) {
    const { script, options } = jobs[order[next]];
    done.set(order[next], lintScript(script, options));
  }
  return done;
}
