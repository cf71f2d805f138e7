import { writeFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findCase } from '../../core/cases/case-files';
import { formatChange } from '../../core/format-change';
import { formatReply } from '../../core/format-reply';
import { Engine } from '../../engine/engine';
import { FEWEST_KEYS_PACKED } from '../../engine/keyspace/packing';
import { caseRequest } from '../../runner/cases/requests';
import { runOnEngine } from '../../runner/embedded/execute';
import { Limits } from '../../runner/embedded/limits';
import { formatCall } from '../../runner/format-trace';
import { runs } from '../support/runs';
import { adapterIn, stopAt } from './sessions';

/** Each is one line, so that any order makes a script. What they see goes into `seen`. */
const STATEMENTS = [
  "note(redis.call('INCR', 'n'))",
  "note(redis.call('RPUSH', 'list', math.random(100)))",
  "note(redis.call('LPOP', 'list'))",
  "note(redis.call('DEL', 'a', 'n'))",
  "note(redis.pcall('RENAME', 'b', 'c'))",
  "note(redis.call('KEYS', '*'))",
  "note(redis.call('RANDOMKEY'))",
  "note(redis.call('SPOP', 'set'))",
  "note(redis.call('XADD', 'stream', '*', 'f', #seen))",
  "note(redis.call('HINCRBY', 'hash', #seen % 3, 1), redis.call('HPEXPIRE', 'hash', 50, 'FIELDS', 1, '0'))",
  "note(redis.call('ZINCRBY', 'zset', 1.5, #seen % 2), redis.call('PEXPIRE', 'zset', #seen + 1))",
  "redis.call('SELECT', #seen % 2)",
  "redis.call('FLUSHDB')",
  'redis.setresp(3)',
  'cjson.encode_number_precision(3) note(cjson.encode(1 / 3))',
  'note(tostring({}))',
  'note(numbers())',
  "note(pcall(error, 'caught'))",
  'for i = 1, 3 do note(i) end',
  'do local t = { 3, 1, 2 } table.sort(t, function(a, b) note(a) return a < b end) end',
  "note(('ab'):gsub('.', function(c) return redis.call('APPEND', 'text', c) end))",
];
const HEAD = [
  'local seen = {}',
  'local function note(...)',
  '  seen[#seen + 1] = cmsgpack.pack(...)',
  'end',
  'local numbers = coroutine.wrap(function() for i = 1, 99 do coroutine.yield(i) end end)',
];
const TAIL = "return { seen, redis.call('KEYS', '*') }";
const WATCHES = [
  'note(1)',
  'numbers()',
  'tostring(seen)',
  'math.random()',
  'SPOP set',
  'SRANDMEMBER set',
  'table.remove(seen)',
];
const MOVEMENTS = ['next', 'stepIn', 'stepIn', 'stepOut', 'stepBack', 'stepBack', 'reverseContinue', 'continue'];
const CASES = 'cases:\n  - { name: any, reply: 1, setup: [MSET a 1 b 2 d 3, SADD set p q r s t u] }';

test('any mix of stepping, going back and watching ends with the reply and keys of a plain run', async () => {
  const dap = await adapterIn({ 'a.test.yaml': CASES });
  const scripts = fc.array(fc.constantFrom(...STATEMENTS), { minLength: 4, maxLength: 14, size: 'max' });
  const actions = fc.array(fc.constantFrom(...MOVEMENTS, ...MOVEMENTS, ...WATCHES), { maxLength: 80, size: 'max' });
  await fc.assert(
    fc.asyncProperty(scripts, actions, async (statements, chosen) => {
      const lines = [...HEAD, ...statements, TAIL];
      const file = path.join(dap.folder, 'a.lua');
      writeFileSync(file, lines.join('\n'));
      const request = caseRequest(findCase(file, 'any'));
      const plain = runOnEngine(new Engine({ clock: Date.now, seed: 0 }), new Limits(), { ...request, trace: true });

      const before = dap.console.length;
      await dap.ask('launch', { program: 'a.lua', case: 'any', stopOnEntry: true });
      await dap.breakAt('a.lua', lines.length, { line: 3, hitCondition: '%3' });
      let rest = await dap.run();
      for (const action of chosen) {
        if (!MOVEMENTS.includes(action)) await dap.evaluate(action, 'watch');
        // At the last line, a step forward would end the run early.
        else rest = await dap.go(rest.endsWith(`:${lines.length}`) ? 'stepBack' : action);
      }
      await dap.breakAt('a.lua');
      expect(await dap.go('continue')).toBe('terminated');

      const calls = plain.calls.map((call) => `a.lua:${call.line} ${formatCall(call)}`);
      const changes = plain.changes.flatMap(formatChange).join('\n');
      expect(dap.console.slice(before)).toEqual([...calls, ...(changes ? [changes] : []), formatReply(plain.reply)]);
    }),
    runs(20),
  );
});

test('going back restores the small hashes of a database that is large enough to pack them', async () => {
  const fill = `EVAL "for i = 1, ${FEWEST_KEYS_PACKED + 2000} do redis.call('HSET', 'h' .. i, 'f', i) end" 0`;
  const [changed, deleted] = [`h${FEWEST_KEYS_PACKED + 500}`, `h${FEWEST_KEYS_PACKED + 501}`];
  const source = ["redis.call('HSET', KEYS[1], 'f', 'new')", "redis.call('DEL', KEYS[2])", 'return 1'];
  const dap = await stopAt(3, source, { setup: [fill], keys: [changed, deleted] });
  const shown = async () => (await dap.children(await dap.scope('Keyspace'), { count: 2 })).map(({ value }) => value);
  expect(await shown()).toEqual(['hash {f: "new"}', '(nil)']);
  await dap.go('reverseContinue');
  expect(await shown()).toEqual([changed, deleted].map((key) => `hash {f: "${key.slice(1)}"}`));
});
