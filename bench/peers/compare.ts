import { deepStrictEqual } from 'node:assert';
import { type Comparison, median } from '../comparison';
import { buildHost, type Contestant, inProcess, ourListener, peerListener, realRedis } from './contestants';
import type { ScriptJob } from './job';

const ROUNDS = 5;
const REFERENCE = 'Redis over TCP';

/** Times each job on the engine and on the Node emulators, all with no socket, and on real Redis. */
export async function compareInProcess(jobs: ScriptJob[]): Promise<Comparison[]> {
  buildHost();
  return compare(jobs, '', {
    [REFERENCE]: await realRedis(),
    ours: await inProcess('ours'),
    'js-redis-server': await inProcess('js-redis-server'),
    'ioredis-mock': await inProcess('ioredis-mock'),
  });
}

/** Times each job from one ioredis client. ioredis-mock has no server. */
export async function compareOverTcp(jobs: ScriptJob[]): Promise<Comparison[]> {
  buildHost();
  return compare(jobs, ', over TCP', {
    [REFERENCE]: await realRedis(),
    ours: await ourListener(),
    'js-redis-server': await peerListener(),
  });
}

async function compare(jobs: ScriptJob[], suffix: string, all: Record<string, Contestant>): Promise<Comparison[]> {
  try {
    const comparisons: Comparison[] = [];
    for (const job of jobs) {
      const { ours, ...peers } = await takeTurns(job, all);
      comparisons.push({ job: job.job + suffix, unit: 'µs a call', ours, peers });
    }
    return comparisons;
  } finally {
    for (const contestant of Object.values(all)) await contestant.stop();
  }
}

/** The median for each contestant, in microseconds. Every reply must be that of real Redis, which goes first. */
async function takeTurns(job: ScriptJob, all: Record<string, Contestant>): Promise<Record<string, number>> {
  const names = Object.keys(all).filter((name) => !job.without?.includes(name));
  const samples = names.map((): number[] => []);
  let expected: unknown;
  // Round 0 warms up.
  for (let round = 0; round <= ROUNDS; round++) {
    for (const [at, name] of names.entries()) {
      const { ms, reply } = await all[name].time(job);
      if (name === REFERENCE) expected = reply;
      deepStrictEqual(reply, expected, `${name} answered wrongly to "${job.job}"`);
      if (round > 0) samples[at].push(ms * 1000);
    }
  }
  return Object.fromEntries(names.map((name, at) => [name, median(samples[at])]));
}
