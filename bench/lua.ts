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
  {
    job: 'methods: 40,000 calls on 500 objects',
    script: `local Account, sum = {}, 0
      Account.__index = Account
      function Account.new(balance) return setmetatable({balance = balance, changes = 0}, Account) end
      function Account:add(amount) self.balance, self.changes = self.balance + amount, self.changes + 1 end
      function Account:read() return self.balance end
      for i = 1, 500 do
        local account = Account.new(i)
        for j = 1, 40 do account:add(j) sum = sum + account:read() end
      end
      return sum`,
    times: 3,
  },
  {
    job: 'closures: make and call 10,000 counters',
    script: `local function counter(step) local count = 0 return function() count = count + step return count end end
      local sum = 0
      for i = 1, 10000 do local advance = counter(i) advance() sum = sum + advance() end
      return sum`,
    times: 3,
  },
  {
    job: 'math: 50,000 turns of floor, max and abs',
    script: `local sum = 0
      for i = 1, 50000 do sum = sum + math.floor(i / 3) + math.max(i % 7, 3) + math.abs(-i % 11) end
      return sum`,
    times: 2,
  },
  {
    job: 'strings: build 5,000 keys, and hash them byte by byte',
    script: `local keys, hash = {}, 0
      for i = 1, 5000 do keys[#keys + 1] = 'k' .. i .. ':' .. i * 3 end
      local text = table.concat(keys, ',')
      for i = 1, #text do hash = (hash * 33 + text:byte(i)) % 1000003 end
      return hash`,
    times: 2,
  },
  {
    job: 'tables: sieve the primes up to 50,000',
    script: `local isPrime, count = {}, 0
      for i = 2, 50000 do isPrime[i] = true end
      for i = 2, 50000 do
        if isPrime[i] then
          count = count + 1
          for j = 2 * i, 50000, i do isPrime[j] = false end
        end
      end
      return count`,
    times: 2,
  },
];

/** These are measured against Redis, and are no part of the mean. */
const SPECIAL_JOBS: ScriptJob[] = [
  {
    job: 'coroutine.yield, 10,000 times',
    script: `local numbers, sum = coroutine.wrap(function() for i = 1, 10000 do coroutine.yield(i) end end), 0
      for i = 1, 10000 do sum = sum + numbers() end
      return sum`,
    times: 3,
  },
  {
    job: '^, 60,000 times',
    script: `local sum = 0
      for i = 1, 30000 do sum = sum + (i / 7) ^ 1.5 + 0.99 ^ (i % 100) end
      return math.floor(sum / 1000)`,
    times: 3,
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
  const all = await compareInProcess([...JOBS, ...SPECIAL_JOBS]);
  const special = all.splice(JOBS.length);
  return [...all, ...Object.keys(all[0].peers).map((peer) => meanAgainst(peer, all)), ...special];
}
