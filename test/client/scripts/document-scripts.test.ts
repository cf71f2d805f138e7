import path from 'node:path';
import { expect, test } from 'vitest';
import { entryPointsOf, requireComplete, scriptsOf } from '../../../client/scripts/document-scripts';

const HOST = path.resolve('app.js');
const scripts = (file: string, text: string) =>
  scriptsOf(
    file,
    (wanted) => (wanted === file ? text : undefined),
    () => [],
  );

test('a string with an interpolation is refused at its place', () => {
  const [script] = scripts(HOST, `\nconst a = \`return redis.call('GET', KEYS[1]) + \${n}\`;`);
  expect(() => requireComplete(script)).toThrow(
    expect.objectContaining({ location: expect.objectContaining({ line: 2 }) }),
  );
});

test('an untitled buffer runs as it is, but cannot include', () => {
  expect(scripts('untitled:Untitled-1', 'return 1')).toMatchObject([
    { title: 'Untitled-1', script: { bytes: 'return 1' } },
  ]);
  expect(() => scripts('untitled:Untitled-1', '--- @include "a"')).toThrow('save this one first');
});

test('each function of a library can be run, with inputs of its own', () => {
  const text = `#!lua name=lib
redis.register_function('one', function(keys) return keys[1] end)
redis.register_function('two', function(_, args) return args[2] end)`;
  const entryPoints = entryPointsOf(scripts('untitled:lib', text)[0], () => undefined);
  expect(
    entryPoints.map(({ title, signature }) => [title, signature.keys.names.length, signature.args.names.length]),
  ).toEqual([
    ['one in lib', 1, 0],
    ['two in lib', 0, 2],
  ]);
});
