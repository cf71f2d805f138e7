// What a target and a cluster's rules cost, beside the engine's default.
import { strictEqual } from 'node:assert';
import type { ServerKind } from '../core/dialect/releases';
import { Engine } from '../engine/engine';
import { type Comparison, timeInTurns } from './comparison';

const SCRIPT = `
for n = 1, 500 do
  redis.call('HSET', KEYS[1], 'field' .. n, cjson.encode({ id = n, name = 'Ada' }))
  redis.call('ZADD', KEYS[2], n, cjson.decode(redis.call('HGET', KEYS[1], 'field' .. n)).id)
end
return #redis.call('ZRANGE', KEYS[2], 0, -1, 'WITHSCORES')`;

const KINDS: Record<string, ServerKind> = {
  'redis-6.2': { target: 'redis-6.2' },
  'redis-7.2': { target: 'redis-7.2' },
  'valkey-9.1': { target: 'valkey-9.1' },
  cluster: { cluster: true },
};

function job(serverKind: ServerKind): () => void {
  const engine = new Engine({ clock: Date.now, seed: 1, serverKind });
  const connection = engine.connect();
  return () => strictEqual(engine.execute(connection, ['EVAL', SCRIPT, '2', '{job}:data', '{job}:due']), 1000);
}

export async function measure(): Promise<Comparison[]> {
  const jobs = Object.entries({ usual: {}, ...KINDS }).map(([name, kind]) => [name, job(kind)]);
  const times = await timeInTurns(Object.fromEntries(jobs), 301);
  return Object.keys(KINDS).map((name) => ({
    job: `1,500 commands as ${name}`,
    ours: times[name],
    peers: { 'redis-8.8': times.usual },
  }));
}
