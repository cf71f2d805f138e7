// Has the built CLI write its V8 code caches, by using it in typical ways. See core/load-bundle.ts.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';

/** Enough of code-cache.lua for the linter to start its second thread. */
const COPIES = 100;

const RATE_LIMIT = ['run', 'rate-limit.lua', 'requests', ',', '3', '1000'];

/** An application for `serve`: the CLI itself, with the server's address added. */
const AGAINST_SERVER = `
  const args = [...process.argv.slice(1), '--url', process.env.REDIS_URL];
  require('node:child_process').execFileSync(process.execPath, args, { stdio: 'inherit' });`;

/** Plays an editor that stops at a breakpoint, looks at the variables, and goes on to the end. */
function debug(adapter, folder) {
  const program = path.join(folder, 'rate-limit.lua');
  let seq = 0;
  const send = (command, args = {}) => {
    const json = JSON.stringify({ seq: ++seq, type: 'request', command, arguments: args });
    adapter.stdin.write(`Content-Length: ${Buffer.byteLength(json)}\r\n\r\n${json}`);
  };
  send('initialize', { adapterID: 'redis-lua', pathFormat: 'path' });
  send('launch', { program, keys: ['requests'], args: ['3', '1000'] });
  send('setBreakpoints', { source: { path: program }, breakpoints: [{ line: 1 }] });
  send('configurationDone');
  const answers = {
    stopped: () => send('stackTrace', { threadId: 1 }),
    stackTrace: () => send('scopes', { frameId: 1 }),
    scopes: () => send('continue', { threadId: 1 }),
    terminated: () => adapter.stdin.end(),
  };
  adapter.stdout.on('data', (data) => {
    for (const [, name] of `${data}`.matchAll(/"(?:event|command)":"(\w+)"/g)) answers[name]?.();
  });
}

/** Each use runs in a copy of examples/, and must print its `proof`. */
function typicalUses(copies, cli) {
  const served = (...args) => ['--', process.execPath, '-e', AGAINST_SERVER, cli, ...args];
  return [
    { args: ['--help'], proof: /^Usage/ },
    { args: ['lint'], proof: / in \d+ scripts/ },
    // The examples are too simple to reach most of the analysis and the rules.
    { args: ['lint', copies], proof: new RegExp(` in ${COPIES} scripts`) },
    { args: ['test', '--coverage'], proof: /\d+ passed/ },
    { args: [...RATE_LIMIT, '--setup', 'rate-limit.setup', '--trace'], proof: /\(integer\)/ },
    { args: 'run leaderboard.lua lap-times , otter 1 --setup leaderboard.setup'.split(' '), proof: /otter/ },
    { args: ['serve', '--coverage', ...served(...RATE_LIMIT)], proof: /rate-limit\.lua +[1-9]/ },
    { args: ['serve', ...served(...RATE_LIMIT, '--dry-run')], proof: /\(integer\)/ },
    { args: ['dap'], drive: debug, proof: /"event":"stopped"/ },
  ];
}

export async function writeCodeCaches(root) {
  const cli = path.join(root, 'dist/cli.js');
  const folder = mkdtempSync(path.join(tmpdir(), 'redis-lua-build-'));
  const [cwd, copies] = ['examples', 'copies'].map((name) => path.join(folder, name));
  cpSync(path.join(root, 'examples'), cwd, { recursive: true });
  for (let at = 0; at < COPIES; at++) cpSync(path.join(root, 'scripts/code-cache.lua'), path.join(copies, `${at}.lua`));
  const env = { ...process.env, REDIS_LUA_WRITE_CODE_CACHE: '1', REDISCLI_AUTH: undefined, NO_COLOR: '1' };
  try {
    for (const { args, drive, proof } of typicalUses(copies, cli)) {
      const child = spawn(process.execPath, [cli, ...args], { cwd, env, timeout: 60_000 });
      let output = '';
      for (const stream of [child.stdout, child.stderr]) stream.on('data', (data) => (output += data));
      drive?.(child, cwd);
      const [code] = await once(child, 'close');
      // Exit code 1 is for findings and failed cases, which some examples are there to show.
      if ((code !== 0 && code !== 1) || !proof.test(output))
        throw new Error(`redis-lua ${args.join(' ')} did not work, so its code cannot be cached:\n${output}`);
    }
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
