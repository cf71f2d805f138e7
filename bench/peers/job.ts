import { sha1 } from '../../core/bytes';

/** One script, called `times` times by its SHA1, after `setup` on empty keys. */
export interface ScriptJob {
  job: string;
  setup?: string[][];
  script: string;
  keys?: string[];
  args?: string[];
  times: number;
  /** Peers that cannot run it, or answer wrongly. They are left out. */
  without?: string[];
}

export type Send = (argv: string[]) => unknown;

export interface Timing {
  /** For one call. */
  ms: number;
  /** The last one. */
  reply: unknown;
}

/** Each call waits for the reply to the one before, as an application's calls do. */
export async function timeJob(send: Send, job: ScriptJob): Promise<Timing> {
  const { setup = [], script, keys = [], args = [], times } = job;
  for (const argv of [['flushall'], ...setup]) await send(argv);
  const inputs = [String(keys.length), ...keys, ...args];
  const sha = sha1(script);
  // ioredis-mock has no SCRIPT LOAD.
  let reply = await send(['eval', script, ...inputs]);
  const start = performance.now();
  for (let left = times; left > 0; left--) reply = await send(['evalsha', sha, ...inputs]);
  return { ms: (performance.now() - start) / times, reply };
}
