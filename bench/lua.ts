// Scripts that call no command. ioredis-mock runs Lua 5.3 with 32-bit integers, so these keep to what both agree on.
import type { Comparison } from './comparison';
import { compareInProcess } from './peers/compare';
import type { ScriptJob } from './peers/job';

const JOBS: ScriptJob[] = [
  {
    job: 'arithmetic: 100,000 turns of a loop',
    script: `local hash, average = 7, 0
      for i = 1, 100000 do
        hash = (hash * 31 + i) % 1000003
        if hash > 500000 then average = average * 0.99 + hash / 100 end
      end
      return {hash, math.floor(average)}`,
    times: 2,
  },
  {
    job: 'calls: the 21st Fibonacci number, by recursion',
    script: `local function fib(n) if n < 2 then return n end return fib(n - 1) + fib(n - 2) end
      return fib(21)`,
    times: 2,
  },
  {
    job: 'tables: build, group and sum 10,000 records',
    script: `local records, totals, sum = {}, {}, 0
      for i = 1, 10000 do records[#records + 1] = {id = i, team = 'team' .. i % 100, score = i * 7 % 101} end
      for _, record in ipairs(records) do totals[record.team] = (totals[record.team] or 0) + record.score end
      for _, total in pairs(totals) do sum = sum + total end
      return sum`,
    times: 2,
  },
  {
    job: 'tables: sort 3,000 numbers by a function',
    script: `local items = {}
      for i = 1, 3000 do table.insert(items, i * 7919 % 3001) end
      table.sort(items, function(a, b) return a > b end)
      return {items[1], items[1500], items[3000]}`,
    times: 2,
  },
  {
    job: 'strings: format, join, split and replace 2,000 fields',
    script: `local fields, length = {}, 0
      for i = 1, 2000 do fields[i] = string.format('user:%d=%s', i, string.rep('x', i % 9 + 1)) end
      local line = table.concat(fields, ',')
      for name, value in line:gmatch('([%w:]+)=(%a+)') do length = length + #(name:upper() .. value:sub(2)) end
      return {length, #line:gsub('%d+', '<%0>')}`,
    times: 2,
  },
  {
    job: 'cjson: encode and decode 500 records',
    script: `local records = {}
      for i = 1, 500 do records[i] = {id = i, name = 'user' .. i, tags = {'a', 'b'}, active = i % 2 == 0} end
      local text = cjson.encode(records)
      return {#text, cjson.decode(text)[500].name}`,
    times: 5,
    without: ['ioredis-mock'],
  },
];

function geometricMean(values: number[]): number {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
}

/** Over the jobs that the peer can run. */
function meanAgainst(peer: string, all: Comparison[]): Comparison {
  const shared = all.filter(({ peers }) => peer in peers);
  return {
    job: `geometric mean of ${shared.length} jobs`,
    unit: shared[0].unit,
    ours: geometricMean(shared.map(({ ours }) => ours)),
    peers: { [peer]: geometricMean(shared.map(({ peers }) => peers[peer])) },
  };
}

export async function measure(): Promise<Comparison[]> {
  const all = await compareInProcess(JOBS);
  return [...all, ...Object.keys(all[0].peers).map((peer) => meanAgainst(peer, all))];
}
