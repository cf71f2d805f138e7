// The profiler's estimates beside Redis's own times, on scripts that are no part of the calibration.
import { profileLines } from '../core/profile/report';
import { connectRaw, type RawClient } from '../test/support/raw-client';
import { startRedis } from '../test/support/redis-server';
import { profileOnEngine, type TimedJob, timeOnRedis } from '../test/support/redis-time';
import type { Comparison } from './comparison';

const TURNS = 9;

/** Each line holds whole statements, so the script can be cut after any. */
const JOBS: (TimedJob & { job: string })[] = [
  {
    job: 'a sliding window of 4,000 requests',
    setup: "for i = 1, 4000 do redis.call('ZADD', 'window', 1700000000000 + i, 'request-' .. i) end",
    script: `redis.call('ZREMRANGEBYSCORE', 'window', 0, 1700000002500)
      local used = redis.call('ZCARD', 'window')
      redis.call('ZADD', 'window', 1700000005000, 'request-new') redis.call('PEXPIRE', 'window', 60000)`,
  },
  {
    job: 'promote 300 delayed jobs',
    setup: `for i = 1, 2000 do
      redis.call('ZADD', 'delayed', i, 'id' .. i)
      redis.call('HSET', 'job:id' .. i, 'name', 'mail', 'options', cjson.encode({priority = i % 5, attempts = 3, tags = {'a', 'b'}}))
    end`,
    script: `local due = redis.call('ZRANGEBYSCORE', 'delayed', 0, 300)
      local options = {} for i, id in ipairs(due) do options[i] = cjson.decode(redis.call('HGET', 'job:' .. id, 'options')) end
      for i, id in ipairs(due) do redis.call('LPUSH', 'waiting', id) redis.call('XADD', 'events', 'MAXLEN', '~', 1000, '*', 'job', id) redis.call('HSET', 'job:' .. id, 'delay', 0) end
      redis.call('ZREM', 'delayed', unpack(due))`,
  },
  {
    job: 'clean up 3,000 sessions',
    setup: "for i = 1, 3000 do redis.call('HSET', 'sessions', 'session:' .. i, i * 37 % 1000 .. '|user' .. i) end",
    script: `local all, stale = redis.call('HGETALL', 'sessions'), {}
      for i = 1, #all, 2 do local seen, user = all[i + 1]:match('^(%d+)|(.*)$') if tonumber(seen) < 100 then stale[#stale + 1] = all[i] end end
      redis.call('HDEL', 'sessions', unpack(stale))`,
  },
  {
    job: 'rank 2,000 players in Lua',
    setup:
      "for i = 1, 2000 do redis.call('SADD', 'players', 'p' .. i) redis.call('SET', 'score:p' .. i, i * 7919 % 2003) end",
    script: `local names, players = redis.call('SMEMBERS', 'players'), {}
      for i, name in ipairs(names) do players[i] = {name = name, score = tonumber(redis.call('GET', 'score:' .. name))} end
      for round = 1, 4 do table.sort(players, function(a, b) return a.score * (round % 2 - 0.5) > b.score * (round % 2 - 0.5) end) end
      local top = {} for i = 1, 100 do top[i] = string.format('%d. %s %.1f', i, players[i].name, players[i].score / 3) end`,
  },
  {
    job: 'build a report by adding to a string',
    setup: "for i = 1, 1500 do redis.call('RPUSH', 'log', 'a line of the log, number ' .. i) end",
    script: `local lines = redis.call('LRANGE', 'log', 0, -1)
      local report = '' for _, line in ipairs(lines) do report = report .. line .. '\\n' end
      redis.call('SET', 'report', report) local digest = redis.sha1hex(report)`,
  },
  {
    job: 'remove 100 jobs from a long list',
    setup: "for i = 1, 8000 do redis.call('RPUSH', 'active', 'job-' .. i) end",
    script: `local ids = {} for i = 1, 100 do ids[i] = 'job-' .. i * 70 end
      for _, id in ipairs(ids) do redis.call('LREM', 'active', 1, id) end
      for _, id in ipairs(ids) do redis.call('SADD', 'done', id) end`,
  },
  {
    job: 'delete keys by a pattern',
    setup: "for i = 1, 10000 do redis.call('SET', (i % 100 == 0 and 'cache:' or 'other:') .. i, 'x') end",
    script: `local keys = redis.call('KEYS', 'cache:*')
      for _, key in ipairs(keys) do redis.call('DEL', key) end`,
  },
  {
    job: 'a Bloom filter of 300 items',
    script: `local hashes = {} for i = 1, 300 do local sha = redis.sha1hex('item' .. i) hashes[i] = {tonumber(sha:sub(1, 7), 16), tonumber(sha:sub(8, 14), 16)} end
      for _, hash in ipairs(hashes) do for k = 1, 7 do redis.call('SETBIT', 'filter', (hash[1] + k * hash[2]) % 100000, 1) end end
      local bits = redis.call('BITCOUNT', 'filter')`,
  },
  {
    job: 'update a document of 400 records',
    setup: `local items = {} for i = 1, 400 do items[i] = {id = i, title = 'Item number ' .. i, price = i / 4, tags = {'new'}} end
      redis.call('SET', 'cart', cmsgpack.pack(items))`,
    script: `local items = cmsgpack.unpack(redis.call('GET', 'cart'))
      local sum = 0 for _, item in ipairs(items) do item.price = item.price * 1.1 sum = sum + item.price end
      for i = 1, 3 do redis.call('SET', 'cart:json' .. i, cjson.encode(items)) end`,
  },
  {
    job: 'the edit distance of two words, in pure Lua',
    script: `local a, b, row = string.rep('kitten', 20), string.rep('sitting', 15), {} for j = 0, #b do row[j] = j end
      for i = 1, #a do local new = {[0] = i} for j = 1, #b do new[j] = math.min(row[j] + 1, new[j - 1] + 1, row[j - 1] + (a:byte(i) == b:byte(j) and 0 or 1)) end row = new end`,
  },
  {
    job: 'take a lock',
    calls: 50,
    script: `local isFree = redis.call('EXISTS', 'other') == 0
      if isFree then redis.call('HINCRBY', 'lock', 'owner', 1) redis.call('PEXPIRE', 'lock', 30000) redis.call('PUBLISH', 'locks', 'taken') end`,
  },
];

