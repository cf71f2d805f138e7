import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { encodeReply } from '../../../core/resp';
import { HANDLERS } from '../../../engine/commands/families';
import { anyCall, commandsOf } from '../../support/command-generator';
import { post, say, untilBlocked, useConversations, words } from '../../support/conversation';
import { connectEngine } from '../../support/engine';
import { lacks } from '../../support/programs';
import type { RawClient } from '../../support/raw-client';
import { runs } from '../../support/runs';
import { GEO_WORDS, SORTED_SET_WORDS, STREAM_WORDS } from '../../support/vocabularies';

const TIMES = { seconds: '1000 2000 0', milliseconds: '1000000 0', 'unix-time': '1 4000000000000 5000000000000' };

const KEYS = `set text 10; rpush list 1 2 a; hset hash a 1 b 2; sadd set 1 2 10; zadd zset 1 a 2 b 3 1; pfadd sketch a`;

const GROUPS: [groups: string, setup: string, vocabulary: object][] = [
  ['string generic bitmap hyperloglog', KEYS, { key: 'text text list hash sketch none' }],
  ['list set', KEYS, { key: 'list list set set none other' }],
  ['hash', KEYS, { key: 'hash hash none' }],
  ['sorted-set', 'zadd k1 1 a 2 b 3 c; zadd k2 0 a 0 d; set text a', SORTED_SET_WORDS],
  ['geo', 'geoadd k1 13.36 38.11 a 15.08 37.5 b; set text a', GEO_WORDS],
  [
    'stream',
    'xadd k1 1 f a; xadd k1 2 f a; xadd k1 3 f a; xgroup create k1 g 0; xreadgroup group g c count 2 streams k1 >',
    { ...STREAM_WORDS, 'min-idle-time': '0 0 1000000', ms: '0 5000' },
  ],
];

/** Reads a subscriber's messages up to the next mark, each as its channel and text. */
async function untilMark(subscriber: RawClient) {
  const messages = [];
  for (;;) {
    const [channel, , text] = (await subscriber.read()).split('\r\n').slice(6);
    if (channel === 'mark') return messages;
    messages.push(`${channel} ${text}`);
  }
}

const changesIn = (info: string) => Number(/rdb_changes_since_last_save:(\d+)/.exec(info)?.[1]);

describe.skipIf(lacks('redis'))('keyspace notifications, beside Redis', () => {
  const { compare } = useConversations();

  test.each(GROUPS)('%s commands send the same events, and count the same changes', (groups, setup, vocabulary) => {
    const commands = commandsOf(...groups.split(' ')).filter(({ name }) => HANDLERS[name] && name !== 'pfselftest');
    // Left out: what depends on chance, a stream's own ID, keys that are born expired, and digests, to some of
    // which Redis answers twice.
    const calls = anyCall(commands, { ...TIMES, ...vocabulary }).filter(
      (argv) =>
        !argv.some((word) => /^(IFD|\*$)/.test(word)) &&
        argv[0] !== 'spop' &&
        !(argv[0] === 'msetex' && /AT (1|0)\b/.test(argv.join(' '))),
    );
    const conversation = (argvs: string[][]) =>
      compare(async ([client, subscriber], heard) => {
        await say(client, [], `config set notify-keyspace-events EAnoc; ${setup}`);
        await say(subscriber, [], 'psubscribe *');
        let changes = changesIn(await client.send('INFO', 'persistence'));
        for (const argv of argvs) {
          // In a transaction, nothing blocks.
          const lines = [['multi'], argv, ['exec'], words('publish mark 1'), words('info persistence')];
          client.write(lines.map((line) => encodeReply(line, 2)).join(''));
          const total = changesIn((await Promise.all(lines.map(() => client.read())))[4]);
          heard.push(`${argv.join(' ')} -> ${total - changes} changes: ${await untilMark(subscriber)}`);
          changes = total;
        }
      });
    return fc.assert(
      fc.asyncProperty(fc.array(calls, { minLength: 1, maxLength: 30, size: 'max' }), conversation),
      runs(12),
    );
  });

  test('the setting is checked, and shown in one order', () =>
    compare(async ([client], heard) => {
      for (const letters of ['KEg', 'EA', 'cona$gdtEK', 'AKnoc', 'g$lshzxetd', 'g$lshzxetda', 'Q', '""']) {
        await say(client, heard, `config set notify-keyspace-events ${letters}; config get notify-keyspace-events`);
      }
    }));

  test('only the chosen classes are sent, also from scripts, blocked clients and the passing of time', () =>
    compare(async ([client, subscriber, blocked], heard) => {
      await say(client, heard, 'config set notify-keyspace-events KElshx; select 3');
      await say(subscriber, heard, 'psubscribe *');
      await say(blocked, heard, 'select 3');
      post(blocked, 'blmove from to left right 0');
      await untilBlocked(client, 1);
      await say(client, heard, `eval "return redis.call('rpush', 'from', 'x')" 0; zadd z 1 m; sadd s m; spop s`);
      await say(client, heard, 'publish mark 1');
      heard.push(...(await untilMark(subscriber)));
      await say(client, heard, 'set brief v px 20');
      heard.push(await subscriber.read(), await subscriber.read());
      await say(client, heard, 'hsetex h px 20 fields 1 f v');
      for (let count = 0; count < 6; count++) heard.push(await subscriber.read());
    }));
});

test('the classes of events that the engine cannot send are refused', () => {
  expect(connectEngine().send('CONFIG', 'SET', 'notify-keyspace-events', 'KEm')).toContain('not implemented');
});
