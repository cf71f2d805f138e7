import { randomBytes } from 'node:crypto';
import { machine, release, type } from 'node:os';
import type { ProcessFacts } from '../engine/commands/server/info';

const RUN_ID = randomBytes(20).toString('hex');

/** What INFO says of the process. Memory is that of the calling thread, with its garbage. */
export function processFacts(): ProcessFacts {
  const { heapUsed, external, rss } = process.memoryUsage();
  const { user, system } = process.cpuUsage();
  return {
    id: process.pid,
    runId: RUN_ID,
    os: `${type()} ${release()} ${machine()}`,
    uptime: process.uptime(),
    memory: heapUsed + external,
    residentMemory: rss,
    userSeconds: user / 1e6,
    systemSeconds: system / 1e6,
  };
}
