import { execFileSync, execSync } from 'node:child_process';
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { lacks, programPath } from './support/programs';

const source = mkdtempSync(path.join(tmpdir(), 'redis lua '));
const folder = mkdtempSync(path.join(tmpdir(), 'redis lua '));
const shell = (command: string, cwd: string) => execSync(command, { cwd, encoding: 'utf8', stdio: 'pipe' }).trim();
// From a copy with no scripts: npm 10 runs `prepare` even under --ignore-scripts, and other tests are using dist/.
const manifest = { ...JSON.parse(readFileSync('package.json', 'utf8')), scripts: {} };

beforeAll(() => {
  writeFileSync(path.join(source, 'package.json'), JSON.stringify(manifest));
  cpSync('dist', path.join(source, 'dist'), { recursive: true });
  writeFileSync(path.join(folder, 'package.json'), '{}');
  writeFileSync(path.join(folder, 'sum.lua'), "return redis.call('INCRBY', KEYS[1], ARGV[1] + ARGV[2])");
  writeFileSync(path.join(folder, 'sum.test.yaml'), 'cases: [{ name: adds, keys: [k], args: [1, 2], reply: 3 }]');
  const archive = shell(`npm pack --silent --pack-destination "${folder}"`, source);
  shell(`npm install --offline --no-audit --no-fund ./${archive}`, folder);
});

afterAll(() => {
  for (const made of [source, folder]) rmSync(made, { recursive: true });
});

test('the packed package installs elsewhere with no dependencies, and runs a script', () => {
  expect(shell('npx --no redis-lua run sum.lua k , 40 2', folder)).toBe('(integer) 42');
});

const NODES = ['node-20.12', 'node-22', 'node-24'] as const;

test.skipIf(lacks(...NODES)).each(NODES)('the same package runs, lints and tests under %s', (node) => {
  const program = path.join(folder, 'node_modules', manifest.name, manifest.bin['redis-lua']);
  const cli = (line: string) =>
    execFileSync(programPath(node), [program, ...line.split(' ')], { cwd: folder, encoding: 'utf8' });
  expect(cli('run sum.lua k , 40 2')).toBe('(integer) 42\n');
  expect(cli('lint sum.lua --format json')).toMatch(/^\[/);
  expect(cli('test --coverage')).toMatch(/1 passed/);
});

test('`engines` names the oldest Node that is tested', () => {
  expect(manifest.engines.node).toBe(NODES[0].replace('node-', '>='));
});

test('dist/ holds fengari once', () => {
  const maps = readdirSync('dist').filter((name) => name.endsWith('.map'));
  const holders = maps.filter((name) => readFileSync(path.join('dist', name), 'utf8').includes('fengari/src/lvm.js'));
  expect(holders).toEqual(['engine.js.map']);
});
