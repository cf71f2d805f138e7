import { type ChildProcess, fork, spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { buildSync } from 'esbuild';
import { Redis } from 'ioredis';
import { freePort, startRedis } from '../../test/support/redis-server';
import { type ScriptJob, type Timing, timeJob } from './job';

const ROOT = path.join(__dirname, '../..');
const HOST = path.join(ROOT, 'dist/bench/host.js');

export interface Contestant {
  time(job: ScriptJob): Promise<Timing>;
  stop(): unknown;
}

/** The engine is timed as it ships: in a bundle. */
export function buildHost(): void {
  const entryPoints = [path.join(__dirname, 'host.ts')];
  const external = ['js-redis-server', 'ioredis-mock'];
  buildSync({ entryPoints, external, outfile: HOST, bundle: true, platform: 'node', target: 'node20' });
}

async function nextMessage<T>(child: ChildProcess): Promise<T> {
  return (await once(child, 'message'))[0];
}

export async function inProcess(name: string): Promise<Contestant> {
  const child = fork(HOST, [name], { execArgv: [] });
  await nextMessage(child);
  return {
    time(job: ScriptJob): Promise<Timing> {
      child.send(job);
      return nextMessage(child);
    },
    stop: () => child.kill(),
  };
}

function overTcp(port: number, stopServer: () => unknown): Contestant {
  const client = new Redis({ host: '127.0.0.1', port });
  return {
    time: (job) => timeJob(([name, ...args]) => client.call(name, args), job),
    stop(): unknown {
      client.disconnect();
      return stopServer();
    },
  };
}

export async function realRedis(): Promise<Contestant> {
  const server = await startRedis();
  return overTcp(server.port, server.stop);
}

export async function ourListener(): Promise<Contestant> {
  const port = await freePort();
  const child = spawn(process.execPath, [path.join(ROOT, 'dist/cli.js'), 'serve', '--port', String(port)]);
  await once(child.stdout, 'data');
  return overTcp(port, () => child.kill());
}

export async function peerListener(): Promise<Contestant> {
  const child = fork(HOST, ['js-redis-server listener'], { execArgv: [] });
  return overTcp(await nextMessage(child), () => child.kill());
}
