import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { bundlePath } from '../../core/bundle-path';
import { folderWith } from '../support/cli';
import { ask } from '../support/deployments';
import { lacks, programPath } from '../support/programs';
import { connectRaw } from '../support/raw-client';
import { startRedis } from '../support/redis-server';
import { serveForTest } from '../support/serve';

const NODE = process.execPath;
const NODE_PATH = path.join(__dirname, '../../node_modules');

const TAKE = `-- Takes one, if any is left.
local left = tonumber(redis.call('GET', KEYS[1]))

if left > 0 then
  return redis.call('DECR', KEYS[1])
end
return -1
`;
const SCRIPTS = { 'lua/take.lua': TAKE, 'lua/never.lua': "return redis.call('DEL', KEYS[1])\n" };

/** For each file of the LCOV report, its lines with their hits. */
function lcov(folder: string): Record<string, string> {
  const records = readFileSync(path.join(folder, 'coverage/lcov.info'), 'utf8').split('end_of_record').slice(0, -1);
  const lines = (record: string) => [...record.matchAll(/^DA:(.*)/gm)].map(([, hits]) => hits).join(' ');
  return Object.fromEntries(records.map((record) => [/^SF:(.*)/m.exec(record)[1], lines(record)]));
}

function start(folder: string, ...args: string[]) {
  const child = spawn(NODE, [bundlePath('cli'), 'serve', ...args], { cwd: folder });
  onTestFinished(() => void child.kill('SIGKILL'));
  let stdout = '';
  child.stdout.on('data', (chunk) => {
    stdout += chunk;
  });
  const printed = (pattern: RegExp) => vi.waitUntil(() => pattern.exec(stdout), 40_000);
  return { child, printed, ended: once(child, 'close').then(([code]) => ({ code, stdout })) };
}

