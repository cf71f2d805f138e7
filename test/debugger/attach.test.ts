import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { expect, onTestFinished, test } from 'vitest';
import { sha1 } from '../../core/bytes';
import { MAX_COPIED_WITHOUT_BREAKPOINT } from '../../debugger/runtime/checkpoint';
import { ask } from '../support/deployments';
import { lacks } from '../support/programs';
import { freePort, startRedis } from '../support/redis-server';
import { adapterIn } from './sessions';

const TAKE = "-- Takes from a stock.\nlocal left = redis.call('DECRBY', KEYS[1], ARGV[1])\nreturn left\n";

async function attached(files: Record<string, string>, config: object = {}) {
  const dap = await adapterIn(files);
  const port = await freePort();
  await dap.ask('attach', { port, ...config });
  await dap.ask('configurationDone');
  const connect = async () => {
    const client = new Redis(port, '127.0.0.1', { retryStrategy: null });
    onTestFinished(() => client.disconnect());
    await client.ping();
    return client;
  };
  return { dap, port, connect, app: await connect() };
}

async function isFree(port: number) {
  const server = createServer();
  await once(server.listen(port, '127.0.0.1'), 'listening');
  server.close();
  return true;
}

test("an ioredis application's EVAL and EVALSHA stop with its inputs, while other clients wait", async () => {
  const { dap, app, connect } = await attached({ 'lua/take.lua': TAKE }, { scripts: ['lua/*.lua'] });
  expect(await dap.breakAt('lua/take.lua', 3)).toMatchObject([{ verified: false }]);
  const other = await connect();
  app.defineCommand('take', { numberOfKeys: 1, lua: TAKE });
  await app.set('stock', 10, 'PX', 60_000);
  for (const left of [7, 4]) {
    const reply = app.take('stock', 3);
    expect(await dap.rest()).toBe('breakpoint take.lua:3');
    expect(await dap.values('Inputs')).toEqual({ KEYS: '{"stock"}', ARGV: '{"3"}' });
    const read = other.get('stock');
    expect(await Promise.race([read, sleep(50, 'waiting')])).toBe('waiting');
    await dap.ask('continue');
    expect([await reply, await read]).toEqual([left, `${left}`]);
  }
  expect(await dap.evaluate('GET stock')).toBe('"4"');
  expect(await dap.evaluate('1 + 1')).toMatch(/takes only Redis commands/);
});

test('the console names each script, and compares the keys of one that stopped', async () => {
  const { dap, app } = await attached({ 'take.lua': TAKE });
  await app.eval(TAKE, 1, 'k', 1);
  await dap.breakAt('take.lua', 3);
  app.eval(TAKE, 1, 'k', 1);
  await dap.rest();
  await dap.ask('continue');
  const heading = 'take.lua:1 take.lua k , 1';
  await expect
    .poll(() => dap.console.slice(1), { timeout: 30_000 })
    .toEqual([
      ...[heading, 'take.lua:2 DECRBY k 1 -> (integer) -1', 'wrote k', '(integer) -1'],
      ...[heading, 'take.lua:2 DECRBY k 1 -> (integer) -2', 'changed k (string)\n  - "-1"\n  + "-2"', '(integer) -2'],
    ]);
});

test('a key outlasts a pause that is longer than its TTL, and TIME does not fall behind', async () => {
  const { dap, app } = await attached({});
  const locks = "redis.call('SET', 'lock', 1, 'PX', 1500) redis.call('HSETEX', 'h', 'PX', 1500, 'FIELDS', 1, 'f', 2)";
  const replies = Promise.all([app.eval(`${locks} redis.breakpoint()`, 0), app.get('lock'), app.hget('h', 'f')]);
  await dap.rest();
  await sleep(1600);
  await dap.ask('continue');
  expect(await replies).toEqual([null, '1', '2']);
  const before = Math.floor(Date.now() / 1000 - 0.1);
  expect(Number((await app.time())[0])).toBeGreaterThanOrEqual(before);
  await expect.poll(() => app.exists('lock', 'h'), { timeout: 30_000 }).toBe(0);
});

