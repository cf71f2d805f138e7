import { spawnSync } from 'node:child_process';
import path from 'node:path';

/** Typical uses of the CLI, in examples/. The code that they run is what gets cached. */
const USES = [
  '--help',
  'dap',
  'lint',
  // The examples are too simple to reach most of the analysis. More files would change V8's flags, and spoil the cache.
  'lint ../node_modules/bullmq/dist/esm/commands/moveToFinished-14.lua',
  'test',
  'run rate-limit.lua requests , 3 1000 --setup rate-limit.setup --trace',
  'run leaderboard.lua lap-times , otter 1 --setup leaderboard.setup',
];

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
}
