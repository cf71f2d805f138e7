import { expect, test } from 'vitest';
import { launch } from './sessions';

const SOURCE = [
  'local job = { id = 1, name = 2, time = 3 }',
  "local text = cjson.encode(job) .. redis.call('ECHO', 0.1) .. math.random(1000)",
  "redis.call('SET', 'k', text)",
  "return redis.call('INCR', 'k')",
];

test.each([
  ['redis-6.2', /0\.10000000000000001171/],
  ['redis-7.2', /0\.1397/],
  ['valkey-9.1', /0\.1397/],
])('a session steps, evaluates and goes back as %s', async (target, text) => {
  const dap = await launch(SOURCE, {}, { '.redis-lua.json': JSON.stringify({ target }) });
  await dap.breakAt('a.lua', 3);
  await dap.ask('setExceptionBreakpoints', { filters: ['uncaught'] });
  expect(await dap.run()).toBe('breakpoint a.lua:3');
  const first = await dap.evaluate('text');
  expect(first).toMatch(text);
  expect(await dap.evaluate('job.name + #KEYS')).toBe('2');
  expect(await dap.evaluate('missing')).toContain("nonexistent global variable 'missing'");
  await dap.go('reverseContinue');
  expect(await dap.go('continue')).toBe('breakpoint a.lua:3');
  expect(await dap.evaluate('text')).toBe(first);
  expect(await dap.go('continue')).toMatch(/^exception a\.lua:4/);
});
