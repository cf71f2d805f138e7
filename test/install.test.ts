import { execSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { folderWith } from './support/cli';

test('the packed package installs elsewhere with no dependencies, and runs a script', () => {
  const { folder } = folderWith({ 'package.json': '{}', 'sum.lua': 'return ARGV[1] + ARGV[2]' });
  const shell = (command: string, cwd?: string) => execSync(command, { cwd, encoding: 'utf8', stdio: 'pipe' }).trim();
  // From a copy with no scripts: npm 10 runs `prepare` even under --ignore-scripts, and other tests are using dist/.
  const manifest = { ...JSON.parse(readFileSync('package.json', 'utf8')), scripts: {} };
  const source = folderWith({ 'package.json': JSON.stringify(manifest) }).folder;
  cpSync('dist', path.join(source, 'dist'), { recursive: true });
  const archive = shell(`npm pack --silent --pack-destination "${folder}"`, source);
  shell(`npm install --offline --no-audit --no-fund ./${archive}`, folder);
  expect(shell('npx --no redis-lua run sum.lua , 40 2', folder)).toBe('(integer) 42');
});