describe('coverage from the tests of an application', () => {
  test('on node-redis, which sends its script stripped, with the script that failed', async () => {
    const app = `const client = require('redis').createClient({ url: process.env.REDIS_URL });
      const text = require('fs').readFileSync('lua/take.lua', 'utf8').replace(/--.*/g, '').replace(/\\s+/g, ' ');
      client.connect().then(async () => {
        await client.set('stock', '5');
        console.log(await client.eval(text, { keys: ['stock'] }));
        await client.eval(text, { keys: ['missing'] }).catch(() => {});
        process.exit(3);
      });`;
    const { cli, folder } = folderWith({ ...SCRIPTS, 'app.js': app }, { NODE_PATH });
    const { code, stdout, stderr } = await cli('serve', '--coverage', '--', NODE, 'app.js');
    expect([code, stderr]).toEqual([3, '']);
    expect(stdout).toMatch(/^4\n/);
    expect(stdout).toMatch(/lua\/take\.lua:4: .*attempt to compare.*\n +if left > 0 then\n/);
    expect(stdout).toMatch(/lua\/take\.lua +3\/4 +75% +1\/2 +50%/);
    expect(lcov(folder)).toEqual({ 'lua/never.lua': '1,0', 'lua/take.lua': '2,2 4,2 5,1 7,0' });
  });

  // biome-ignore lint/suspicious/noTemplateCurlyInString: a template of another program
  test.each(['{{MAX}}', '%d', '${max}', '<%= max %>'])(
    'on templates with %s, whether they ran or not',
    async (mark) => {
      const template = (command) =>
        `local n = redis.call('${command}', KEYS[1])\nif n > ${mark} then return 2 end\nif ${mark} > n then return 1 end\nreturn 0\n`;
      const app = `const client = new (require('ioredis'))(process.env.REDIS_URL);
      const text = require('fs').readFileSync('ran.lua', 'utf8');
      const run = (max) => client.eval(text.replaceAll(process.argv[2], max), 1, 'k');
      Promise.all([run('5'), run('-10')]).then(() => client.quit());`;
      const files = { 'ran.lua': template('INCR'), 'never.lua': template('DECR'), 'app.js': app };
      const { stdout } = await folderWith(files, { NODE_PATH }).cli('serve', '--coverage', '--', NODE, 'app.js', mark);
      expect(stdout).toMatch(/never\.lua +0\/4 +0% +0\/4 +0%/);
      expect(stdout).toMatch(/ran\.lua +3\/4 +75% +3\/4 +75%/);
    },
  );

  test.skipIf(lacks('redis-py'))('on redis-py, with the script in a string', async () => {
    const app = `import os, redis
client = redis.Redis(host=os.environ['REDIS_HOST'], port=int(os.environ['REDIS_PORT']))
take = client.register_script("""
${TAKE}""")
client.set('stock', 0)
assert take(keys=['stock']) == -1
`;
    const { cli, folder } = folderWith({ 'app.py': app }, { PYTHONPATH: path.dirname(programPath('redis-py')) });
    expect(await cli('serve', '--coverage', '--', '/usr/bin/python3', 'app.py')).toMatchObject({ code: 0, stderr: '' });
    expect(lcov(folder)).toEqual({ 'app.py': '5,1 7,1 8,0 10,1' });
  });

  test('on unchanged bullmq, in its .lua files and those that they include', async () => {
    const app = `const { Queue, Worker } = require('bullmq');
      const connection = { url: process.env.REDIS_URL };
      new Worker('q', async () => 1, { connection }).on('completed', () => process.exit());
      new Queue('q', { connection }).add('job', {});`;
    const { cli, folder } = folderWith({ 'app.js': app }, { NODE_PATH });
    const filter = (file: string) => !/\.(js|map)$/.test(file);
    cpSync(path.join(NODE_PATH, 'bullmq/dist/cjs/commands'), path.join(folder, 'commands'), {
      recursive: true,
      filter,
    });
    const { code, stdout } = await cli('serve', '--coverage', '--', NODE, 'app.js');
    expect([code, /Not counted/.test(stdout)]).toEqual([0, false]);
    const files = Object.entries(lcov(folder));
    const ran = (name: string) => /,[1-9]/.test(files.find(([file]) => file.startsWith(`commands/${name}`))[1]);
    expect(['addStandardJob', 'includes/storeJob', 'moveToFinished', 'obliterate'].map(ran)).toEqual([
      true,
      true,
      true,
      false,
    ]);
  });

  test.each(['SIGINT', 'SIGTERM', 'SHUTDOWN'])(
    'with no command, it reports at %s, also during an endless script',
    async (how) => {
      const { folder } = folderWith(SCRIPTS);
      const { child, printed, ended } = start(folder, '--port', '0', '--coverage');
      const port = Number((await printed(/:(\d+)\./))[1]);
      const [client, other] = [await connectRaw(port), await connectRaw(port)];
      await client.send('EVAL', SCRIPTS['lua/never.lua'], '1', 'k');
      await client.send('CONFIG', 'SET', 'busy-reply-threshold', '10');
      client.send('EVAL', 'while true do end', '0').catch(() => {});
      await vi.waitFor(async () => expect(await other.send('PING')).toMatch(/^-BUSY/), 20_000);
      if (how === 'SHUTDOWN') other.write('SHUTDOWN NOSAVE\r\n');
      else child.kill(how);
      expect(await ended).toMatchObject({ code: 0, stdout: expect.stringContaining('Not counted: 1 script') });
      expect(lcov(folder)['lua/never.lua']).toBe('1,1');
    },
  );

  test.each(['SIGKILL', 'SIGTERM'] as const)(
    'after %s during a busy script, nothing holds its port',
    async (signal) => {
      const { child, printed } = start(folderWith({}).folder, '--port', '0');
      const port = Number((await printed(/:(\d+)\./))[1]);
      const client = await connectRaw(port);
      await client.send('CONFIG', 'SET', 'busy-reply-threshold', '10');
      client.send('EVAL', 'while true do end', '0').catch(() => {});
      await vi.waitFor(async () => expect(await ask({ port }, 'PING')).toMatch(/^-BUSY/), 20_000);
      child.kill(signal);
      await vi.waitFor(() => expect(connectRaw(port)).rejects.toThrow('ECONNREFUSED'), 20_000);
    },
  );

  test('SCRIPT KILL works under a Node that gives no descriptors', async () => {
    const hide = `const { Server } = require('net');
      const { listen } = Server.prototype;
      Server.prototype.listen = function (...words) {
        this.prependOnceListener('listening', () => Object.defineProperty(this._handle, 'fd', { value: undefined }));
        return listen.apply(this, words);
      };`;
    const { folder } = folderWith({ 'hide.cjs': hide });
    vi.stubEnv('NODE_OPTIONS', '--require ./hide.cjs');
    const { printed } = start(folder, '--port', '0');
    vi.unstubAllEnvs();
    const port = Number((await printed(/:(\d+)\./))[1]);
    const client = await connectRaw(port);
    await client.send('CONFIG', 'SET', 'busy-reply-threshold', '10');
    const running = client.send('EVAL', 'while true do end', '0');
    await vi.waitFor(async () => expect(await ask({ port }, 'SCRIPT KILL')).toBe('+OK\r\n'), 20_000);
    expect(await running).toMatch(/killed by user/);
  });
});

