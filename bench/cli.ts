import { deepStrictEqual, match } from 'node:assert';
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { bundlePath } from '../core/bundle-path';
import { type Comparison, timeInTurns } from './comparison';

const EXAMPLES = path.join(__dirname, '..', 'examples');

function node(...args: string[]): string {
  return execFileSync(process.execPath, args, { cwd: EXAMPLES, encoding: 'utf8' });
}

/** Start-up against a bare Node. The aims are ratios of at least 0.5 for --help, and 0.33 for a run. */
export async function measure(): Promise<Comparison[]> {
  const cli = bundlePath('cli');
  const run = ['run', 'add-if-exists.lua', 'post:11:tags', ',', 'new', '--setup', 'add-if-exists.setup'];
  const times = await timeInTurns(
    {
      bare: () => node('-e', '0'),
      help: () => match(node(cli, '--help'), /^Usage/),
      run: () => deepStrictEqual(node(cli, ...run), '(integer) 1\n'),
    },
    21,
  );
  const peers = { 'node -e 0': times.bare };
  return [
    { job: 'redis-lua --help', ours: times.help, peers },
    { job: 'redis-lua run, a small script with setup', ours: times.run, peers },
  ];
}
