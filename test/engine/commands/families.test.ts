import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { allCommands } from '../../../core/catalog/catalog';
import { HANDLERS } from '../../../engine/commands/families';

test('the manual lists exactly the commands that have no handler', () => {
  const section = readFileSync('docs/engine.md', 'utf8')
    .split(/^## /m)
    .find((text) => text.startsWith('Commands that are not implemented'));
  const listed = [...(section ?? '').matchAll(/`(.+?)`/g)].map(([, name]) => name.toLowerCase().replace(' ', '|'));
  const missing = allCommands().filter(({ name, subcommands }) => !HANDLERS[name] && !subcommands);
  expect(listed.sort()).toEqual(missing.map(({ name }) => name).sort());
});
