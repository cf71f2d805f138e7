import { expect, test } from 'vitest';
import { buildRequest } from '../../../client/running/run';
import { describeInputs, writeQuestion } from '../../../client/running/write-question';
import { UNKNOWN_SIGNATURE } from '../../../client/scripts/entry-point';
import { type Destination, EMBEDDED } from '../../../client/targets/destination';
import { readSavedServer } from '../../../client/targets/saved-server';
import { scriptFromBytes } from '../../../core/script/load';
import type { Callee } from '../../../runner/target';

const script = scriptFromBytes('return 1', 'a.lua');
const known: Callee = { kind: 'script', script };
const server = (writes: string, kind: 'live' | 'dry-run' = 'live'): Destination => ({
  kind,
  server: readSavedServer({ name: 'prod', url: 'redis://db.test:7000', writes }, 'user', '.'),
});
const answers = (callee: Callee, mayWrite: boolean, destination: Destination) =>
  Object.entries(writeQuestion('a.lua', callee, mayWrite, destination)?.answers ?? {}).map(
    ([label, where]) => `${label}: ${where?.kind ?? 'nowhere'}`,
  );

test('a script that may write is asked about by server and address, with a dry run first', () => {
  expect(writeQuestion('a.lua', known, true, server('ask'))?.question).toBe(
    'Run a.lua on prod (redis://db.test:7000)?',
  );
  expect(answers(known, true, server('ask'))).toEqual(['Dry Run: dry-run', 'Run on prod: live']);
});

test('there is no question where nothing can be written, or the user asked for none', () => {
  expect(answers(known, false, server('ask'))).toEqual([]);
  for (const destination of [EMBEDDED, server('allow'), server('ask', 'dry-run')]) {
    expect(answers(known, true, destination)).toEqual([]);
  }
});

test('running a function that only reads is asked about, as it replaces its library', () => {
  expect(answers({ kind: 'function', name: 'f', script }, false, server('ask'))).toHaveLength(2);
});

test('with no source to dry-run, the default answer runs nothing', () => {
  for (const callee of [
    { kind: 'sha', sha: '0' },
    { kind: 'function', name: 'f' },
  ] as const) {
    expect(answers(callee, true, server('ask'))).toEqual(["Don't Run: nowhere", 'Run on prod: live']);
  }
});

test('a read-only server offers no run that writes', () => {
  expect(answers(known, true, server('never'))).toEqual(['Dry Run: dry-run', 'Run Read-Only: live']);
});

test('the question shows the inputs, each as one word', () => {
  expect(describeInputs({ keys: [], args: [], setup: '' })).toBe('');
  expect(describeInputs({ keys: ['a', 'b\nc', ''], args: [...'1234567'], setup: '' })).toBe(
    '\nKEYS: a "b\\nc" ""\nARGV: 1 2 3 4 5 6 … 1 more',
  );
});

test('only the embedded engine gets setup commands', () => {
  const entryPoint = { id: 'a', title: 'a', callee: known, signature: UNKNOWN_SIGNATURE };
  const setupFor = (destination: Destination) =>
    buildRequest(entryPoint, { keys: [], args: [], setup: 'FLUSHALL' }, destination).setup;
  expect(setupFor(EMBEDDED)).toHaveLength(1);
  expect(setupFor(server('allow'))).toBeUndefined();
  expect(setupFor(server('allow', 'dry-run'))).toBeUndefined();
});
