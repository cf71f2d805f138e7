import { strictEqual } from 'node:assert';
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { formatReply } from '../core/format-reply';
import { loadRunnable } from '../core/script/load';
import { connectDryRun } from '../runner/dry-run/dry-run-target';
import { EmbeddedTarget } from '../runner/embedded/embedded-target';
import { connectLive } from '../runner/live/live-target';
import { parseServerUrl } from '../runner/live/server-address';
import type { Target } from '../runner/target';
import { programPath } from '../test/support/programs';
import { startRedis } from '../test/support/redis-server';
import { type Comparison, timeInTurns } from './comparison';

const FILE = path.join(__dirname, '..', 'examples', 'leaderboard.lua');
const PLAYERS = 1000;

/** A click on Run, from reading the file to the formatted reply, against redis-cli on a local server. */
export async function measure(): Promise<Comparison[]> {
  const server = await startRedis();
  const address = parseServerUrl(server.url);
  const [engine, live, dry] = [new EmbeddedTarget(), await connectLive(address), await connectDryRun(address)];
  try {
    const scores = Array.from({ length: PLAYERS }, (_, at) => [`${at * 7}`, `player${at}`]).flat();
    for (const target of [engine, live]) await target.send(['ZADD', 'board', ...scores]);
    const args = ['player500', '2'];
    const cliArgs = ['-u', server.url, '--no-raw', '--eval', FILE, 'board', ',', ...args];
    const redisCli = (): string => execFileSync(programPath('redis-cli'), cliArgs, { encoding: 'utf8' }).trimEnd();
    const expected = redisCli();
    const runOn = (target: Target) => async (): Promise<void> => {
      const callee = { kind: 'script', script: loadRunnable(FILE) } as const;
      const { reply } = await target.run({ callee, keys: ['board'], args, trace: true });
      strictEqual(formatReply(reply), expected);
    };
    const times = await timeInTurns({ redisCli, engine: runOn(engine), live: runOn(live) }, 101);
    const dryTimes = await timeInTurns({ dry: runOn(dry) }, 11);
    const peers = { 'redis-cli --eval': times.redisCli };
    return [
      { job: 'a warm run on the embedded engine, with its trace', ours: times.engine, peers },
      { job: 'a live run on an open connection', ours: times.live, peers },
      { job: `a dry run that copies a sorted set of ${PLAYERS}`, ours: dryTimes.dry, peers: {} },
    ];
  } finally {
    await Promise.all([engine, live, dry].map((target) => target.close()));
    await server.stop();
  }
}
