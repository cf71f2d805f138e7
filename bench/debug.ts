import { deepStrictEqual } from 'node:assert';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { bundlePath } from '../core/bundle-path';
import { loadRunnable } from '../core/script/load';
import { EmbeddedTarget } from '../runner/embedded/embedded-target';
import { DapClient } from '../test/support/dap-client';
import { type Comparison, median, timeInTurns } from './comparison';

/** Each ends in a line of its own, for the breakpoint. */
const WORKLOADS = {
  arithmetic: 'local n = 0\nfor i = 1, 3e6 do\n  n = (n + i * 2) % 1000\nend\nreturn 1',
  'calls and tables': [
    'local function entry(i)',
    "  return { id = i, name = 'n' .. i }",
    'end',
    'local all = {}',
    'for i = 1, 3e5 do',
    '  all[i % 1000 + 1] = entry(i)',
    'end',
    'return 1',
  ].join('\n'),
  commands: [
    'for i = 1, 1e5 do',
    "  redis.call('HINCRBY', 'h' .. i % 100, 'f', 1)",
    "  redis.call('GET', 'k')",
    'end',
    'return 1',
  ].join('\n'),
};

async function launched(folder: string, config: object, line: number): Promise<DapClient> {
  const dap = new DapClient(folder);
  await dap.initialize();
  await Promise.all([dap.ask('launch', { program: 'a.lua', ...config }), dap.breakAt('a.lua', line)]);
  return dap;
}

async function elapsed(job: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await job();
  return performance.now() - start;
}

/** Each run has a new thread, as a debug session has. */
async function toBreakpoint(folder: string, name: string, source: string): Promise<Comparison> {
  const file = path.join(folder, 'a.lua');
  writeFileSync(file, source);
  const line = source.split('\n').length;
  const [debugged, plain]: number[][] = [[], []];
  for (let round = 0; round < 5; round++) {
    const dap = await launched(folder, {}, line);
    debugged.push(await elapsed(async () => deepStrictEqual(await dap.run(), `breakpoint a.lua:${line}`)));
    await dap.close();
    const target = new EmbeddedTarget();
    const callee = { kind: 'script', script: loadRunnable(file) } as const;
    await target.load(callee.script);
    const request = { callee, keys: [], args: [], timeoutMs: 60_000 };
    plain.push(await elapsed(async () => deepStrictEqual((await target.run(request)).reply, 1)));
    await target.close();
  }
  return { job: `run to a breakpoint: ${name}`, ours: median(debugged), peers: { 'plain run': median(plain) } };
}

async function toFirstStop(folder: string): Promise<Comparison> {
  writeFileSync(path.join(folder, 'a.lua'), "local n = redis.call('INCR', 'k')\nreturn n");
  const run = async (): Promise<void> => {
    const output = execFileSync(process.execPath, [bundlePath('cli'), 'run', 'a.lua'], { cwd: folder });
    deepStrictEqual(`${output}`, '(integer) 1\n');
  };
  const [debugged, plain]: number[][] = [[], []];
  for (let round = 0; round < 15; round++) {
    const start = performance.now();
    const dap = await launched(folder, {}, 2);
    deepStrictEqual(await dap.run(), 'breakpoint a.lua:2');
    debugged.push(performance.now() - start);
    await dap.close();
    plain.push(await elapsed(run));
  }
  return {
    job: 'start the adapter, and launch to the first stop',
    ours: median(debugged),
    peers: { 'redis-lua run': median(plain) },
  };
}

/** A step as an editor makes it: with the stack, the locals, and the keys that are listed at once. */
async function steps(folder: string): Promise<Comparison> {
  const fill = "for i = 1, ARGV[1] do redis.call('SET', 'k' .. i, i) end";
  writeFileSync(path.join(folder, 'a.lua'), "while true do\n  redis.call('INCR', 'k1')\nend");
  const among = async (keys: number): Promise<DapClient> => {
    const dap = await launched(folder, { setup: [`EVAL "${fill}" 0 ${keys}`] }, 2);
    await dap.run();
    return dap;
  };
  const step = async (dap: DapClient): Promise<void> => {
    await dap.go('next');
    await dap.values('Locals');
    const [first] = await dap.children(await dap.scope('Keyspace'), { count: 10 });
    deepStrictEqual(first.name, 'k1');
  };
  const [many, few] = [await among(100_000), await among(10)];
  const times = await timeInTurns({ many: () => step(many), few: () => step(few) }, 300);
  await Promise.all([many.close(), few.close()]);
  return { job: 'a step among 100,000 keys', ours: times.many, peers: { 'among 10 keys': times.few } };
}

/** A debugged script is interpreted, where a plain run is compiled. The aims are 0.33 for the launch and 0.5 for a step. */
export async function measure(): Promise<Comparison[]> {
  const folder = mkdtempSync(path.join(tmpdir(), 'debug-bench-'));
  const comparisons: Comparison[] = [];
  for (const [name, source] of Object.entries(WORKLOADS)) comparisons.push(await toBreakpoint(folder, name, source));
  comparisons.push(await toFirstStop(folder), await steps(folder));
  rmSync(folder, { recursive: true });
  return comparisons;
}