test('a script keeps a copy of a large key only if it has a breakpoint, and cannot go back without one', async () => {
  const source = "redis.call('RPUSH', KEYS[1], 'new')\nlocal n = 1\nerror('late')";
  const { dap, app } = await attached({ 'a.lua': source });
  await dap.ask('setExceptionBreakpoints', { filters: ['uncaught'] });
  await app.rpush('large', ...Array(MAX_COPIED_WITHOUT_BREAKPOINT.elements + 1).fill('old'));
  await app.rpush('small', 'old');
  const failOn = async (key, whilePaused) => {
    const reply = app.eval(source, 1, key).catch(() => {});
    await dap.rest();
    await whilePaused();
    await dap.breakAt('a.lua');
    await dap.ask('setExceptionBreakpoints', { filters: [] });
    await dap.ask('continue');
    await reply;
    await dap.ask('setExceptionBreakpoints', { filters: ['uncaught'] });
  };
  const goesBackTo = (key, last) => async () => {
    await dap.breakAt('a.lua');
    expect([await dap.go('reverseContinue'), await dap.evaluate(`LRANGE ${key} -2 -1`)]).toEqual([
      'entry a.lua:1',
      last,
    ]);
  };
  await failOn('small', goesBackTo('small', '1) "old"'));
  await failOn('large', async () => {
    expect(await dap.refusal('stepBack')).toMatch(/no copy was kept of the large key large/);
    expect((await dap.variable('Keyspace', 'large')).type).toMatch(/changed by this script/);
  });
  await dap.breakAt('a.lua', 2);
  await failOn('large', goesBackTo('large', '1) "old"\n2) "new"'));
  expect(await app.llen('large')).toBe(MAX_COPIED_WITHOUT_BREAKPOINT.elements + 3);
});

test('MONITOR shows a script once, however often it is replayed, and nothing that a hover reads', async () => {
  const source = "redis.call('INCR', 'n')\nredis.breakpoint()\nreturn 1";
  const { dap, app } = await attached({});
  const monitor = await app.monitor();
  onTestFinished(() => monitor.disconnect());
  const seen = [];
  monitor.on('monitor', (_, [name]) => seen.push(name.toUpperCase()));
  const reply = app.eval(source, 0);
  await dap.rest();
  for (const movement of ['stepBack', 'reverseContinue', 'continue']) await dap.go(movement);
  expect(await dap.evaluate("redis.call('GET', 'n')", 'hover')).toBe('"1"');
  await dap.evaluate('SET m 1');
  await dap.ask('continue');
  await reply;
  await app.ping();
  await expect.poll(() => seen.at(-1), { timeout: 30_000 }).toBe('PING');
  expect(seen).toEqual(['EVAL', 'INCR', 'SET', 'PING']);
});

test('a script matches its file despite surrounding space and line ends, in Lua and in host files', async () => {
  const files = { 'take.lua': `\n\n${TAKE}`, 'app.py': 'S = """\n  local n = 1\n  return KEYS[n]\n"""\n' };
  const { dap, app } = await attached(files);
  await dap.breakAt('take.lua', 5);
  await dap.breakAt('app.py', 3);
  for (const [source, rest] of [
    [`\r\n  ${TAKE.replaceAll('\n', '\r\n').trim()}`, 'breakpoint take.lua:5'],
    ['local n = 1\n  return KEYS[n]', 'breakpoint app.py:3'],
  ]) {
    const reply = app.eval(source, 1, 'k', 1);
    expect(await dap.rest()).toBe(rest);
    await dap.ask('continue');
    await reply;
  }
});