describe('serve with a command', () => {
  test('profiles its scripts, costliest first, and each over all its runs', async () => {
    const app = `const client = new (require('ioredis'))(process.env.REDIS_URL);
      const run = (name) => client.eval(require('fs').readFileSync(name, 'utf8').trim(), 1, 'k');
      Promise.all(['lua/never.lua', 'lua/fill.lua', 'lua/fill.lua'].map(run)).then(() => process.exit());`;
    const fill = "local n = 500\nfor i = 1, n do\n  redis.call('RPUSH', KEYS[1], i)\nend\n";
    const { cli, folder } = folderWith({ ...SCRIPTS, 'lua/fill.lua': fill, 'app.js': app }, { NODE_PATH });
    const { code, stdout, stderr } = await cli(
      'serve',
      '--profile',
      '--profile-file',
      'p.cpuprofile',
      '--',
      NODE,
      'app.js',
    );
    expect([code, stdout]).toEqual([0, '']);
    expect(stderr).toMatch(
      /Estimated time on Redis: [\d.]+ ms\n\nScript lua\/fill\.lua: .* in 2 runs.*\nlua\/fill\.lua:3 .* 1,000 commands[\s\S]*Script lua\/never\.lua/,
    );
    expect(readFileSync(path.join(folder, 'p.cpuprofile'), 'utf8')).toContain('fill.lua');
  });

  test('says so when the command never connected, and keeps its options and exit code', async () => {
    const { cli } = folderWith({ 'app.js': 'console.log(process.argv[2], process.env.REDIS_URL)' });
    expect(await cli('serve', NODE, 'app.js', '--coverage')).toEqual({
      code: 0,
      stdout: expect.stringMatching(/^--coverage redis:\/\/127\.0\.0\.1:\d+\n$/),
      stderr: expect.stringContaining('never connected'),
    });
  });

  test('gives one message for a missing command, or a port in use', async () => {
    const { cli } = folderWith({});
    const refusal = (text: string) => ({ code: 2, stdout: '', stderr: `redis-lua: ${text}\n` });
    expect(await cli('serve', '--coverage', '--', 'no-such-command')).toEqual(
      refusal('cannot run no-such-command: the command was not found'),
    );
    const { port } = await serveForTest();
    expect(await cli('serve', '--port', `${port}`, '--', NODE, '-p', '1')).toEqual(
      refusal(`cannot listen on 127.0.0.1:${port}: the port is in use`),
    );
  });

  test('passes a signal on, and leaves no process', async () => {
    const app = `const inner = "process.on('SIGTERM', () => {}); console.log('inner', process.pid); setInterval(() => {}, 1000)";
      process.on('SIGTERM', () => process.exit(7));
      require('child_process').spawn(process.execPath, ['-e', inner], { stdio: 'inherit' });`;
    const { child, printed, ended } = start(folderWith({ 'app.js': app }).folder, '--', NODE, 'app.js');
    await printed(/inner \d+/);
    child.kill('SIGTERM');
    // The output closes only once the inner process, which shares it, is gone too.
    expect((await ended).code).toBe(7);
  });

  test.skipIf(lacks('redis', 'redis-cli'))("starts from a server's data, at the time given", async () => {
    const server = await startRedis();
    onTestFinished(() => server.stop());
    await ask(server, 'SELECT 4', 'SET n 41');
    const script = "return {redis.call('INCR', 'n'), redis.call('TIME')[1]}";
    const command = ['sh', '-c', `"${programPath('redis-cli')}" -u "$REDIS_URL" eval "${script}" 0`];
    const { cli } = folderWith({});
    expect(await cli('serve', '--url', `${server.url}/4`, '--now', '5000', '--', ...command)).toEqual({
      code: 0,
      stdout: '42\n5\n',
      stderr: '',
    });
    expect(await ask(server, 'SELECT 4', 'GET n')).toContain('41');
  });
});
