import { expect, test } from 'vitest';
import { NO_INPUTS } from '../../../client/inputs/inputs';
import { renderReply } from '../../../client/result/render-reply';
import { renderResult } from '../../../client/result/render-result';
import { resultText } from '../../../client/result/result-text';
import { buildRequest, type Run } from '../../../client/running/run';
import { UNKNOWN_SIGNATURE } from '../../../client/scripts/entry-point';
import { EMBEDDED } from '../../../client/targets/destination';
import type { KeySnapshot, Row } from '../../../core/key-snapshot';
import { errorReply, OK, type Reply } from '../../../core/reply';
import { scriptFromBytes } from '../../../core/script/load';
import type { RunResult } from '../../../runner/target';
import { findAll, textOf } from '../markup-text';

const key = (type: KeySnapshot['type'], rows: Row[]): KeySnapshot => ({
  type,
  rows,
  size: rows.length,
  partial: false,
});
const list = (...values: string[]) =>
  key(
    'list',
    values.map((value, at) => ({ label: `${at}`, value })),
  );

function runOf(result: Partial<RunResult>): Run {
  const callee = { kind: 'script' as const, script: scriptFromBytes('\n\nreturn 1', 'a.lua') };
  const entryPoint = { id: 'a', title: 'a.lua', callee, signature: UNKNOWN_SIGNATURE };
  const request = buildRequest(entryPoint, NO_INPUTS, EMBEDDED);
  const whole = { reply: 1, elapsedMs: 1, logs: [], notes: [], ...result };
  return { entryPoint, inputs: NO_INPUTS, destination: EMBEDDED, request, result: whole, finishedAt: 0 };
}

test('each value of a reply shows its RESP type', () => {
  const view = renderReply(['OK', OK, 2n ** 63n - 1n, 0, null, [], errorReply('ERR no')]);
  expect(findAll(view, 'tag').map(textOf).join(' ')).toBe('array bulk status integer integer nil array error');
  expect(findAll(view, 'value').map(textOf)).toEqual(['"OK"', 'OK', '9223372036854775807', '0', '(nil)', 'ERR no']);
});

test('an error links to its line', () => {
  const view = renderResult(runOf({ reply: errorReply('ERR boom script: 0, on @user_script:3.') }), []);
  expect(findAll(view, 'link').map(({ attributes }) => attributes['data-argument'])).toEqual([
    '{"file":"a.lua","line":3}',
  ]);
});

test('a huge result gives a bounded view, and a text that has it all', () => {
  let deep: Reply = 'bottom';
  for (let level = 0; level < 200; level++) deep = [deep];
  const after = list(...Array(200).fill('v'));
  const run = runOf({
    reply: [deep, 'x'.repeat(5_000_000), ...Array(50_000).fill(7), 'last'],
    calls: Array(10_000).fill({ argv: ['SET', 'k', 'v'], reply: OK, line: 3 }),
    changes: Array.from({ length: 1000 }, (_, at) => ({ db: 0, key: `key${at}`, after })),
  });
  const view = renderResult(run, []);
  expect(JSON.stringify(view).length).toBeLessThan(1_500_000);
  expect(textOf(view)).toContain('9,500 more');
  const text = resultText(run);
  for (const part of ['"bottom"', '"last"', 'created key999', 'a.lua:3: SET k v']) expect(text).toContain(part);
});
