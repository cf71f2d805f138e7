import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { NO_INPUTS } from '../../../client/inputs/inputs';
import { RememberedInputs } from '../../../client/inputs/remembered';
import { entryPointsOf, scriptsOf } from '../../../client/scripts/document-scripts';
import { ScriptIds } from '../../../client/scripts/script-ids';
import { memento } from '../fake-vscode';

const HOST = path.resolve('app.js');
const call = (command: string) => `await redis.eval("return redis.call('${command}', KEYS[1])", 1, key);`;
const named = (name: string, command: string) => `const ${name} = "return redis.call('${command}', KEYS[1])";`;

function editor(stored = {}) {
  const state = memento(stored);
  const remembered = new RememberedInputs(state);
  const scriptIds = new ScriptIds(state, remembered);
  const open = async (...lines: string[]) => {
    const read = (file: string) => (file === HOST ? lines.join('\n') : undefined);
    const scripts = await scriptsOf(HOST, read, (file, found) => scriptIds.identify(file, found));
    return scripts.flatMap((script) => entryPointsOf(script, read));
  };
  return {
    open,
    remembered,
    /** Gives each script its key in order. */
    async run(lines: string[], ...keys: string[]) {
      const scripts = await open(...lines);
      for (const [at, key] of keys.entries()) await remembered.remember(scripts[at], { ...NO_INPUTS, keys: [key] });
    },
    /** The key that each script would run on with no question. */
    keysOf: async (...lines: string[]) => (await open(...lines)).map((script) => remembered.reusable(script)?.keys[0]),
  };
}

test.each([
  ['another is added above', [call('GET')], [call('DEL'), call('GET')], [undefined, 'a']],
  ['it is edited', [call('GET')], [call('STRLEN')], ['a']],
  ['one of two is edited', [call('GET'), call('TTL')], [call('GET'), call('PTTL')], ['a', 'b']],
  ['two change places', [call('GET'), call('DEL')], [call('DEL'), call('GET')], ['b', 'a']],
  ['the one above is deleted', [call('GET'), call('DEL')], [call('DEL')], ['b']],
  ['it is edited, and another added', [call('GET')], [call('DEL'), call('STRLEN')], [undefined, undefined]],
  ['its copy is edited', [call('GET'), call('GET')], [call('DEL'), call('GET')], ['a', 'b']],
  ['a named one is edited and moved', [named('x', 'GET')], [named('y', 'DEL'), named('x', 'TTL')], [undefined, 'a']],
  ['another takes its name', [named('x', 'GET')], [named('x', 'DEL'), named('y', 'GET')], [undefined, 'a']],
])('inputs stay with their script when %s', async (_, before, after, expected) => {
  const { run, keysOf } = editor();
  await run(before, ...['a', 'b'].slice(0, before.length));
  expect(await keysOf(...after)).toEqual(expected);
});

test('a deleted script gets its inputs back with Undo, and no later script gets them', async () => {
  const { run, keysOf } = editor();
  await run([call('TTL'), call('GET')], 'a', 'b');
  expect(await keysOf(call('TTL'))).toEqual(['a']);
  expect(await keysOf(call('TTL'), call('DEL'))).toEqual(['a', undefined]);
  expect(await keysOf(call('TTL'), call('DEL'), call('GET'))).toEqual(['a', undefined, 'b']);
});

test('no order of added scripts gives one the inputs of another', async () => {
  const commands = ['GET', 'DEL', 'TTL', 'INCR', 'TYPE'];
  const shuffled = fc.shuffledSubarray(commands, { minLength: commands.length });
  await fc.assert(
    fc.asyncProperty(fc.shuffledSubarray(commands, { minLength: 1 }), shuffled, async (first, all) => {
      const { run, keysOf } = editor();
      await run(first.map(call), ...first);
      expect(await keysOf(...all.map(call))).toEqual(all.map((name) => (first.includes(name) ? name : undefined)));
    }),
    { numRuns: 30 },
  );
});

test('inputs that version 0.1 stored open whole, and only fill the form where they may belong to another script', async () => {
  const inputs = (key: string) => ({ keys: [key], args: ['1'], setup: 'SET a 1', quoted: true });
  const entry = (key: string) => ({ ...inputs(key), named: [1, 0] });
  const { open, remembered } = editor({
    [`inputs:${HOST}#take#1`]: entry('taken'),
    [`inputs:${HOST}#eval#2`]: entry('second'),
  });
  const lines = [named('take', 'LPOP'), call('GET'), call('DEL')];
  await open(...lines);
  const [take, first, second] = await open(...lines);
  expect(remembered.reusable(take)).toMatchObject(inputs('taken'));
  expect(remembered.last(first)).toBeUndefined();
  expect(remembered.last(second)).toEqual(inputs('second'));
  expect(remembered.reusable(second)).toBeUndefined();
});