test('a breakpoint is hollow, with the reason, until a script that holds it is sent', async () => {
  const { dap, app } = await attached({ 'take.lua': TAKE, 'old/take.lua': TAKE }, { scripts: ['*.lua'] });
  const [{ id, verified, message }] = await dap.breakAt('take.lua', 1);
  expect([verified, message]).toEqual([false, 'The application has not yet sent a script that holds this line.']);
  expect(await dap.breakAt('old/take.lua', 2)).toMatchObject([
    { verified: false, message: expect.stringContaining('"scripts"') },
  ]);
  const told = () => dap.events.findLast(({ body }) => body?.breakpoint?.id === id)?.body.breakpoint;
  await app.eval(TAKE.replace('DECRBY', 'INCRBY'), 1, 'k', 1);
  await expect.poll(told).toMatchObject({ verified: false, message: expect.stringContaining('matches no file') });
  await expect.poll(() => dap.console.join()).toMatch(/Script \w{8} \(matches no file\) k , 1/);
  await app.script('LOAD', TAKE);
  await expect.poll(told).toMatchObject({ verified: true, line: 2 });
});

test('a script that is joined from several files stops in each, and in its part with no source', async () => {
  const helper = 'local function double(n)\n  return n * 2\nend\n';
  const { dap, app } = await attached({ 'take.lua': TAKE, 'lib/double.lua': helper });
  await dap.breakAt('lib/double.lua', 2);
  const sent = `${helper} ARGV[1] = double(ARGV[1]) ${TAKE.replace(/--.*/, '')}`.replaceAll('\n', ' ');
  const reply = app.eval(sent, 1, 'k', 2);
  expect(await dap.rest()).toBe('breakpoint double.lua:2');
  const { source, column } = (await dap.frames())[1];
  expect([(await dap.ask('source', source)).content, column]).toEqual([sent, sent.indexOf('ARGV') + 1]);
  expect([await dap.go('next'), await dap.go('next')]).toEqual(['step take.lua:2', 'step take.lua:3']);
  await dap.ask('continue');
  expect(await reply).toBe(-4);
});

test('globs reach into ignored folders, and can leave files out', async () => {
  const files = { '.gitignore': 'vendor', 'vendor/old/take.lua': TAKE, 'vendor/queue/real.lua': TAKE };
  const { dap, app } = await attached(files, { scripts: ['vendor/**/*.lua', '!vendor/old/**'], stopOnEntry: true });
  app.eval(TAKE, 1, 'k', 1).catch(() => {});
  expect(await dap.rest()).toBe('entry real.lua:2');
});

test('a file that is edited during the session matches again', async () => {
  const { dap, app } = await attached({ 'take.lua': TAKE });
  await app.eval(TAKE, 1, 'k', 1);
  writeFileSync(path.join(dap.folder, 'take.lua'), `local first = 1\n${TAKE}`);
  await dap.breakAt('take.lua', 1);
  app.eval(`local first = 1\n${TAKE}`, 1, 'k', 1).catch(() => {});
  expect(await dap.rest()).toBe('breakpoint take.lua:1');
});

test('a script that matches no file is a virtual source, which takes breakpoints', async () => {
  const { dap, app } = await attached({ 'take.lua': TAKE }, { scripts: ['other/**'] });
  await dap.ask('pause');
  const reply = app.eval(TAKE, 1, 'k', 1);
  expect(await dap.rest()).toBe(`pause ${sha1(TAKE)}.lua:2`);
  const [{ source }] = await dap.frames();
  expect([source.path, (await dap.ask('source', source)).content]).toEqual([undefined, TAKE]);
  expect(await dap.ask('setBreakpoints', { source, lines: [3] })).toMatchObject({ breakpoints: [{ verified: true }] });
  expect(await dap.go('continue')).toBe(`breakpoint ${sha1(TAKE)}.lua:3`);
  await dap.ask('continue');
  expect(await reply).toBe(-1);
});

