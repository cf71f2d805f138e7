import { execSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { folderWith } from './support/cli';

test('the packed package installs elsewhere with no dependencies, and runs a script', () => {
  const { folder } = folderWith({ 'package.json': '{}', 'sum.lua': 'return ARGV[1] + ARGV[2]' });
  const shell = (command: string, cwd?: string) => execSync(command, { cwd, encoding: 'utf8', stdio: 'pipe' }).trim();
  const archive = shell(`npm pack --ignore-scripts --silent --pack-destination "${folder}"`);
  shell(`npm install --offline --no-audit --no-fund ./${archive}`, folder);
  expect(shell('npx --no redis-lua run sum.lua , 40 2', folder)).toBe('(integer) 42');
});
