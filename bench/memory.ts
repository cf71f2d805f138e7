// How much a process grows to hold a million small keys.
import { execFileSync } from 'node:child_process';
import type { Reply } from '../core/reply';
import { encodeReply } from '../core/resp';
import { Engine } from '../engine/engine';
import { connectRaw } from '../test/support/raw-client';
import { startRedis } from '../test/support/redis-server';
import type { Comparison } from './comparison';

const KEYS = 1_000_000;
const BATCH = 10_000;
const MEGABYTE = 2 ** 20;

const SHAPES: Record<string, (n: number) => string[]> = {
  strings: (n) => ['SET', `key:${n}`, `value:${n}`],
  'strings that expire': (n) => ['SET', `key:${n}`, `value:${n}`, 'EX', '3600'],
  'hashes of two fields': (n) => ['HSET', `key:${n}`, 'name', `user${n}`, 'age', `${n % 90}`],
  'lists of two elements': (n) => ['RPUSH', `key:${n}`, `a${n}`, `b${n}`],
  'sets of two members': (n) => ['SADD', `key:${n}`, `a${n}`, `b${n}`],
};

function checkSize(size: Reply): void {
  if (size !== KEYS) throw new Error(`Expected ${KEYS} keys, but found ${size}`);
}

function engineGrowth(shape: string): number {
  const engine = new Engine({ clock: Date.now, seed: 1 });
  const connection = engine.connect();
  const before = process.memoryUsage.rss();
  for (let n = 0; n < KEYS; n++) {
    // Through a buffer, each word is a string of its own, as when it comes from a client.
    const argv = SHAPES[shape](n).map((word) => Buffer.from(word).toString('latin1'));
    engine.execute(connection, argv);
  }
  const growth = process.memoryUsage.rss() - before;
  checkSize(engine.execute(connection, ['DBSIZE']));
  return growth;
}

async function redisGrowth(shape: string): Promise<number> {
  const server = await startRedis();
  const client = await connectRaw(server.port);
  // Redis samples its resident size only now and then, so this is its allocator's count.
  const used = async (): Promise<number> => Number(/used_memory:(\d+)/.exec(await client.send('INFO', 'memory'))?.[1]);
  try {
    const before = await used();
    for (let first = 0; first < KEYS; first += BATCH) {
      const batch = Array.from({ length: BATCH }, (_, at) => encodeReply(SHAPES[shape](first + at), 2));
      client.write(batch.join(''));
      await Promise.all(batch.map(() => client.read()));
    }
    checkSize(Number((await client.send('DBSIZE')).slice(1)));
    return (await used()) - before;
  } finally {
    client.close();
    await server.stop();
  }
}

export async function measure(): Promise<Comparison[]> {
  const comparisons: Comparison[] = [];
  for (const shape of Object.keys(SHAPES)) {
    // A fresh process for each, as V8 is slow to give memory back.
    const ours = Number(execFileSync(process.execPath, ['--import', 'tsx', __filename, shape]));
    const peers = { Redis: (await redisGrowth(shape)) / MEGABYTE };
    comparisons.push({ job: `a million ${shape}`, unit: 'MB', ours: ours / MEGABYTE, peers });
  }
  return comparisons;
}

if (require.main === module) console.log(engineGrowth(process.argv[2]));
