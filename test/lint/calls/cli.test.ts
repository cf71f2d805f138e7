import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { folderWith } from '../../support/cli';

const GET = "return redis.call('HGET', KEYS[1], ARGV[1])\n";
const app = (...calls: string[]) =>
  `import redis\nr = redis.Redis()\nGET = open("get.lua").read()\n${calls.map((call) => `r.eval(GET, ${call})\n`).join('')}`;

test('--fix makes only the certain fixes at calls', async () => {
  const { cli, folder } = folderWith({ 'get.lua': GET, 'app.py': app('keys=["é"], args=[f(1, 2)]', '0, "a", "b"') });
  const { code, stdout } = await cli('lint', '--fix', 'app.py');
  expect(readFileSync(path.join(folder, 'app.py'), 'utf8')).toBe(app('1, "é", f(1, 2)', '0, "a", "b"'));
  expect([code, stdout]).toEqual([1, expect.stringContaining('app.py:5:1')]);
});

test('a baseline covers a finding at a call, and a project can change its level', async () => {
  const { cli } = folderWith({
    'get.lua': GET,
    'app.py': app('1, "a"'),
    '.redis-lua.json': '{ "rules": { "call-mismatch": "error" } }',
  });
  expect((await cli('lint', '--fail-on', 'error')).code).toBe(1);
  await cli('lint', '--write-baseline');
  expect((await cli('lint')).code).toBe(0);
});

test("a script's own comment silences all its calls", async () => {
  const { cli } = folderWith({ 'get.lua': `-- redis-lua-ignore-file call-mismatch\n${GET}`, 'app.py': app('1, "a"') });
  expect((await cli('lint')).code).toBe(0);
});
