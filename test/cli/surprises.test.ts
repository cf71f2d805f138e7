// Command lines that must not do more than the user meant.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { bundlePath } from '../../core/bundle-path';
import { folderWith } from '../support/cli';
import { ask, useCleanup } from '../support/deployments';
import { lacks, programPath } from '../support/programs';
import { startRedis } from '../support/redis-server';

const ECHO = { 'a.lua': "return KEYS[1] .. '|' .. (ARGV[1] or 'none')", 'args.lua': 'return ARGV[1]' };

test.each([
  [['k a'], /the key 'k a', which has a space.*comma/],
  [['k', 'a'], /2 keys where it reads 1.*comma/],
  [['k,', 'a'], /2 keys where it reads 1.*comma/],
])('refuses %j, where the comma is lost', async (inputs, message) => {
  const { code, stdout, stderr } = await folderWith(ECHO).cli('run', 'a.lua', ...inputs);
  expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
  expect(stderr).toMatch(message);
});

test.each([
  [['k'], 'k|none'],
  [['k a', ','], 'k a|none'],
  [['k a', '--arg', '--dry-run'], 'k a|--dry-run'],
])('runs with %j', async (inputs, reply) => {
  expect((await folderWith(ECHO).cli('run', 'a.lua', ...inputs)).stdout).toBe(`"${reply}"\n`);
});

test.skipIf(lacks('pwsh'))('under PowerShell, no lost comma starts a run', async () => {
  const call = `& '${process.execPath}' '${bundlePath('cli')}'`;
  // npm installs a command for PowerShell as such a script, which joins `k , a` into one word.
  const lines = [call, '& ./redis-lua.ps1'].flatMap((command) =>
    ['a.lua k , a', 'args.lua , a', "a.lua k ',' a", 'a.lua k --arg a'].map(
      (words) => `${command} run ${words} 2>>errors.txt; $LASTEXITCODE`,
    ),
  );
  const files = { ...ECHO, 'redis-lua.ps1': `${call} $args; exit $LASTEXITCODE`, 'all.ps1': lines.join('\n') };
  const quiet = { POWERSHELL_TELEMETRY_OPTOUT: '1', POWERSHELL_UPDATECHECK: 'Off' };
  const { exec, folder } = folderWith(files, { ...quiet, DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: '1' });
  const { stdout } = await exec(programPath('pwsh'), '-NoProfile', '-File', 'all.ps1');
  const good = '"k|a"\n0\n'.repeat(2);
  expect(stdout).toBe(`"k|a"\n0\n"a"\n0\n${good}2\n2\n${good}`);
  expect(readFileSync(`${folder}/errors.txt`, 'utf8').match(/PowerShell needs it in quotes/g)).toHaveLength(2);
});

describe.skipIf(lacks('redis'))('a library that the server has', () => {
  const keep = useCleanup();
  const library = (reply: number, ...names: string[]) =>
    `#!lua name=lib\nlocal names = {'${names.join("','")}'}
     for i = 1, #names do redis.register_function(names[i], function() return ${reply} end) end`;
  const files = {
    'same.lua': library(2, 'GET', 'put', 'more'),
    'less.lua': library(3, 'get'),
    'bad.lua': '#!lua name=lib\n(',
  };

  test('loses functions only with --replace', async () => {
    const server = await keep(startRedis());
    const { cli } = folderWith(files);
    await ask(server, ['FUNCTION', 'LOAD', library(1, 'get', 'put')]);
    for (const command of [
      ['load', 'less.lua'],
      ['run', 'less.lua', '--function', 'get'],
    ]) {
      const { code, stderr } = await cli(...command, '--url', server.url);
      expect(stderr).toMatch(/would drop from the server's library lib: put\. Nothing was loaded.*--replace/);
      expect(code).toBe(2);
    }
    expect((await cli('load', 'bad.lua', '--url', server.url)).stdout).toMatch(/Error compiling/);
    expect(await ask(server, 'FCALL put 0')).toBe(':1\r\n');
    expect((await cli('load', 'same.lua', '--url', server.url)).stdout).toBe('lib\n');
    expect(await ask(server, 'FCALL put 0')).toBe(':2\r\n');
    expect((await cli('run', 'less.lua', '--function', 'get', '--replace', '--url', server.url)).stdout).toMatch(/3/);
    expect(await ask(server, 'FCALL put 0')).toMatch(/not found/);
  });

  test('is not replaced by a user who may not see its functions', async () => {
    const server = await keep(startRedis({ config: ['user app on >pw +function|load'] }));
    const load = (...more: string[]) =>
      folderWith(files).cli('load', ...more, '--url', server.url.replace('//', '//app:pw@'));
    expect((await load('same.lua')).code).toBe(0);
    expect((await load('less.lua')).stderr).toMatch(/could not be listed.*--replace/);
    expect((await load('less.lua', '--replace')).code).toBe(0);
  });
});
