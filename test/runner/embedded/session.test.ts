import { expect, onTestFinished, test } from 'vitest';
import { findCase } from '../../../core/cases/case-files';
import { scriptFromBytes } from '../../../core/script/load';
import { DebugEngine } from '../../../debugger/runtime/debug-engine';
import { LaunchedRun } from '../../../debugger/runtime/launched';
import { judge } from '../../../runner/cases/judge';
import { play } from '../../../runner/cases/play';
import { caseRequest, loadCaseScript } from '../../../runner/cases/requests';
import { EmbeddedTarget } from '../../../runner/embedded/embedded-target';
import { Limits } from '../../../runner/embedded/limits';
import { parseSetup } from '../../../runner/setup';
import { writeFiles } from '../../support/folders';

function embedded() {
  const target = new EmbeddedTarget();
  onTestFinished(() => target.close());
  const run = (source: string, setup = '', more = {}) =>
    target.run({
      callee: { kind: 'script', script: scriptFromBytes(source, 'test.lua') },
      keys: [],
      args: [],
      setup: parseSetup(setup, 'setup'),
      ...more,
    });
  return { target, run };
}

function caseOf(source: string, fields: string) {
  const file = writeFiles({ 'a.lua': source, 'a.test.yaml': `cases: [{name: c, ${fields}}]` })('a.lua');
  const testCase = findCase(file, 'c');
  const scripts = new Map([[file, loadCaseScript(file, { file, line: 1 })]]);
  const { results } = play(testCase, { scripts, limits: new Limits(), timeoutMs: 50_000 });
  return { testCase, results, verdict: judge(testCase, results, scripts) };
}

test.each(['stopped at the rate limit', 'stopped at the time limit of 5 ms', 'denied by the embedded engine'])(
  "a script's own error '%s' is no limit of the engine",
  (text) => {
    expect(caseOf(`return redis.error_reply('ERR ${text}')`, `error: ${text}`).verdict.status).toBe('passed');
  },
);

test('a case fails where the script caught something that the engine lacks', () => {
  const { verdict } = caseOf("redis.pcall('CONFIG', 'GET', 'x') return 1", 'setup: ["CLIENT TRACKING on"], reply: 1');
  expect(verdict).toMatchObject({ status: 'failed', message: expect.stringContaining('not implemented') });
  expect(caseOf("redis.pcall('SRANDMEMBER', 's', -2e9) return 1", 'setup: [SADD s a], reply: 1').verdict.status).toBe(
    'failed',
  );
});

test('a case gives the same replies as a test and as a run', async () => {
  const fields = 'setup: [SELECT 1, SET n 10], steps: [{reply: 11}, {reply: 12}]';
  const { testCase, verdict } = caseOf("return redis.call('INCR', 'n')", fields);
  const { reply, earlier } = await embedded().target.run(caseRequest(testCase));
  expect([verdict.status, earlier?.[0].reply, reply]).toEqual(['passed', 11, 12]);
});

test('a result says why it stopped', async () => {
  const { run } = embedded();
  expect((await run('while true do end', '', { timeoutMs: 20 })).stopped).toBe('time-limit');
  expect((await run('local t = {} t[1] = t return t')).stopped).toBe('too-large');
  expect((await run("error('ERR stopped at the time limit of 20 ms')")).stopped).toBeUndefined();
});

test('a failed setup is undone, so that a retry applies each line once', async () => {
  const { target, run } = embedded();
  const library = `FUNCTION LOAD "#!lua name=l\\nredis.register_function('f', function() return 1 end)"`;
  await expect(run('return 1', `INCR n\n${library}\nNOSUCH`)).rejects.toThrow(/setup command failed/);
  expect((await run("return redis.call('GET', 'n')", `INCR n\n${library}`)).reply).toBe('1');
  expect(await target.send(['FCALL', 'f', '0'])).toBe(1);
});

test('a run by SHA1 says when it sent the source', async () => {
  const { target } = embedded();
  const callee = {
    kind: 'sha',
    sha: 'e0e1f9fabfc9d4800c877a703b823ac0578ff8db',
    script: scriptFromBytes('return 1', 'a.lua'),
  };
  const request = { callee, keys: [], args: [] };
  expect(await target.run(request)).toMatchObject({ reply: 1, notes: [expect.stringContaining('source was sent')] });
  expect(await target.run(request)).toMatchObject({ reply: 1, notes: [] });
});

test("the user's MULTI holds only the user's own commands", async () => {
  const { target } = embedded();
  await target.command(['MULTI']);
  expect(await target.send(['DBSIZE'])).toBe(0);
  expect(await target.command(['DBSIZE'])).toMatchObject({ text: 'QUEUED' });
});

test('a replay has the keys, clock and random numbers that the run began with, whatever came after', async () => {
  const { target, run } = embedded();
  await run(`math.random() cjson.encode_number_precision(3)
    for i = 1, 3000 do redis.call('SET', 'k' .. i, i) redis.call('SADD', 's', 'm' .. i) end`);
  const source = `local c = redis.call
    return { c('DEL', 'k5'), c('RANDOMKEY'), c('SPOP', 's'), c('TIME'), c('PTTL', 't'), c('HPTTL', 'h', 'FIELDS', 1, 'f'),
      c('XPENDING', 'x', 'g', '-', '+', 1), c('GET', 'k7'), math.random(1e6), cjson.encode(1 / 3), c('INCR', 'n') }`;
  const setup = `INCR n\nSET t 1 PX 900000\nHSET h f 1\nHPEXPIRE h 800000 FIELDS 1 f
    XADD x 1 a b\nXGROUP CREATE x g 0\nXREADGROUP GROUP g me STREAMS x >`;
  const result = await run(source, setup, { trace: true, saveable: true });
  await target.command(['FLUSHALL']);

  const engine = new DebugEngine({ clock: () => 1, seed: 1 });
  const launched = new LaunchedRun(engine, new Limits(), await target.replay(result));
  const replies = [];
  engine.observer = { ended: (reply) => replies.push(reply) };
  launched.finish();
  expect(replies).toEqual([result.reply]);

  await run('return 1');
  await expect(target.replay(result)).rejects.toThrow(/not kept any more/);
});

test('changes hold more rows when asked', async () => {
  const { run } = embedded();
  const source = "for i = 1, 1000 do redis.call('RPUSH', 'l', i) end";
  const { changes } = await run(source, '', { trace: true, maxRows: 100_000 });
  expect(changes?.[0].after).toMatchObject({ partial: false, rows: { length: 1000 } });
});
