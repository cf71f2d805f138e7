import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { Worker } from 'node:worker_threads';

/** Typical uses of the CLI, in examples/. The code that they run is what gets cached. */
const USES = [
  '--help',
  'dap',
  'lint',
  'test',
  'run rate-limit.lua requests , 3 1000 --setup rate-limit.setup --trace',
  'run leaderboard.lua lap-times , otter 1 --setup leaderboard.setup',
];

/** The CLI ends these from outside, when they cannot write. So each is only loaded, and then exits by itself. */
const THREADS = ['case-worker', 'debug-worker'];

/** Has the built CLI write its V8 code caches. See core/load-bundle.ts. */
export function writeCodeCaches(root) {
  const env = { ...process.env, REDIS_LUA_WRITE_CODE_CACHE: '1' };
  for (const use of USES) {
    spawnSync(process.execPath, [path.join(root, 'dist/cli.js'), ...use.split(' ')], {
      cwd: path.join(root, 'examples'),
      env,
      stdio: 'ignore',
    });
  }
  const loadAndExit = `require(${JSON.stringify(path.join(root, 'dist/thread.js'))}); process.exit();`;
  for (const name of THREADS)
    new Worker(loadAndExit, { eval: true, argv: [name], env, workerData: new SharedArrayBuffer(4) });
}