/** By Redis, a line takes what it adds to the script's time. */
async function costliestOnRedis(client: RawClient, job: TimedJob): Promise<{ ns: number; line: number }> {
  const lines = job.script.split('\n');
  const times = [await timeOnRedis(client, { ...job, script: '' }, TURNS)];
  for (const at of lines.keys())
    times.push(await timeOnRedis(client, { ...job, script: lines.slice(0, at + 1).join('\n') }, TURNS));
  const added = lines.map((_, at) => times[at + 1] - times[at]);
  return { ns: times[lines.length], line: added.indexOf(Math.max(...added)) + 1 };
}

export async function measure(): Promise<Comparison[]> {
  const server = await startRedis();
  const client = await connectRaw(server.port);
  try {
    const comparisons: Comparison[] = [];
    for (const { job, ...timed } of JOBS) {
      const profile = profileOnEngine(timed);
      const { line } = profileLines(profile.nodes, undefined)[0].location;
      const real = await costliestOnRedis(client, timed);
      const verdict =
        line === real.line ? 'the same costliest line' : `costliest line ${line}, but ${real.line} on Redis`;
      comparisons.push({
        job: `${job} (${verdict})`,
        unit: 'µs',
        ours: profile.ns / 1000,
        peers: { Redis: real.ns / 1000 },
      });
    }
    return comparisons;
  } finally {
    client.close();
    await server.stop();
  }
}
