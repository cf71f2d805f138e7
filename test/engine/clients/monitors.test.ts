import { describe, test } from 'vitest';
import { post, say, untilBlocked, useConversations } from '../../support/conversation';
import { lacks } from '../../support/programs';

describe.skipIf(lacks('redis'))('MONITOR, beside Redis', () => {
  const { compare } = useConversations();

  test('shows commands in order, with those of scripts, and without passwords', () =>
    compare(async ([monitor, client, blocked], heard) => {
      post(blocked, 'blpop list 0');
      await untilBlocked(client, 1);
      await say(monitor, heard, 'multi; monitor; exec; monitor');
      await say(client, heard, `rpush list "a\\"\\n\\xff"; select 2; nope; get; incr list; config get hz; auth a b`);
      await say(
        client,
        heard,
        `hello 2 auth default secret setname me; multi; eval "redis.call('set', 'k', 1)" 0; exec`,
      );
      await say(client, heard, 'blpop none 0.01; lpop k; echo done');
      while (!heard.at(-1)?.includes('"done"')) {
        heard.push((await monitor.read()).replace(/^\+\d+\.\d{6}/, 'time').replace(/127\.0\.0\.1:\d+/, 'address'));
      }
      await say(monitor, heard, 'get k; set k 1; publish a b; eval "return 1" 0; reset; get k');
    }));
});
