import { beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { sha1 } from '../../core/bytes';
import { folderWith } from '../support/cli';
import { ask, commandCounts, makeCertificates, startTlsRedis, until, useCleanup } from '../support/deployments';
import { lacks, programPath } from '../support/programs';
import { freePort, type RedisServer, startRedis } from '../support/redis-server';

const INCR = "return redis.call('INCR', KEYS[1])";

describe.skipIf(lacks('redis', 'redis-cli', 'openssl'))('with --url', () => {
  const keep = useCleanup();
  let server: RedisServer;
  beforeAll(async () => {
    server = await keep(startRedis({ config: ['busy-reply-threshold 20', 'user ann on >hunter2 ~* +@all'] }));
  });
  beforeEach(() => ask(server, 'FLUSHALL', 'SCRIPT FLUSH', 'CONFIG RESETSTAT').then(() => {}));

  test('a dry run fails where the server would refuse the real run', async () => {
    await ask(server, 'ACL SETUSER reader on >pw ~* +@all -incr');
    const { cli } = folderWith({ 'a.lua': INCR });
    expect(
      await cli('run', 'a.lua', 'k', '--url', server.url.replace('//', '//reader:pw@'), '--dry-run'),
    ).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/If the server allowed it.*would be refused at a.lua:1: .*NOPERM/s),
    });
  });

  test.each([
    "return {KEYS, ARGV, {}, {{{1}}}, false, -2^62, {ok='7'}, {err='E x'}, 'é\\0\\n\"\\\\', 10, {1,2,3,4,5,6,7,8,9,{1,2}}}",
    "return redis.call('SET', 'a', 1)",
    'return nil',
    "return redis.call('HSET', KEYS[1])",
  ])('prints what redis-cli prints, as the engine does: %s', async (source) => {
    const { cli, exec } = folderWith({ 'a.lua': source });
    const inputs = ['a.lua', 'k', ',', '-inf', 'é'];
    const { stdout } = await exec(programPath('redis-cli'), '-u', server.url, '--no-raw', '--eval', ...inputs);
    expect(stdout).not.toBe('');
    expect((await cli('run', ...inputs, '--url', server.url)).stdout).toBe(stdout);
    expect((await cli('run', ...inputs)).stdout).toBe(stdout);
  });

  test("places a server's error in its included file, and says that writes stay", async () => {
    const { cli } = folderWith({ 'a.lua': '\n--- @include "b"', 'b.lua': "redis.call('SET', 'a', 1)\nerror('no')" });
    const { code, stderr } = await cli('run', 'a.lua', '--url', server.url);
    expect([code, stderr]).toEqual([1, expect.stringMatching(/^b\.lua:2: ERR .*no.*\n.*writes.*stay/)]);
  });

  test('loads, runs by SHA1, and sends a script of the project that the server lacks', async () => {
    const { cli } = folderWith({ 'a.lua': INCR });
    const elsewhere = folderWith({}).cli;
    const evalsha = ['evalsha', sha1(INCR), 'n', '--url', server.url];
    expect(await elsewhere(...evalsha)).toMatchObject({ code: 1, stdout: expect.stringMatching(/NOSCRIPT/) });
    expect((await cli('load', 'a.lua', '--url', server.url)).stdout).toBe(`${sha1(INCR)}\n`);
    expect((await elsewhere(...evalsha)).stdout).toBe('(integer) 1\n');
    await ask(server, 'SCRIPT FLUSH');
    expect((await cli(...evalsha)).stdout).toBe('(integer) 2\n');
  });

  test('refuses setup without connecting, but applies it in a dry run', async () => {
    const { cli } = folderWith({ 'a.lua': INCR, 'a.setup': 'SET n 10' });
    const run = ['run', 'a.lua', 'n', '--url', server.url, '--setup', 'a.setup'];
    expect(await cli(...run)).toMatchObject({ code: 2, stderr: expect.stringMatching(/never sent.*--dry-run/) });
    expect(await commandCounts(server)).toEqual({});
    expect(await cli(...run, '--dry-run')).toEqual({
      code: 0,
      stdout: '(integer) 11\n',
      stderr: 'Dry run: the server was only read. A real run would have:\nchanged n (string)\n  - "10"\n  + "11"\n',
    });
    expect(await ask(server, 'DBSIZE')).toBe(':0\r\n');
  });

  test('takes the password from REDISCLI_AUTH, unless the URL has one', async () => {
    const { cli } = folderWith({ 'a.lua': 'return 1' }, { REDISCLI_AUTH: 'hunter2' });
    const as = (credentials: string) => cli('run', 'a.lua', '--url', server.url.replace('//', `//${credentials}@`));
    expect((await as('ann:')).code).toBe(0);
    expect(await as('ann:wrong')).toMatchObject({ code: 2, stderr: expect.stringMatching(/authentication failed/) });
  });

  test('shows no password, wherever the URL is put', async () => {
    const { cli } = folderWith({ 'a.lua': 'return 1' });
    const url = `redis://ann:hunter2@127.0.0.1:${await freePort()}`;
    const lines = [`run a.lua --url ${url}`, `run a.lua --url ${url}x`, `run a.lua --ulr=${url}`, `run ${url}`, url];
    for (const line of lines) {
      const { code, stdout, stderr } = await cli(...line.split(' '));
      expect([code, stdout]).toEqual([2, '']);
      expect(stderr).not.toContain('hunter2');
    }
  });

  test('takes the TLS files as redis-cli does', async () => {
    const certificates = await keep(makeCertificates());
    const { ca, client } = certificates;
    const { tlsUrl } = await keep(startTlsRedis(certificates));
    const files = ['--cacert', ca.cert, '--cert', client.cert, '--key', client.key];
    const outcome = await folderWith({ 'a.lua': 'return 1' }).cli('run', 'a.lua', '--url', tlsUrl, ...files);
    expect(outcome).toEqual({ code: 0, stdout: '(integer) 1\n', stderr: '' });
  });

  test('gives up on an endless script, which `kill` then stops', async () => {
    const { cli } = folderWith({ 'a.lua': 'while true do end' });
    const outcome = await cli('run', 'a.lua', '--url', server.url, '--timeout', '50');
    expect(outcome).toEqual({ code: 2, stdout: '', stderr: expect.stringMatching(/may still be running/) });
    await until(server, 'PING', /^-BUSY/);
    expect(await cli('kill', '--url', server.url)).toEqual({ code: 0, stdout: 'OK\n', stderr: '' });
    await until(server, 'PING', /^\+PONG/);
  });
});
