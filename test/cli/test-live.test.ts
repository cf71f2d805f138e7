import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { createConnection } from 'node:net';
import path from 'node:path';
import { beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { bundlePath } from '../../core/bundle-path';
import { scriptFromBytes } from '../../core/script/load';
import { connectDryRun } from '../../runner/dry-run/dry-run-target';
import { parseServerUrl } from '../../runner/live/server-address';
import { folderWith } from '../support/cli';
import { ask, PRODUCTS, startListener, startProxy, useCleanup } from '../support/deployments';
import { lacks } from '../support/programs';
import { type RedisServer, startRedis } from '../support/redis-server';

const EXAMPLES = path.join(__dirname, '../../examples');
const LIBRARY = "#!lua name=lib\nlocal n = 0\nredis.register_function('count', function() n = n + 1 return n end)";

describe.skipIf(lacks(...PRODUCTS)).each(PRODUCTS)('test --url on %s', (program) => {
  const keep = useCleanup();
  const hasFunctions = program !== 'redis-6.2';
  let server: RedisServer;
  const run = (files, url = server.url) => folderWith(files).cli('test', '--url', `${url}/5`);
  const withCases = (script, ...cases) => ({
    'a.lua': script,
    'a.test.yaml': `cases:\n${cases.map((fields, n) => `- {name: c${n}, ${fields}}`).join('\n')}`,
  });
  /** All that the server holds. */
  const state = async () => [
    await ask(server, 'INFO keyspace'),
    await ask(server, 'GET mine'),
    await ask(server, 'ACL USERS'),
    await ask(server, 'FUNCTION LIST WITHCODE'),
  ];
  let before: string[];

  beforeAll(async () => {
    server = await keep(startRedis({ program }));
  });
  beforeEach(async () => {
    await ask(server, 'FLUSHALL', 'FUNCTION FLUSH', 'SET mine precious');
    before = await state();
  });

  /** Passes bytes on, but first awaits `act` for the request that matches. */
  async function interceptAt(pattern, act) {
    let acted = false;
    const listener = await startListener((client) => {
      const upstream = createConnection(server.port, '127.0.0.1').on('error', () => client.destroy());
      upstream.pipe(client);
      client.on('close', () => upstream.destroy());
      client.on('data', async (data) => {
        if (!acted && pattern.test(data.toString('latin1'))) {
          acted = true;
          client.pause();
          await act();
          client.resume();
        }
        upstream.write(data);
      });
    });
    await keep(listener);
    return `redis://127.0.0.1:${listener.port}`;
  }

  test('the examples pass, but for those that need the clock, and leave nothing', async () => {
    const { code, stdout } = await folderWith({}).cli('test', EXAMPLES, '--url', `${server.url}/5`);
    expect([code, stdout]).toEqual([0, expect.stringMatching(/\n19 passed, 2 skipped \(/)]);
    expect(stdout).toMatch(/SKIP {2}refuses until .*depends on the clock/);
    expect(await state()).toEqual(before);
  });

  test('a database with a key is refused', async () => {
    const { code, stderr } = await folderWith(withCases('return 1', 'reply: 1')).cli('test', '--url', server.url);
    expect([code, stderr]).toEqual([2, expect.stringContaining('is not empty: it holds 1 key')]);
  });

  test('no case reaches beyond the database, from its script, setup or after', async () => {
    const commands =
      `FLUSHALL,FLUSHDB,SELECT 0,SWAPDB 0 5,MOVE k 0,COPY k mine db 0 REPLACE,PUBLISH c m,FUNCTION FLUSH,SCRIPT FLUSH,CONFIG SET maxmemory 1,SHUTDOWN,DEBUG RELOAD,MULTI,FT.DROPINDEX i`.split(
        ',',
      );
    const cases = commands.flatMap((command) => [
      `args: [${command.split(' ')}], reply: 1`,
      `args: [PING], setup: [${command}], reply: 1`,
      `args: [PING], reply: 2, after: {${command}: OK}`,
    ]);
    cases.push(`args: [PING], setup: ["EVAL 'redis.call(ARGV[1])' 0 FLUSHALL"]`);
    const { code, stdout, stderr } = await run(withCases('redis.pcall(unpack(ARGV)) return 1', ...cases));
    expect([code, stdout]).toEqual([2, expect.stringContaining(`0 passed, ${cases.length} could not be run`)]);
    expect(stderr).toContain('a.test.yaml:2: not sent to the server: FLUSHALL reaches beyond the database');
    expect(await state()).toEqual(before);
  });

  test('a script that takes another path on the server is held back there', async () => {
    // Only a real server has a listening port.
    const script = `if redis.call('INFO', 'server'):find('tcp_port:${server.port}') then return redis.call(unpack(ARGV)) end return 1`;
    const commands = [
      'FLUSHALL',
      'FLUSHDB',
      'SELECT, 0',
      'SWAPDB, 0, 5',
      'MOVE, k, 0',
      'COPY, k, k, DB, 0',
      'SET, other, 1',
    ];
    const cases = commands.map((args) => `setup: [SET k 1], keys: [k], args: [${args}], reply: 1`);
    const { code, stdout } = await run(withCases(script, ...cases));
    expect([code, stdout.match(/and was stopped/g)?.length]).toEqual([1, commands.length]);
    expect(await state()).toEqual(before);
  });

  test('a script that could add DB to its COPY on the server is not sent', async () => {
    const onServer = `redis.call('INFO', 'server'):find('tcp_port:${server.port}')`;
    const copy = (rest) => `return redis.call('COPY', 'k', 'mine', unpack(${onServer} and ${rest} or {}))`;
    for (const [rest, args, code] of [
      ["{'db', 0, 'REPLACE'}", '', 2],
      ['ARGV', 'DB, 0, REPLACE', 2],
      ['ARGV', 'REPLACE', 0],
    ]) {
      expect((await run(withCases(copy(rest), `setup: [SET k 1], args: [${args}], reply: 1`))).code).toBe(code);
      expect(await state()).toEqual(before);
    }
  });

  test('keys of any spelling are cleaned up, also after a failure or a refused command', async () => {
    const script =
      "redis.call('SET', KEYS[1] .. ':made', 1) redis.call('RPUSH', 'l', 1) return redis.call('SORT', 'l', 'BY', 'w*')";
    const { stdout } = await run(
      withCases(
        script,
        `keys: ['a b[*]\\'], reply: [1]`,
        'keys: [{hex: 00ff0a}], reply: [1], after: {GET: {error: wrong number}, LLEN l: 1}',
        'keys: [k], reply: 2',
        'keys: [k], now: 5, reply: [1]',
      ),
    );
    expect(stdout).toContain('3 passed, 1 failed (');
    expect(await state()).toEqual(before);
  });

  test('keys that are named by the clock, and settings of cjson, are not sent', async () => {
    const script =
      "if ARGV[1] then cjson.encode_number_precision(2) end return redis.call('INCR', redis.call('TIME')[1])";
    const { stdout, stderr } = await run(withCases(script, 'reply: 1', 'args: [1], reply: 1'));
    expect([stdout, stderr]).toEqual([
      expect.stringContaining('SKIP  c0'),
      expect.stringContaining("cjson's settings"),
    ]);
  });

  test("a library is loaded afresh for each case, and the server's own is never replaced", async () => {
    const files = withCases(LIBRARY, 'function: count, steps: [{reply: 1}, {reply: 2}]', 'function: count, reply: 1');
    expect((await run(files)).stdout).toContain(hasFunctions ? '2 passed (' : '2 skipped');
    expect(await state()).toEqual(before);
    if (!hasFunctions) return;
    await ask(server, ['FUNCTION', 'LOAD', LIBRARY.replace('n + 1', '42')]);
    expect(await run(files)).toMatchObject({ code: 2, stderr: expect.stringContaining('already has the library lib') });
    expect(await ask(server, 'FCALL count 0')).toBe(':42\r\n');
  });

  test.each([/WATCH/, /EXEC/])('a key that another client writes before %s stays', async (moment) => {
    const url = await interceptAt(moment, () => ask(server, 'SELECT 5', 'SET k theirs'));
    const { code, stderr } = await run(
      withCases("return redis.call('SET', KEYS[1], 'ours')", 'keys: [k], reply: OK'),
      url,
    );
    expect([code, stderr]).toEqual([2, expect.stringContaining('another client wrote to the database')]);
    expect(await ask(server, 'SELECT 5', 'GET k')).toContain('theirs');
  });

  test.each(['SIGINT', 'SIGKILL'])('%s half way leaves no key', async (signal) => {
    const { folder } = folderWith(
      withCases("return redis.call('INCR', KEYS[1])", ...Array(50).fill('keys: [k], reply: 1')),
    );
    const url = await interceptAt(/EVAL/, () => child.kill(signal));
    const child = spawn(process.execPath, [bundlePath('cli'), 'test', '--url', `${url}/5`], {
      cwd: folder,
      stdio: 'ignore',
    });
    onTestFinished(() => void child.kill('SIGKILL'));
    const [code] = await once(child, 'exit');
    if (signal === 'SIGINT') expect(code).toBe(130);
    const [left] = /redis-lua-test-\w+/.exec(await ask(server, 'ACL USERS')) ?? [];
    if (signal === 'SIGKILL') {
      expect(await ask(server, `ACL GETUSER ${left}`)).toContain('off');
      await ask(server, `ACL DELUSER ${left}`);
    }
    expect(await state()).toEqual(before);
  });

  test('a terminal that closes leaves no user', async () => {
    const { folder } = folderWith(
      withCases("return redis.call('INCR', KEYS[1])", ...Array(50).fill('keys: [k], reply: 1')),
    );
    const proxy = await keep(startProxy(server));
    const hangUp = vi.fn(async () => child.kill('SIGHUP'));
    // One signal comes during a case, and another during the clean-up.
    proxy.before = { request: /EVAL|DELUSER/, act: hangUp };
    // As on a terminal that is gone, each write fails.
    const output = openSync(`${folder}/a.lua`, 'r');
    const child = spawn(process.execPath, [bundlePath('cli'), 'test', '--url', `${proxy.url}/5`], {
      cwd: folder,
      stdio: ['ignore', output, output],
    });
    closeSync(output);
    onTestFinished(() => void child.kill('SIGKILL'));
    expect((await once(child, 'exit'))[1]).toBeNull();
    expect(hangUp.mock.calls.length).toBeGreaterThan(1);
    expect(await ask(server, 'ACL USERS')).not.toContain('redis-lua-test');
  });

  test('a server that dies still leaves a JUnit report, with each case', async () => {
    const proxy = await keep(startProxy(server));
    const cases = ['keys: [k], reply: 1', 'keys: [last], reply: 1', 'keys: [k], reply: 1'];
    const { cli, folder } = folderWith(withCases("return redis.call('INCR', KEYS[1])", ...cases));
    proxy.cutAt = /WATCH\r\n\$4\r\nlast/;
    expect((await cli('test', '--url', `${proxy.url}/5`, '--junit', 'r.xml')).code).toBe(2);
    expect(readFileSync(`${folder}/r.xml`, 'utf8')).toMatch(/tests="3" failures="0" errors="2".*not run: lost the/s);
  });

  test('a run that confirms nothing is no success', async () => {
    const { code, stderr } = await run(withCases("return redis.call('TIME')[1]", 'reply: 1700000000', 'keys: []'));
    expect([code, stderr]).toEqual([2, expect.stringContaining('the server confirmed nothing')]);
  });

  test('a lost connection leaves no key, and is not tried again', async () => {
    const proxy = await keep(startProxy(server));
    proxy.cutAt = /EXEC/;
    const files = withCases("return redis.call('INCR', KEYS[1])", 'keys: [k], reply: 1');
    const { code, stderr } = await run(files, `redis://127.0.0.1:${proxy.port}`);
    expect([code, stderr]).toEqual([2, expect.stringContaining('lost the connection')]);
    expect(await state()).toEqual(before);
  });

  test('a user who cannot confine the cases is refused', async () => {
    await ask(server, 'ACL SETUSER plain on >pw ~* +@all -acl');
    onTestFinished(() => ask(server, 'ACL DELUSER plain').then(() => {}));
    const { code, stderr } = await run(withCases('return 1', 'reply: 1'), server.url.replace('//', '//plain:pw@'));
    expect([code, stderr]).toEqual([2, expect.stringContaining('ACL SETUSER failed')]);
  });

  test('a dry run gives what Save as Case needs', async () => {
    await ask(server, 'SELECT 5', 'HSET h f 1', 'SET other 1');
    const target = await keep(connectDryRun(parseServerUrl(`${server.url}/5`)));
    const script = scriptFromBytes("return redis.call('HINCRBY', 'h', 'f', 1)", 'a.lua');
    const { start } = await target.run({ callee: { kind: 'script', script }, keys: [], args: [], saveable: true });
    expect(start).toMatchObject({ db: 5, setup: [['HSET', 'h', 'f', '1']] });
  });

  test("run --case sends no case's setup", async () => {
    const { code } = await folderWith(withCases('return 1', 'setup: [DEL mine]')).cli(
      'run',
      'a.lua',
      '--case',
      'c0',
      '--url',
      server.url,
    );
    expect([code, await state()]).toEqual([2, before]);
  });
});
