import { match } from 'node:assert';
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { bundlePath } from '../core/bundle-path';
import { type Comparison, timeInTurns } from './comparison';

interface BenchCase {
  script: string;
  setup: string[][];
  keys: string[];
  args: string[];
  reply: unknown;
  after: [command: string[], reply: unknown];
}

/** Cases for the examples that ioredis-mock can run. */
const MAKERS: ((n: number) => BenchCase)[] = [
  (n) => ({
    script: 'queue-url',
    setup: [['SADD', 'crawled', `/old/${n}`]],
    keys: ['crawled', 'queue'],
    args: [`/new/${n}`],
    reply: 1,
    after: [['LLEN', 'queue'], 1],
  }),
  (n) => ({
    script: 'pay-debt',
    setup: [['MSET', 'balance', `${n + 100}`, 'debt', '45']],
    keys: ['balance', 'debt'],
    args: ['30'],
    reply: [n + 70, 15],
    after: [['GET', 'debt'], '15'],
  }),
  (n) => ({
    script: 'decrease-score',
    setup: [['ZADD', 'scores', `${n + 10}`, 'otter', '7', 'badger']],
    keys: ['scores'],
    args: ['otter', '3'],
    reply: `${n + 7}`,
    after: [['ZCARD', 'scores'], 2],
  }),
];

function toYaml({ setup, keys, args, reply, after }: BenchCase, n: number): string {
  return `  - name: case ${n}
    setup:
${setup.map((command) => `      - ${command.join(' ')}`).join('\n')}
    keys: [${keys.join(', ')}]
    args: [${args.join(', ')}]
    reply: ${JSON.stringify(reply)}
    after:
      ${after[0].join(' ')}: ${JSON.stringify(after[1])}
`;
}

function writeCases(folder: string, count: number): void {
  const cases = Array.from({ length: count }, (_, n) => MAKERS[n % MAKERS.length](n));
  const scripts: Record<string, string> = {};
  mkdirSync(folder);
  for (const { script } of cases.slice(0, MAKERS.length)) {
    scripts[script] = readFileSync(path.join(__dirname, '..', 'examples', `${script}.lua`), 'utf8');
    const own = cases.filter((testCase) => testCase.script === script);
    writeFileSync(path.join(folder, `${script}.lua`), scripts[script]);
    writeFileSync(path.join(folder, `${script}.test.yaml`), `cases:\n${own.map(toYaml).join('')}`);
  }
  writeFileSync(path.join(folder, 'cases.json'), JSON.stringify({ scripts, cases }));
}

/** Whole processes, with their start. */
export async function measure(): Promise<Comparison[]> {
  const root = mkdtempSync(path.join(tmpdir(), 'cases-'));
  const comparisons: Comparison[] = [];
  try {
    for (const count of [1000, 10_000]) {
      const cwd = path.join(root, `${count}`);
      writeCases(cwd, count);
      const node = (...args: string[]): void =>
        match(execFileSync(process.execPath, args, { cwd, encoding: 'utf8' }), new RegExp(`^${count} passed`, 'm'));
      const { ours, mock } = await timeInTurns(
        {
          ours: () => node(bundlePath('cli'), 'test'),
          mock: () => node(path.join(__dirname, 'peers', 'mock-cases.mjs'), 'cases.json'),
        },
        count > 1000 ? 1 : 5,
      );
      comparisons.push({ job: `redis-lua test, ${count} cases`, ours, peers: { 'ioredis-mock': mock } });
    }
  } finally {
    rmSync(root, { recursive: true });
  }
  return comparisons;
}
