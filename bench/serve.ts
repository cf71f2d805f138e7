// An application's tests under `serve --coverage`, against the same with no coverage.
import { match } from 'node:assert';
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { bundlePath } from '../core/bundle-path';
import { type Comparison, timeInTurns } from './comparison';

const MODULES = path.join(__dirname, '../node_modules');

const APPLICATION = `const { Queue, Worker } = require('bullmq');
const connection = { url: process.env.REDIS_URL };
let left = Number(process.argv[2]);
new Queue('q', { connection }).addBulk(Array.from({ length: left }, () => ({ name: 'job', data: {} })));
new Worker('q', async () => 1, { connection }).on('completed', () => --left || process.exit());`;

export async function measure(): Promise<Comparison[]> {
  const cwd = mkdtempSync(path.join(tmpdir(), 'redis-lua-bench-'));
  const filter = (file: string): boolean => !/\.(js|map)$/.test(file);
  cpSync(path.join(MODULES, 'bullmq/dist/cjs/commands'), path.join(cwd, 'commands'), { recursive: true, filter });
  writeFileSync(path.join(cwd, 'app.js'), APPLICATION);
  const serve = (jobs: number, ...options: string[]): string =>
    execFileSync(
      process.execPath,
      [bundlePath('cli'), 'serve', ...options, '--', process.execPath, 'app.js', `${jobs}`],
      {
        cwd,
        env: { ...process.env, NODE_PATH: MODULES },
        encoding: 'utf8',
      },
    );
  try {
    const comparisons: Comparison[] = [];
    for (const jobs of [100, 5000]) {
      const ours = (): void => match(serve(jobs, '--coverage'), /moveToFinished\S+ +[1-9]/);
      const { covered, plain } = await timeInTurns({ covered: ours, plain: () => serve(jobs) }, 3);
      comparisons.push({ job: `${jobs} BullMQ jobs under --coverage`, ours: covered, peers: { 'no coverage': plain } });
    }
    return comparisons;
  } finally {
    rmSync(cwd, { recursive: true });
  }
}
