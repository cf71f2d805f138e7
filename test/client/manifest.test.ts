import { expect, test } from 'vitest';
import manifest from '../../package.json';
import { HOST_LANGUAGE_IDS } from '../../server/protocol';

test('the extension wakes for each language that the server reads', () => {
  const events = ['lua', ...HOST_LANGUAGE_IDS].map((language) => `onLanguage:${language}`);
  expect(manifest.activationEvents).toEqual(expect.arrayContaining(events));
});

test('menus, keys and links name only commands that are declared', () => {
  const declared = manifest.contributes.commands.map(({ command }) => command);
  const named = JSON.stringify(manifest.contributes).matchAll(/command(?:":"|:)(redisLua\.\w+)/gi);
  expect([...named].map(([, name]) => name).filter((name) => !declared.includes(name))).toEqual([]);
});

test("no debugger and no schema claims other people's Lua or YAML files", () => {
  const { debuggers, ...others } = manifest.contributes;
  expect(debuggers.filter((type) => 'languages' in type).map(({ when }) => when)).toEqual([
    'resourcePath in redisLua.scriptPaths',
  ]);
  expect(others).not.toHaveProperty('yamlValidation');
});
