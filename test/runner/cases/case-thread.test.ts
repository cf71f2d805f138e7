import { expect, test } from 'vitest';
import { parseCaseFile } from '../../../core/cases/parse-cases';
import { scriptFromBytes } from '../../../core/script/load';
import { CaseThread } from '../../../runner/cases/case-thread';

async function statuses(text, code, signal?) {
  const { cases } = parseCaseFile({ path: 'a.test.yaml', text });
  const scripts = new Map([['a.lua', { script: scriptFromBytes(code, 'a.lua'), serverKind: {} }]]);
  const seen = [];
  const thread = new CaseThread();
  const listener = { finished: ({ name }, { status }) => seen.push(`${name} ${status}`), counted() {} };
  await thread.run({ cases, scripts, timeoutMs: 3_600_000, coverage: false }, listener, signal);
  await thread.close();
  return seen;
}

test('a case that takes the worker down fails alone, and the order stays', async () => {
  // The worker is not given this script, which it does not survive.
  const text = 'cases: [{name: a, reply: 1}, {name: b, steps: [{script: gone.lua}]}, {name: c, reply: 1}]';
  expect(await statuses(text, 'return 1')).toEqual(['a passed', 'b failed', 'c passed']);
});

test('a signal ends an endless case', async () => {
  expect(await statuses('cases: [{name: a}]', 'while true do end', AbortSignal.timeout(200))).toEqual([]);
});
