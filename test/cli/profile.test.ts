import { readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { folderWith } from '../support/cli';
import { ask } from '../support/deployments';
import { lacks } from '../support/programs';
import { startRedis } from '../support/redis-server';

const FILES = {
  'a.lua': `--- @include "fill"\nfill(tonumber(ARGV[1]))\nreturn redis.call('LLEN', 'list')\n`,
  'fill.lua': `local function fill(count)\n  for i = 1, count do\n    redis.call('RPUSH', 'list', i)\n  end\nend\n`,
};

test('--profile prints the estimate and the costliest line first, the same each time', async () => {
  const { cli } = folderWith(FILES);
  const first = await cli('run', 'a.lua', ',', '2000', '--profile');
  expect(first).toMatchObject({ code: 0, stdout: '(integer) 2000\n' });
  const [heading, costliest] = first.stderr.split('\n');
  expect(heading).toMatch(/^Estimated time on Redis: 0\.\d+ ms$/);
  expect(costliest).toMatch(/^fill\.lua:3 +9\d% +[\d.]+ ms +2,000 runs +2,000 commands +2,000 elements +redis\.call/);
  expect(first.stderr).toMatch(/\n {2}fill +\d+% .* 1 call .* at fill\.lua:1\n/);
  expect(await cli('run', 'a.lua', ',', '2000', '--profile')).toEqual(first);
});

test('--profile says so where the run was stopped', async () => {
  const { stderr, code } = await folderWith({ 'a.lua': 'while true do end' }).cli(
    'run',
    'a.lua',
    '--profile',
    '--timeout',
    '50',
  );
  expect(code).toBe(1);
  expect(stderr).toMatch(/ms up to where the run was stopped\na\.lua:1 +100%/);
});

test('--profile-file writes the calls as samples, which add up to the estimate', async () => {
  const { cli, folder } = folderWith(FILES);
  const { stderr } = await cli('run', 'a.lua', ',', '2000', '--profile', '--profile-file', 'out/a.cpuprofile');
  const { nodes, samples, timeDeltas, endTime } = JSON.parse(
    readFileSync(path.join(folder, 'out/a.cpuprofile'), 'utf8'),
  );
  expect(endTime / 1000).toBeCloseTo(Number(/[\d.]+/.exec(stderr)), 2);
  expect(timeDeltas.reduce((sum: number, delta: number) => sum + delta)).toBeCloseTo(endTime, 1);
  const chain = [nodes[samples[samples.length >> 1] - 1]];
  while (chain[0].id > 1)
    chain.unshift(nodes.find(({ children }: { children: number[] }) => children.includes(chain[0].id)));
  expect(chain.map(({ callFrame }) => callFrame.functionName)).toEqual(['(root)', '(script)', 'fill', 'fill, line 3']);
  expect(chain[3].callFrame).toMatchObject({ url: expect.stringMatching(/^file:.*\/fill\.lua$/), lineNumber: 2 });
});

test('a budget fails the call that costs more, and names its costliest line', async () => {
  const { cli } = folderWith({
    ...FILES,
    'a.test.yaml': `cases:
  - { name: within, args: [9], budget: { commands: 10, ms: 0.5 } }
  - { name: commands, args: [10], reply: 10, budget: { commands: 10 } }
  - name: time
    budget: { ms: 0.5 }
    steps:
      - args: [5]
      - { args: [9000], budget: { ms: 100 } }
      - args: [9000]
  - { name: empty, budget: {} }
  - { name: negative, budget: { ms: -1 } }
`,
  });
  const { stdout, stderr } = await cli('test');
  const output = stdout + stderr;
  expect(output).toContain('the script made 11 commands, over its budget of 10. Most are at fill.lua:3');
  expect(output).toMatch(
    /estimated time on Redis of [\d.]+ ms, over its budget of 0.5 ms. The largest part is at fill.lua:3/,
  );
  expect(output).toContain('a budget needs "commands", "ms" or both');
  expect(output).toContain('"ms" must be a number of milliseconds');
  expect(output).toMatch(/1 passed/);
});

describe.skipIf(lacks('redis'))('with a server', () => {
  test('--profile needs --dry-run, and then counts on its data', async () => {
    const redis = await startRedis();
    onTestFinished(redis.stop);
    await ask(redis, ['SADD', 'set', ...Array.from({ length: 3000 }, (_, at) => `member${at}`)]);
    const { cli } = folderWith({
      'a.lua': "local size = redis.call('SCARD', KEYS[1])\nreturn redis.call('DEL', KEYS[1])",
    });
    const refused = await cli('run', 'a.lua', 'set', '--url', redis.url, '--profile');
    expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining('Add --dry-run') });
    const { stderr } = await cli('run', 'a.lua', 'set', '--url', redis.url, '--profile', '--dry-run');
    expect(stderr).toMatch(/ ms\na\.lua:2 .* 3,000 elements/);
    expect(await ask(redis, 'SCARD set')).toBe(':3000\r\n');
  });

  test('test --url still holds a case to its budget', async () => {
    const redis = await startRedis();
    onTestFinished(redis.stop);
    const { cli } = folderWith({
      ...FILES,
      'a.test.yaml': 'cases:\n  - { name: a, args: [3], reply: 3, budget: { commands: 1 } }\n',
    });
    const { code, stdout } = await cli('test', '--url', redis.url);
    expect(code).toBe(1);
    expect(stdout).toMatch(/over its budget of 1\. Most are at fill\.lua:3\n/);
  });
});
