// One contestant in a process of its own, so that none shares a heap, compiled code or a patched fengari.
import { toResp2 } from '../../core/reply';
import { type ScriptJob, type Send, timeJob } from './job';

const IN_PROCESS: Record<string, () => Promise<Send>> = {
  async ours(): Promise<Send> {
    const { Engine } = await import('../../engine/engine');
    const engine = new Engine({ clock: Date.now, seed: 1 });
    const connection = engine.connect();
    return (argv) => toResp2(engine.execute(connection, argv));
  },
  async 'js-redis-server'(): Promise<Send> {
    const client = await (await import('js-redis-server')).createInMemoryClient();
    return ([name, ...args]) => client.command(name, ...args);
  },
  async 'ioredis-mock'(): Promise<Send> {
    const Mock = require('ioredis-mock') as new () => Record<string, (...args: string[]) => unknown>;
    const client = new Mock();
    return ([name, ...args]) => client[name](...args);
  },
};

async function main(name: string): Promise<void> {
  process.on('disconnect', () => process.exit());
  if (name === 'js-redis-server listener') {
    const { createRedisMock } = await import('js-redis-server');
    process.send?.((await createRedisMock()).port);
    return;
  }
  const send = await IN_PROCESS[name]();
  process.on('message', async (job: ScriptJob) => {
    process.send?.(await timeJob(send, job).catch((error: unknown) => ({ ms: Number.NaN, reply: String(error) })));
  });
  process.send?.('ready');
}

main(process.argv[2]);
