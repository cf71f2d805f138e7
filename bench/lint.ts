import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { bundlePath } from '../core/bundle-path';
import { count } from '../core/display';
import { loadRunnable } from '../core/script/load';
import { startLanguageServer, uriOf } from '../test/support/language-client';
import { programPath } from '../test/support/programs';
import { type Comparison, timeInTurns } from './comparison';

const BULLMQ = path.join(__dirname, '../node_modules/bullmq/dist/esm/commands');
const GLOBALS = ['redis', 'KEYS', 'ARGV', 'cjson', 'cmsgpack', 'struct', 'bit'];

const lineCount = (text: string): number => text.split('\n').length;

/** Each tool must get as far as reporting on the scripts. */
function command(folder: string, proof: RegExp, program: string, ...args: string[]): () => void {
  return () => {
    const { stdout, stderr } = spawnSync(program, args, { cwd: folder, encoding: 'utf8', maxBuffer: 2 ** 28 });
    if (!proof.test(stdout)) throw new Error(`${program} gave no report: ${stderr}${stdout.slice(-500)}`);
  };
}

/** Joins scripts into one, which runs the one that its first argument names. */
function dispatcher(scripts: string[]): string {
  return scripts.map((script, at) => `if ARGV[1] == '${at}' then\n${script}\nend\n`).join('');
}

/** bullmq's scripts with their includes resolved, so that each tool reads the same lines. */
async function lintFolder(folder: string, scripts: string[], lines: number, fileCount?: number): Promise<Comparison> {
  // A repository of its own, or the folders beside it would be searched for scripts that include these.
  mkdirSync(path.join(folder, '.git'), { recursive: true });
  const chosen: string[] = [];
  for (let written = 0; written < lines; written += lineCount(chosen[chosen.length - 1]))
    chosen.push(scripts[chosen.length % scripts.length]);
  const files = fileCount
    ? Array.from({ length: fileCount }, (_, file) => dispatcher(chosen.filter((_, at) => at % fileCount === file)))
    : chosen;
  for (const [at, text] of files.entries()) writeFileSync(path.join(folder, `${at}.lua`), text, 'latin1');
  writeFileSync(path.join(folder, 'selene.toml'), 'std = "redis"\n');
  writeFileSync(
    path.join(folder, 'redis.yml'),
    `base: lua51\nglobals:\n${GLOBALS.map((name) => `  ${name}:\n    any: true\n`).join('')}`,
  );
  const { ours, ...peers } = await timeInTurns(
    {
      ours: command(folder, / in [\d,]+ script/, process.execPath, bundlePath('cli'), 'lint'),
      luacheck: command(folder, /Total:/, programPath('luacheck'), '.', '--std', 'lua51', '--read-globals', ...GLOBALS),
      selene: command(folder, /parse errors/, programPath('selene'), '.'),
    },
    lines > 100_000 ? 1 : 15,
  );
  return { job: `lint ${lines.toLocaleString('en')} lines in ${count(files.length, 'file')}`, ours, peers };
}

/** From an edit that adds a mistake until the diagnostics that name it. */
async function keystroke(folder: string, script: string): Promise<Comparison> {
  mkdirSync(folder);
  const uri = uriOf(path.join(folder, 'script.lua'));
  const peer = [programPath('lua-language-server'), `--logpath=${folder}-log`, `--metapath=${folder}-meta`];
  const servers = await Promise.all([startLanguageServer(folder), startLanguageServer(folder, peer)]);
  let edits = 0;
  const [ours, theirs] = servers.map((server) => () => {
    const name = `misspelt${++edits}`;
    const shown = server.show(uri, `${name}()\n${script}`);
    return shown.diagnostics((found) => found.some(({ message }) => String(message).includes(name)));
  });
  try {
    const { us, ...peers } = await timeInTurns({ us: ours, 'lua-language-server': theirs }, 30);
    return { job: `keystroke to diagnostics, ${lineCount(script)} lines`, ours: us, peers };
  } finally {
    for (const server of servers) server.stop();
  }
}

async function sparseWorkspace(folder: string, script: string): Promise<Comparison> {
  const fillers = {
    ts: 'export const value = "text";\n',
    py: 'value = "text"\n',
    lua: 'local value = 1\n',
    md: 'Text.\n',
  };
  for (let index = 0; index < 2500; index++) {
    const inner = path.join(folder, `${index % 25}`, `${index % 500}`);
    mkdirSync(inner, { recursive: true });
    for (const [ending, line] of Object.entries(fillers))
      writeFileSync(path.join(inner, `${index}.${ending}`), line.repeat(100));
    if (index % 500 === 0) writeFileSync(path.join(inner, `script${index}.lua`), script, 'latin1');
  }
  const { ours } = await timeInTurns(
    { ours: command(folder, / in 5 scripts/, process.execPath, bundlePath('cli'), 'lint') },
    3,
  );
  return { job: 'lint 5 scripts among 10,000 files', ours, peers: {} };
}

export async function measure(): Promise<Comparison[]> {
  const names = readdirSync(BULLMQ).filter((name) => name.endsWith('.lua'));
  const scripts = names.map((name) => loadRunnable(path.join(BULLMQ, name)).bytes);
  const [medium] = scripts.toSorted((a, b) => Math.abs(lineCount(a) - 600) - Math.abs(lineCount(b) - 600));
  const root = mkdtempSync(path.join(os.tmpdir(), 'redis-lua-'));
  // A name that a script lacks is looked for in its repository, which must not be all of the temporary folder.
  mkdirSync(path.join(root, '.git'));
  try {
    return [
      await lintFolder(path.join(root, 'usual'), scripts, 20_000),
      await lintFolder(path.join(root, 'few'), scripts, 20_000, 4),
      await lintFolder(path.join(root, 'one'), scripts, 20_000, 1),
      await lintFolder(path.join(root, 'large'), scripts, 200_000),
      await keystroke(path.join(root, 'editor'), medium),
      await sparseWorkspace(path.join(root, 'sparse'), medium),
    ];
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}
