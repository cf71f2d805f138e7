// Applications, unchanged, against an attached debugger.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import type { DapClient } from '../support/dap-client';
import { lacks } from '../support/programs';
import { freePort } from '../support/redis-server';
import { adapterIn } from './sessions';

const NODE_PATH = path.resolve('node_modules');
const SCRIPTS = {
  'lua/take.lua': '-- Takes from a stock.\n-- import stock\n\nreturn take(KEYS[1], ARGV[1])\n',
  'lua/stock.lua':
    "local function take(key, n)\n\n  -- It may go below zero.\n  return redis.call('DECRBY', key, n)\nend\n",
};

/** Gives the application's exit code. */
async function start(dap: DapClient, command: string[], scripts?: string[]) {
  const port = await freePort();
  await dap.ask('attach', { port, scripts });
  await dap.ask('configurationDone');
  const env = { ...process.env, NODE_PATH, REDIS_URL: `redis://127.0.0.1:${port}` };
  const child = spawn(command[0], command.slice(1), { cwd: dap.folder, env, stdio: 'inherit' });
  onTestFinished(() => void child.kill());
  return (await once(child, 'exit'))[0];
}

test('bullmq stops at a breakpoint in an included file', async () => {
  const app = `const { Queue } = require('bullmq');
    new Queue('q', { connection: { url: process.env.REDIS_URL } }).add('mail', {}).then(() => process.exit());`;
  const dap = await adapterIn({ 'app.js': app });
  const commands = path.join(NODE_PATH, 'bullmq/dist/cjs/commands');
  const include = path.join(commands, 'includes/storeJob.lua');
  const line =
    readFileSync(include, 'utf8')
      .split('\n')
      .findIndex((text) => text.includes('"HMSET"')) + 1;
  await dap.breakAt(include, line);
  const exitCode = start(dap, [process.execPath, 'app.js'], [path.join(commands, '..')]);
  expect([await dap.rest(), await dap.evaluate('name')]).toEqual([`breakpoint storeJob.lua:${line}`, '"mail"']);
  const { source, line: callLine } = (await dap.frames()).at(-1);
  expect(source.name).toMatch(/^addStandardJob-\d+\.lua$/);
  expect(readFileSync(source.path, 'utf8').split('\n')[callLine - 1]).toContain('storeJob(');
  expect(dap.console.join('\n')).toMatch(/commands.addStandardJob-\d+\.lua bull:q:/);
  await dap.ask('continue');
  expect(await exitCode).toBe(0);
});

async function stopsInInclude(files: Record<string, string>, command: string[]) {
  const dap = await adapterIn({ ...SCRIPTS, ...files });
  await dap.breakAt('lua/stock.lua', 4);
  const exitCode = start(dap, command);
  expect([await dap.rest(), await dap.values('Locals')]).toEqual(['breakpoint stock.lua:4', { key: '"k"', n: '"2"' }]);
  expect((await dap.frames())[0].source.path).toBe(path.join(dap.folder, 'lua/stock.lua'));
  await dap.ask('continue');
  expect(await exitCode).toBe(0);
}

test('a breakpoint stops an application on node-redis that expands includes of its own, and joins the lines', async () => {
  const app = `const { createClient } = require('@redis/client');
    const read = (name) => require('fs').readFileSync('lua/' + name + '.lua', 'utf8');
    const script = read('take').replace(/-- import (\\w+)/, (_, name) => read(name)).replace(/--.*|\\n/g, ' ');
    createClient({ url: process.env.REDIS_URL }).connect()
      .then((client) => client.eval(script, { keys: ['k'], arguments: ['2'] }))
      .then((left) => process.exit(left + 2));`;
  await stopsInInclude({ 'app.js': app }, [process.execPath, 'app.js']);
});

test.skipIf(lacks('redis-py'))(
  'a breakpoint stops an application on redis-py that pastes a helper before its script',
  async () => {
    const app = [
      'import os, sys, redis',
      "script = open('lua/stock.lua').read() + open('lua/take.lua').read()",
      "take = redis.from_url(os.environ['REDIS_URL']).register_script(script)",
      "sys.exit(take(keys=['k'], args=[2]) + 2)",
    ];
    await stopsInInclude({ 'app.py': app.join('\n') }, ['/usr/bin/python3', 'app.py']);
  },
);
