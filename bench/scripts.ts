// Scripts that mostly call commands.
import type { Comparison } from './comparison';
import { compareInProcess, compareOverTcp } from './peers/compare';
import type { ScriptJob } from './peers/job';

const numbered = (count: number, words: (n: number) => string[]): string[] =>
  Array.from({ length: count }, (_, n) => words(n)).flat();

const JOBS: ScriptJob[] = [
  {
    job: 'release a lock (2 commands)',
    script: `redis.call('SET', KEYS[1], ARGV[1])
      if redis.call('GET', KEYS[1]) == ARGV[1] then return 1 end
      return 0`,
    keys: ['lock'],
    args: ['7f3a9c'],
    times: 1000,
  },
  {
    job: 'take from a token bucket (3 commands)',
    setup: [['hset', 'bucket', 'tokens', '100000', 'at', '0']],
    script: `local state = redis.call('HMGET', KEYS[1], 'tokens', 'at')
      local tokens = math.min(tonumber(state[1]) + tonumber(ARGV[1]) - tonumber(state[2]), 100000) - 1
      redis.call('HSET', KEYS[1], 'tokens', tokens, 'at', ARGV[1])
      redis.call('PEXPIRE', KEYS[1], 60000)
      return tokens`,
    keys: ['bucket'],
    args: ['5'],
    times: 500,
  },
  {
    job: 'move a job through a queue (8 commands)',
    script: `local id = redis.call('INCR', KEYS[1])
      local key = 'job:' .. id
      redis.call('HSET', key, 'name', ARGV[1], 'data', ARGV[2], 'attempts', 0)
      redis.call('LPUSH', KEYS[2], key)
      local taken = redis.call('RPOP', KEYS[2])
      redis.call('SADD', KEYS[3], taken)
      redis.call('HINCRBY', taken, 'attempts', 1)
      redis.call('SREM', KEYS[3], taken)
      return {redis.call('DEL', taken), id}`,
    keys: ['id', 'waiting', 'active'],
    args: ['mail', '{"to":"a@example.com"}'],
    times: 300,
  },
  {
    job: 'write and read 1,000 keys',
    script: `local sum = 0
      for i = 1, 1000 do redis.call('SET', 'key:' .. i, i) end
      for i = 1, 1000 do sum = sum + tonumber(redis.call('GET', 'key:' .. i)) end
      return sum`,
    times: 3,
  },
  {
    job: 'rescore 200 members of a leaderboard',
    setup: [['zadd', 'board', ...numbered(200, (n) => [String(n * 7), `player:${n}`])]],
    script: `for i, member in ipairs(redis.call('ZRANGE', KEYS[1], 0, -1)) do
        redis.call('ZINCRBY', KEYS[1], i, member)
      end
      return redis.call('ZREVRANGE', KEYS[1], 0, 9)`,
    keys: ['board'],
    times: 5,
  },
  {
    job: 'filter a list of 10,000 items',
    setup: [['rpush', 'items', ...numbered(10_000, (n) => [`item:${n}`])]],
    script: `local kept = {}
      for i, item in ipairs(redis.call('LRANGE', KEYS[1], 0, -1)) do
        if i % 10 == 0 then kept[#kept + 1] = item end
      end
      redis.call('DEL', KEYS[2])
      return redis.call('RPUSH', KEYS[2], unpack(kept))`,
    keys: ['items', 'kept'],
    times: 5,
  },
];

export async function measure(): Promise<Comparison[]> {
  return [...(await compareInProcess(JOBS)), ...(await compareOverTcp(JOBS))];
}
