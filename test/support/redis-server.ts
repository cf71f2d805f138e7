import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { type Program, programPath } from './programs';

export interface RedisServer {
  port: number;
  url: string;
  folder: string;
  stop(): Promise<void>;
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await new Promise((resolve) => server.close(resolve));
  return port;
}

export interface Options {
  program?: Program;
  /** More lines for the configuration file. */
  config?: string[];
  args?: string[];
}

/** Starts a real server of our own on a free loopback port. */
export async function startRedis({ program = 'redis', config = [], args = [] }: Options = {}): Promise<RedisServer> {
  const port = await freePort();
  const folder = mkdtempSync(path.join(tmpdir(), 'redis-'));
  const file = path.join(folder, 'redis.conf');
  const persistence = args.includes('--sentinel') ? [] : ['save ""'];
  writeFileSync(file, [`port ${port}`, 'bind 127.0.0.1', ...persistence, ...config, ''].join('\n'));
  const child = spawn(programPath(program), [file, ...args], { cwd: folder, stdio: ['ignore', 'pipe', 'inherit'] });
  const kill = () => child.kill('SIGKILL');
  process.once('exit', kill);
  const exited = once(child, 'exit');
  await new Promise<void>((resolve, reject) => {
    let log = '';
    child.stdout.on('data', (data) => {
      log = (log + data).slice(-2000);
      if (/ready to accept connections|Sentinel ID is/i.test(log)) resolve();
    });
    exited.then(() => reject(new Error(`${program} did not start:\n${log}`)), reject);
  });
  return {
    port,
    url: `redis://127.0.0.1:${port}`,
    folder,
    async stop() {
      process.off('exit', kill);
      kill();
      await exited;
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
