import { describe, expect, test } from 'vitest';
import { post, say, untilBlocked, useConversations } from '../support/conversation';
import { connectEngine } from '../support/engine';
import { lacks } from '../support/programs';
import type { RawClient } from '../support/raw-client';

/** The counts of INFO, without times, and without the calls that steer the test. */
async function counts(client: RawClient) {
  const info = await client.send('INFO', 'commandstats', 'errorstats', 'stats', 'keyspace');
  const lines = info.split('\r\n').filter((line) => /^(cmdstat_(?!info|client)|errorstat|total_error|db\d)/.test(line));
  return lines.map((line) => line.replace(/,(usec|slowlog|avg_ttl)\w*=[\d.]+/g, '')).sort();
}

describe.skipIf(lacks('redis'))('the counts of INFO, beside Redis', () => {
  const { compare } = useConversations();

  test.each(
    Object.entries({
      'refusals and failures': 'nope; get; set k v; incr k; lpop k; client nope; evalsha x 0',
      transactions: 'multi; set k v; incr k; lpop k; exec; multi; get; exec; exec a',
      scripts: `eval "redis.pcall('select', 99) return redis.call('get')" 0; eval "return redis.error_reply('MY-#:CODE x')" 0
        eval "error('x')" 0; eval "return redis.call('nope')" 0; eval ( 0
        eval "return {err='alone'}" 0; eval "redis.pcall()" 0; multi; eval "return redis.call('select', 99)" 0; exec`,
      'expiring fields': `hset a f 1 g 2; hset b f 1; hset c f 1; hexpire a 100 fields 1 f; hexpire b 100 fields 1 f
        hexpire c 100 fields 1 f; set c v; copy a d; del b; expire a 100; rename a e; swapdb 0 1`,
    }),
  )('%s', (_, lines) =>
    compare(async ([client], heard) => {
      await say(client, heard, `config resetstat; ${lines}`);
      heard.push(...(await counts(client)));
    }),
  );

  test('a blocked command counts once, when it ends', () =>
    compare(async ([client, blocked], heard) => {
      const id = (await blocked.send('CLIENT', 'ID')).slice(1, -2);
      await say(client, heard, 'set text v; config resetstat');
      for (const ending of ['rpush list x', `client unblock ${id}`, `client unblock ${id} error`]) {
        post(blocked, 'blmove list text left left 0');
        await untilBlocked(client, 1);
        heard.push(...(await counts(client)));
        await say(client, [], `${ending}; del list`);
        heard.push(await blocked.read(), ...(await counts(client)));
      }
    }));
});

test('under CLIENT NO-TOUCH, only TOUCH makes a key less idle', () => {
  let now = 0;
  const { engine, connection, send } = connectEngine({ clock: () => now });
  engine.clients.open(connection, '127.0.0.1:1');
  send('SET', 'k', 'v');
  now = 5000;
  send('CLIENT', 'NO-TOUCH', 'ON');
  send('EVAL', "return redis.call('get', 'k')", '0');
  expect(send('OBJECT', 'IDLETIME', 'k')).toBe(':5\r\n');
  send('TOUCH', 'k');
  expect(send('OBJECT', 'IDLETIME', 'k')).toBe(':0\r\n');
});
