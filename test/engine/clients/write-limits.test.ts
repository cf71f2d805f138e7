import { describe, expect, test } from 'vitest';
import { say, useConversations } from '../../support/conversation';
import { connectEngine } from '../../support/engine';
import { lacks } from '../../support/programs';

const SHEBANGS = ['', '#!lua\n', '#!lua flags=allow-oom\n', '#!lua flags=no-writes\n', '#!lua flags=nope\n'];
const BODIES = [
  "return redis.call('get', 'k')",
  "return redis.call('set', 'k', 2)",
  "return redis.pcall('incr', 'k')",
  "redis.call('del', 'none') return redis.call('set', 'k', 3)",
];
const LIBRARY = `#!lua name=l
  local function write() return redis.call('set', 'k', 4) end
  redis.register_function('plain', write)
  redis.register_function{function_name = 'roomy', callback = write, flags = {'allow-oom'}}
  redis.register_function{function_name = 'reader', callback = write, flags = {'no-writes'}}`;

describe.skipIf(lacks('redis'))('settings that refuse writes, beside Redis', () => {
  const { compare } = useConversations();

  test.each(['maxmemory', 'min-replicas-to-write'])('%s, with each flag of a script or function', (setting) =>
    compare(async ([client], heard) => {
      await client.send('FUNCTION', 'LOAD', LIBRARY);
      await say(client, heard, `set k 1; config set ${setting} 1; config resetstat`);
      for (const script of SHEBANGS.flatMap((shebang) => BODIES.map((body) => shebang + body))) {
        const sha = (await client.send('SCRIPT', 'LOAD', script)).split('\r\n')[1];
        heard.push(script, await client.send('EVAL', script, '0'), await client.send('EVAL_RO', script, '0'));
        heard.push(await client.send('EVALSHA', sha, '0'));
      }
      await say(client, heard, 'fcall plain 0; fcall roomy 0; fcall reader 0; fcall_ro plain 0; fcall none 0');
      heard.push(await client.send('FUNCTION', 'LOAD', 'REPLACE', LIBRARY));
      await say(client, heard, `get k; set k 5; del k; info errorstats; config set ${setting} 0`);
    }),
  );

  test.each(['maxmemory', 'min-replicas-to-write'])('%s, while a transaction is queued and when it runs', (setting) =>
    compare(async ([client, other], heard) => {
      for (const queued of ['get k', 'set k 1', 'del k', 'eval "#!lua\\nreturn 1" 0', `eval "${BODIES[1]}" 0`]) {
        await say(client, heard, `multi; ${queued}`);
        await say(other, heard, `config set ${setting} 1`);
        await say(client, heard, `exec; multi; ${queued}; exec; config set ${setting} 0`);
      }
    }),
  );

  test('a policy evicts the keys that it may', () =>
    compare(async ([client], heard) => {
      await say(
        client,
        heard,
        'set lasting 1; set brief 1 ex 1000; config set maxmemory-policy volatile-lru maxmemory 1',
      );
      await say(client, heard, 'keys *; config set maxmemory-policy allkeys-random; keys *; set k 1');
      await say(client, heard, 'config set maxmemory 0 maxmemory-policy noeviction');
    }));
});

test('a maxmemory that keys could grow into is refused', () => {
  expect(connectEngine().send('CONFIG', 'SET', 'maxmemory', '100mb')).toContain('not implemented');
});
