import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { dumpLibraries } from '../../../engine/rdb/libraries';
import { anyBytes } from '../../support/lua-values';
import { lacks } from '../../support/programs';
import { runs } from '../../support/runs';
import { useSameReplies } from '../../support/script-comparison';

const library = (name: string, functionName: string, comment = '') =>
  `#!lua name=${name}\nredis.register_function('${functionName}', function() return '${name}' end) --[====[${comment}]====]`;

const bulk = (reply: string) => reply.slice(reply.indexOf('\n') + 1, -2);

describe.skipIf(lacks('redis'))('FUNCTION DUMP and RESTORE beside Redis', () => {
  const { same, ours, real } = useSameReplies();

  test("each restores the other's dump", () =>
    fc.assert(
      fc.asyncProperty(anyBytes(50), fc.nat(2000), async (bytes, times) => {
        await same('FUNCTION', 'FLUSH');
        await same('FUNCTION', 'DUMP');
        await same('FUNCTION', 'LOAD', library('a', 'f', bytes.repeat(times)));
        for (const dump of [await real('FUNCTION', 'DUMP'), ours.send('FUNCTION', 'DUMP')]) {
          await same('FUNCTION', 'FLUSH');
          expect(await same('FUNCTION', 'RESTORE', bulk(dump))).toBe('+OK\r\n');
          await same('FUNCTION', 'LIST', 'WITHCODE');
        }
      }),
      runs(20),
    ));

  test.each([[[]], [['append']], [['REPLACE']], [['flush']], [['other']], [['flush', 'flush']]])(
    'the policy %j settles clashes alike',
    async (policy) => {
      const payloads = [
        [],
        [library('c', 'h')],
        [library('a', 'h')],
        [library('c', 'F')],
        // Of two libraries that both exist, Redis names either one.
        ...(/^(append)?$/.test(policy.join()) ? [] : [[library('a', 'g'), library('b', 'f')]]),
        [library('c', 'h'), library('c', 'i')],
        [library('c', 'h'), library('d', 'h')],
        [library('c', 'h'), 'return 1'],
      ].map((sources) => dumpLibraries(sources, 14));
      for (const payload of [...payloads, '', payloads[1].replace('lua', 'LUA')]) {
        await same('FUNCTION', 'FLUSH');
        await same('FUNCTION', 'LOAD', library('a', 'f'));
        await same('FUNCTION', 'LOAD', library('b', 'g'));
        await same('FUNCTION', 'RESTORE', payload, ...policy);
        for (const name of 'fgh') await same('FCALL', name, '0');
      }
    },
  );
});
