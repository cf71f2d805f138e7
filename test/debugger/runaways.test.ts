import { expect, test } from 'vitest';
import { DEEP, ENDLESS, GROWING, SELF_HOLDING_REPLY } from '../support/runaways';
import { adapterIn, launch } from './sessions';

test.each(Object.entries(ENDLESS))('%s can be paused, inspected, stepped back in and ended', async (_, source) => {
  const dap = await launch(`redis.log(0, 'started')${source}`);
  await dap.ask('configurationDone');
  await expect.poll(() => dap.console, { timeout: 30_000 }).toHaveLength(1);
  expect(await dap.go('pause')).toBe('pause a.lua:2');
  expect(await dap.evaluate("('a'):find('a*')", 'watch')).toBe('1, 1');
  expect(await dap.go('reverseContinue')).toBe('entry a.lua:1');
  await dap.ask('continue');
  await dap.ask('terminate');
  expect(await dap.rest()).toBe('terminated');
});

test.each(Object.entries(GROWING))('%s ends at the memory limit, and the next run works', async (_, source) => {
  const dap = await launch(source, {}, { 'b.lua': 'return 1' });
  expect(await dap.run()).toBe('terminated');
  expect(dap.console.at(-1)).toMatch(/^a.lua:2 \(error\) ERR stopped at the memory limit/);
  await dap.ask('restart', { arguments: { program: 'b.lua' } });
  await dap.rest();
  expect(dap.console.at(-1)).toBe('(integer) 1');
});

test.each(Object.entries(DEEP))('%s names its limit', async (_, [source, message]) => {
  const dap = await adapterIn({ 'a.lua': source });
  await dap.ask('setExceptionBreakpoints', { filters: ['uncaught'] });
  await dap.ask('launch', { program: 'a.lua' }).catch(() => {});
  if ((await dap.run()) !== 'terminated') {
    expect(await dap.evaluate('1 + 1')).toBe('2');
    await dap.go('continue');
  }
  expect(dap.console.at(-1)).toMatch(new RegExp(`^a.lua:2 .*${message}`));
});

test('a reply that holds itself is refused', async () => {
  const dap = await launch(SELF_HOLDING_REPLY);
  await dap.run();
  expect(dap.console.at(-1)).toMatch(/nested past the limit/);
});
