import { execFileSync, execSync } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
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

test('the steps that the manual gives for CI work', () => {
  const steps = [...readFileSync('docs/linting.md', 'utf8').matchAll(/^- run: (.*)/gm)].map(([, step]) => step);
  const archive = `${manifest.name}-${manifest.version}.tgz`;
  cpSync(path.join(folder, archive), path.join(folder, 'tools', archive));
  const prefix = path.join(source, 'global');
  const PATH = [path.join(prefix, 'bin'), process.env.PATH].join(path.delimiter);
  const env = { ...process.env, PATH, npm_config_prefix: prefix, npm_config_offline: 'true' };
  for (const step of steps) execSync(step, { cwd: folder, env, stdio: 'pipe' });
  expect(readFileSync(path.join(folder, 'report.xml'), 'utf8')).toContain('tests="1" failures="0"');
});

test.skipIf(lacks('unzip'))(
  'with a repository, each image and link of the Marketplace page leads to a file in it',
  () => {
    const vsix = path.join(source, 'extension.vsix');
    const repository = 'https://github.com/OWNER/NAME';
    execFileSync(process.execPath, ['scripts/package.mjs', vsix, '--repository', repository], { stdio: 'pipe' });
    const page = execFileSync(programPath('unzip'), ['-p', vsix, 'extension/readme.md'], { encoding: 'utf8' });
    const targets = [...page.replace(/```.*?```/gs, '').matchAll(/(!?)\[[^\]]*\]\(([^)#]+)/g)];
    expect(targets.some(([, image]) => image)).toBe(true);
    for (const [, image, target] of targets) {
      const base = `${repository}/${image ? 'raw' : 'blob'}/HEAD/`;
      expect([target.slice(0, base.length), existsSync(target.slice(base.length))]).toEqual([base, true]);
    }
  },
);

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

test.each(['cli-main', 'cli-lint', 'extension', 'server'])('%s starts without the engine', (name) => {
  expect(readFileSync(`dist/${name}.js`, 'utf8')).not.toContain('./engine.js');
});

test('the engine is all ASCII, which V8 holds in half the memory and reads faster', () => {
  // esbuild escapes all but regular expressions: write \u2026 in those.
  expect(readFileSync('dist/engine.js', 'latin1').match(/.{20}[\x80-\xff]/)?.[0]).toBeUndefined();
});
