import { expect, test } from 'vitest';
import { folderWith } from '../support/cli';
import { DEEP, ENDLESS, GROWING } from '../support/runaways';

const run = (source: string, timeout: string) =>
  folderWith({ 'r.lua': source }).cli('run', 'r.lua', '--timeout', timeout);
const failure = (message: string) => ({ code: 1, stderr: expect.stringMatching(new RegExp(`^r.lua:2: .*${message}`)) });

test.each(Object.entries(ENDLESS))('%s ends at the time limit', async (_, source) => {
  expect(await run(source, '50')).toMatchObject(failure('time limit of 50 ms'));
});

test.each(Object.entries(GROWING))('%s ends at the memory limit', async (_, source) => {
  expect(await run(source, '40000')).toMatchObject(failure('memory limit'));
});

test.each(Object.entries(DEEP))('%s ends as in Redis', async (_, [source, message]) => {
  expect(await run(source, '40000')).toMatchObject(failure(message));
});