test('FCALL stops in its library', async () => {
  const library = "#!lua name=lib\nredis.register_function('twice', function(_, args)\n  return args[1] * 2\nend)\n";
  const { dap, app } = await attached({ 'lib.lua': library });
  expect(await dap.breakAt('lib.lua', 2)).toMatchObject([{ line: 3 }]);
  await app.function('LOAD', library);
  const reply = app.fcall('twice', 0, 4);
  expect(await dap.rest()).toBe('breakpoint lib.lua:3');
  await dap.set(['Locals', 'args'], '[1]', '21');
  await dap.ask('continue');
  expect(await reply).toBe(42);
});

test('after steps back inside a transaction, other clients get each message and element once', async () => {
  const source = "redis.call('PUBLISH', 'news', 'once')\nredis.call('RPUSH', 'jobs', 'job')\nreturn 'done'";
  const { dap, app, connect } = await attached({ 'a.lua': source });
  const [subscriber, worker] = [await connect(), await connect()];
  const messages = [];
  subscriber.on('message', (_, message) => messages.push(message));
  await subscriber.subscribe('news');
  await app.config('SET', 'notify-keyspace-events', 'El');
  await subscriber.subscribe('__keyevent@0__:rpush');
  const job = worker.blpop('jobs', 0);
  await dap.breakAt('a.lua', 3);
  const replies = app.multi().incr('n').eval(source, 0).incr('n').exec();
  await dap.rest();
  for (const movement of ['stepBack', 'continue', 'reverseContinue', 'continue']) await dap.go(movement);
  await dap.ask('continue');
  expect((await replies).map(([, reply]) => reply)).toEqual([1, 'done', 2]);
  await subscriber.ping();
  expect([messages, await job, await app.llen('jobs')]).toEqual([['once', 'jobs'], ['jobs', 'job'], 0]);
});

test('a port in use is named', async () => {
  const { port } = await attached({});
  const dap = await adapterIn({});
  expect(await dap.refusal('attach', { port })).toBe(`cannot listen on 127.0.0.1:${port}: the port is in use`);
  expect(await dap.refusal('attach', { port, keys: ['k'] })).toMatch(/"keys" has no effect in an attach/);
  expect(await dap.refusal('attach', { port, dryRun: false })).toMatch(/"dryRun" has no effect/);
  expect(await dap.refusal('attach')).toMatch(/needs "port"/);
});

test('the port is free and the process gone after a disconnect in the middle of a script', async () => {
  const { dap, app, port } = await attached({}, { stopOnEntry: true });
  const reply = app.eval('return 1', 0).catch((error) => error.message);
  await dap.rest();
  await dap.ask('disconnect');
  expect([await isFree(port), await reply, await dap.exited]).toEqual([true, 'Connection is closed.', [0, null]]);
});

test('the port is free and the process gone when the client just goes away', async () => {
  const { dap, app, port } = await attached({});
  app.eval("redis.log(0, 'started') while true do end", 0).catch(() => {});
  await expect.poll(() => dap.console.at(-1), { timeout: 30_000 }).toMatch(/started/);
  await dap.close();
  expect([await isFree(port), await dap.exited]).toEqual([true, [0, null]]);
});

test.skipIf(lacks('redis'))("with a url, the application stops on a private copy of the server's data", async () => {
  const server = await startRedis();
  onTestFinished(() => server.stop());
  await ask(server, 'SET stock 10', 'SET other 1');
  const { dap, app } = await attached({ 'take.lua': TAKE }, { url: server.url, now: 5000 });
  await dap.breakAt('take.lua', 3);
  const reply = app.eval(TAKE, 1, 'stock', 3);
  expect(await dap.rest()).toBe('breakpoint take.lua:3');
  await dap.go('stepBack');
  await dap.breakAt('take.lua');
  await dap.ask('continue');
  expect([await reply, await app.dbsize(), await app.time()]).toEqual([7, 2, ['5', '0']]);
  expect(await ask(server, 'GET stock')).toContain('10');
});
