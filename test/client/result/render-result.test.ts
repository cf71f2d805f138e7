import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { NO_INPUTS } from '../../../client/inputs/inputs';
import { jsonLines } from '../../../client/result/json';
import { renderReply } from '../../../client/result/render-reply';
import { renderResult } from '../../../client/result/render-result';
import { resultText } from '../../../client/result/result-text';
import { buildRequest, type Run } from '../../../client/running/run';
import { UNKNOWN_SIGNATURE } from '../../../client/scripts/entry-point';
import { EMBEDDED } from '../../../client/targets/destination';
import { toBytes } from '../../../core/bytes';
import type { KeySnapshot, Row } from '../../../core/key-snapshot';
import { errorReply, OK, type Reply } from '../../../core/reply';
import { scriptFromBytes } from '../../../core/script/load';
import { EmbeddedTarget } from '../../../runner/embedded/embedded-target';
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

test('a dry run that the server would refuse says so above its reply', () => {
  const refusal = { reason: 'the server is a replica', location: { file: 'a.lua', line: 3 } };
  expect(textOf(renderResult(runOf({ refusal }), []))).toMatch(
    /would be refused: the server is a replica.*line 3.*Reply, if the server allowed it/s,
  );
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
  expect(textOf(view)).toContain('10,000 calls of SET');
  const text = resultText(run);
  for (const part of ['"bottom"', '"last"', 'created key999', 'a.lua:3: SET k v']) expect(text).toContain(part);
});

/** Runs a script as the editor does, after a setup script. */
async function shown(setup: string, source: string) {
  const engine = new EmbeddedTarget();
  onTestFinished(() => engine.close());
  await engine.send(['EVAL', toBytes(setup), '0']);
  const base = runOf({});
  const callee = { kind: 'script' as const, script: scriptFromBytes(toBytes(source), 'a.lua') };
  const request = { ...base.request, callee, timeoutMs: 60_000 };
  const run = { ...base, request, result: await engine.run(request) };
  const markup = renderResult(run, []);
  const texts = (name: string) => findAll(markup, name).map((found) => textOf(found).replaceAll('|', '').trim());
  return { run, texts };
}

test("a loop's commands fold by line, below the changes", async () => {
  const { texts } = await shown(
    '',
    "redis.call('DEL', 'n')\nfor i = 1, 1000 do\nredis.call('INCR', 'n')\nredis.pcall('LLEN', 'n')\nend",
  );
  expect(texts('h2')).toEqual(['Reply', 'Changed keys', 'Commands']);
  expect(texts('summary').slice(1)).toEqual(['1,000 calls of INCR', '1,000 calls of LLEN, 1000 failed']);
  expect(texts('link')).toEqual(['line 1', 'line 3', 'line 4']);
  expect(texts('div')).toContain('INCR n → (integer) 1000');
});

test.each(["redis.call('SET', 'k', LONG .. 'END')", "redis.call('HSET', 'k', 'f', LONG .. 'END')"])(
  'a long value shows where it changed: %s',
  async (write) => {
    const source = (end: string) => write.replace('LONG', "string.rep('é', 3000)").replace('END', end);
    const { texts } = await shown(source('old'), source('new'));
    expect([...texts('removed'), ...texts('added')]).toEqual([
      expect.stringMatching(/5,980 bytes the same\) …"é+old"$/),
      expect.stringMatching(/…"é+new"$/),
    ]);
  },
);

test('JSON shows as JSON, with only the members that changed marked', async () => {
  const source = (state: string) =>
    `local text = '{"id":12345678901234567890,"tags":[${Array.from({ length: 50 }, (_, at) => at)}],"state":"${state}"}'
    redis.call('SET', 'job', text) return '{"a":[1,{}]}'`;
  const { texts } = await shown(source('waiting'), source('done'));
  expect([texts('removed'), texts('added')]).toEqual([['"state": "waiting"'], ['"state": "done"']]);
  expect(texts('muted')).toContain('… 52 unchanged lines');
  expect(texts('bulk')).toEqual(['{\n  "a": [\n    1,\n    {}\n  ]\n}']);
});

test('JSON means the same after it is laid out', () => {
  fc.assert(
    fc.property(fc.array(fc.jsonValue({ stringUnit: 'grapheme-ascii' })), (value) => {
      const text = JSON.stringify(value);
      expect(JSON.stringify(JSON.parse(jsonLines(text)?.join('\n') ?? ''))).toBe(text);
    }),
  );
});

test('one changed row of a large key is in sight, and the text has every row', async () => {
  const { run, texts } = await shown(
    "for i = 1, 5000 do redis.call('RPUSH', 'k', 'item' .. i) end",
    "redis.call('LSET', 'k', 4000, 'other')",
  );
  expect(texts('added')).toEqual(['4000  "other"']);
  expect(texts('row').length).toBeLessThan(20);
  expect(resultText(run).match(/"item\d+"/g)).toHaveLength(9999);
});

test('UTF-8 stays readable in commands, streams and the text, and other bytes stay escaped', async () => {
  const { run, texts } = await shown(
    '',
    "redis.call('XADD', 'clé', '1-1', 'né', 'été') redis.call('ECHO', '\\255') return redis.call('ECHO', 'é')",
  );
  for (const text of [texts('article')[0], resultText(run)]) {
    expect(text).not.toContain('\\xc3');
    for (const part of ['ECHO é', '"é"', 'né été', '"\\xff"']) expect(text).toContain(part);
  }
});
