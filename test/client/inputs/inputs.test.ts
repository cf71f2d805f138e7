import { expect, test } from 'vitest';
import { encodeInputs, inputsFromSetupFile, NO_INPUTS } from '../../../client/inputs/inputs';
import { addEmptyFields, applyAction, renderInputsForm } from '../../../client/inputs/inputs-form';
import { RememberedInputs } from '../../../client/inputs/remembered';
import { scriptFromBytes } from '../../../core/script/load';
import { inferSignature } from '../../../core/script/signature';
import { memento } from '../fake-vscode';
import { findAll, textOf } from '../markup-text';

function entryPoint(source: string, id = 'a.lua') {
  const script = scriptFromBytes(source, id);
  return { id, title: id, callee: { kind: 'script' as const, script }, signature: inferSignature(script) };
}

test('values are sent as typed, unless quotes are asked for', () => {
  const inputs = { ...NO_INPUTS, args: [' 007 ', '"a\\x00"', 'é', ''] };
  expect(encodeInputs(inputs).args).toEqual([' 007 ', '"a\\x00"', '\xc3\xa9', '']);
  expect(encodeInputs({ ...inputs, quoted: true }).args).toEqual([' 007 ', 'a\0', '\xc3\xa9', '']);
  expect(() => encodeInputs({ ...NO_INPUTS, keys: ['a', '"b'], quoted: true })).toThrow('KEYS[2]');
});

test('a setup file gives the setup, and its usage comment the keys and arguments', () => {
  const text = '\ufeff# redis-lua run a.lua k1 "k 2" , -inf --setup a.setup\r\n# why\r\nSET k1 1\r\n';
  expect(inputsFromSetupFile(text)).toEqual({ keys: ['k1', 'k 2'], args: ['-inf'], setup: '# why\nSET k1 1' });
  expect(inputsFromSetupFile('SET a 1\n')).toEqual({ keys: [], args: [], setup: 'SET a 1' });
});

test('the form names each input, and focuses the first', () => {
  const { signature } = entryPoint('-- KEYS[1] leaderboard\nreturn {KEYS[1], ARGV[1]}');
  const view = renderInputsForm({
    title: 'a.lua',
    verb: 'Run',
    signature,
    inputs: addEmptyFields(NO_INPUTS, signature),
  });
  expect(findAll(view, 'label').slice(0, 2).map(textOf)).toEqual(['KEYS[1]| leaderboard', 'ARGV[1]']);
  expect(findAll(view, 'textarea').map(({ attributes }) => attributes['data-focus'])).toEqual([true, false, false]);
});

test('adding and removing a field keeps what was typed', () => {
  const state = { title: '', verb: '', signature: entryPoint('').signature, inputs: NO_INPUTS };
  const fields = { keys: ['k'], args: ['1', '2'], setup: ['SET k 1'] };
  expect(applyAction(state, { name: 'add', argument: 'keys', fields })).toMatchObject({
    inputs: { keys: ['k', ''], args: ['1', '2'], setup: 'SET k 1' },
    focus: 'keys-1',
  });
  expect(applyAction(state, { name: 'remove', argument: 'args', fields }).inputs.args).toEqual(['1']);
});

test('a script is asked about once, and again when it reads a new input', async () => {
  const remembered = new RememberedInputs(memento());
  const script = entryPoint('return {ARGV[1], ARGV[2]}');
  expect(remembered.reusable(entryPoint('return 1'))).toEqual(NO_INPUTS);
  expect(remembered.reusable(script)).toBeUndefined();
  await remembered.remember(script, { ...NO_INPUTS, args: ['only one'] });
  expect(remembered.reusable(script)?.args).toEqual(['only one']);
  expect(remembered.reusable(entryPoint('return ARGV[1]', 'b.lua'))).toBeUndefined();
  expect(remembered.reusable(entryPoint('return ARGV[3]'))).toBeUndefined();
  remembered.forget('a.lua');
  expect(remembered.last(script)).toBeUndefined();
});

test("inputs move with their file, a library's functions too", async () => {
  const remembered = new RememberedInputs(memento());
  for (const id of ['a.lua', 'a.lua#take', 'a.lua2']) {
    await remembered.remember(entryPoint('return KEYS[1]', id), { ...NO_INPUTS, keys: [id] });
  }
  remembered.move('a.lua', 'b.lua');
  const keys = ['a.lua', 'b.lua', 'b.lua#take', 'a.lua2'].map(
    (id) => remembered.reusable(entryPoint('return KEYS[1]', id))?.keys,
  );
  expect(keys).toEqual([undefined, ['a.lua'], ['a.lua#take'], ['a.lua2']]);
});
