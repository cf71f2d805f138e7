import fc from 'fast-check';
import { describe, test } from 'vitest';
import { say, useConversations, words } from '../../support/conversation';
import { lacks } from '../../support/programs';
import type { RawClient } from '../../support/raw-client';
import { runs } from '../../support/runs';

/** Each `K` in a line becomes one of a few keys. */
const lineOf = (...lines: string[]) =>
  fc
    .tuple(fc.constantFrom(...lines), fc.array(fc.constantFrom('a', 'b', 'c'), { minLength: 4, maxLength: 4 }))
    .map(([line, keys]) => line.split('K').reduce((text, part, at) => text + keys[at - 1] + part));

const waiting = lineOf(
  ...['blpop K K 0', 'brpop K 0', 'blmove K K left right 0', 'brpoplpush K K 0', 'blmpop 0 2 K K right count 2'],
  ...['bzpopmin K K 0', 'bzmpop 0 2 K K max count 2', 'xread block 0 streams K K $ $', 'xread block 0 streams K +'],
  'xreadgroup group g c count 1 block 0 streams K >',
);

const changing = lineOf(
  ...['rpush K 1', 'rpush K 1 2 3', 'zadd K 1 x 2 y', 'xadd K 1-* f v', 'xgroup create K g 0 mkstream', 'set K v'],
  ...['del K', 'del K K', 'del K K', 'rename K K', 'copy K K replace'],
  ...['sort K store K', 'zunionstore K 1 K'],
  ...['xgroup destroy K g', 'xgroup setid K g 0', 'xtrim K maxlen 0', 'move K 1', 'expire K 0', 'expire K 1000'],
  `eval "redis.pcall('rpush', 'K', 4) redis.pcall('rpush', 'K', 5)" 0`,
);

const step = fc.oneof(
  waiting.map((line) => ({ waits: true, line })),
  changing.map((line) => ({ waits: false, line })),
  fc
    .array(changing, { minLength: 2, maxLength: 4 })
    .map((lines) => ({ waits: false, line: `multi;${lines.join(';')};exec` })),
);

/** Follows one client that may block. */
async function follow(client: RawClient, observer: RawClient) {
  const id = (await client.send('CLIENT', 'ID')).slice(1, -2);
  let answer: Promise<string> | undefined;
  return {
    isFree: () => !answer,
    start(line: string) {
      answer = client.send(...words(line)).catch(() => 'closed');
    },
    /** Its reply, or that it is blocked. */
    async outcome() {
      let reply: string | undefined;
      answer?.then((text) => {
        reply = text;
      });
      while (answer && reply === undefined) {
        if ((await observer.send('CLIENT', 'LIST', 'ID', id)).includes('flags=b')) return 'blocked';
      }
      answer = undefined;
      return reply ?? 'free';
    },
  };
}

describe.skipIf(lacks('redis'))('blocked clients, beside Redis', () => {
  const { compare } = useConversations(5);

  test('wake in the same order, with the same replies, whatever is done to their keys', () =>
    fc.assert(
      fc.asyncProperty(fc.array(step, { minLength: 1, maxLength: 40, size: 'max' }), (steps) =>
        compare(async ([writer, ...others], heard) => {
          // The clients of the last run must not take what this one pushes.
          while (!(await writer.send('INFO', 'clients')).includes('blocked_clients:0'));
          const clients = [];
          for (const client of others) clients.push(await follow(client, writer));
          for (const { waits, line } of steps) {
            const starter = waits ? clients.filter((client) => client.isFree()).slice(0, 1) : [];
            if (waits) starter[0]?.start(line);
            else await say(writer, heard, line);
            // The starter comes first, as its command may wake the others.
            for (const client of [...starter, ...clients]) heard.push(`${line}: ${await client.outcome()}`);
          }
        }),
      ),
      runs(15),
    ));
});
