import { sha1 } from '../../core/bytes';
import { isError } from '../../core/reply';
import { Engine } from '../../engine/engine';
import { Profiler } from '../../engine/profile/profiler';
import type { RawClient } from './raw-client';

/** A script, and another that fills the empty keyspace before it. */
export interface TimedJob {
  setup?: string;
  script: string;
  args?: string[];
  /** For a script that is too short to time once. It must do the same each time. */
  calls?: number;
  fails?: boolean;
}

async function usedMicroseconds(client: RawClient): Promise<number> {
  const times = (await client.send('INFO', 'cpu')).matchAll(/_main_thread:([\d.]+)/g);
  return [...times].reduce((sum, [, seconds]) => sum + Number(seconds) * 1e6, 0);
}

/**
 * The nanoseconds for which Redis says that the script ran, in the quickest of some turns. Whatever else runs on the
 * machine can only add to a turn. A long turn always loses the processor on a busy machine, so it counts for no more than
 * the processor time that Redis used.
 */
export async function timeOnRedis(
  client: RawClient,
  { setup, script, args = [], calls = 1, fails }: TimedJob,
  turns: number,
) {
  await client.send('SCRIPT', 'LOAD', script);
  let least = Infinity;
  for (let turn = 0; turn < turns; turn++) {
    await client.send('FLUSHALL', 'SYNC');
    if (setup) await client.send('EVAL', setup, '0');
    await client.send('CONFIG', 'RESETSTAT');
    const before = await usedMicroseconds(client);
    for (let call = 0; call < calls; call++) {
      const reply = await client.send('EVALSHA', sha1(script), '0', ...args);
      if (reply[0] === '-' && !fails) throw new Error(`${reply} in ${script}`);
    }
    const used = (await usedMicroseconds(client)) - before;
    const reported = /cmdstat_evalsha:calls=\d+,usec=(\d+)/.exec(await client.send('INFO', 'commandstats'))?.[1];
    least = Math.min(least, used, Number(reported));
  }
  return (Math.max(least, 1) * 1000) / calls;
}

export function profileOnEngine({ setup, script, args = [], fails }: TimedJob, profiler = new Profiler()) {
  const engine = new Engine({ clock: Date.now, seed: 1 });
  const connection = engine.connect();
  const run = (source: string, words: string[]) => {
    const reply = engine.execute(connection, ['EVAL', source, '0', ...words]);
    if (isError(reply) && !fails) throw new Error(`${reply.text} in ${source}`);
  };
  if (setup) run(setup, []);
  engine.observer = { profiler };
  run(script, args);
  return profiler.take()[0].profile;
}
