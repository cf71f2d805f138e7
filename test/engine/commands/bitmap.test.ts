import { describe, expect, test } from 'vitest';
import { Abort } from '../../../engine/watchdog';
import { anyCall, commandsOf } from '../../support/command-generator';
import { useDifferential } from '../../support/differential';
import { connectEngine } from '../../support/engine';
import { lacks } from '../../support/programs';
import { BITMAP_WORDS } from '../../support/vocabularies';

test.each(['SETBIT k 4000000000 1', 'BITFIELD k SET u8 4000000000 1'])(
  '%s past the memory limit makes no key',
  (line) => {
    const reserve = (bytes: number) => {
      if (bytes > 1e6) throw new Abort('ERR no room');
    };
    const { send } = connectEngine({ watchdog: { poll() {}, reserve } });
    expect([send(...line.split(' ')), send('EXISTS', 'k')]).toEqual(['-ERR no room\r\n', ':0\r\n']);
  },
);

describe.skipIf(lacks('redis'))('bitmaps answer as Redis does', () => {
  const { compare, fuzz } = useDifferential();
  const setup = ['ZADD sorted 1 a', 'SET text 12345', 'SET k2 \xff\xff\xf0\x00', 'SET k3 '];

  test('to random commands', () => fuzz(anyCall(commandsOf('bitmap'), BITMAP_WORDS), { setup, runs: 100 }));

  test('when a failed BITFIELD only pads a key', () => compare(['BITFIELD k OVERFLOW FAIL SET u8 100 -1']));

  test('when the lowest integer saturates upwards', () =>
    compare(['BITFIELD k OVERFLOW SAT SET i8 0 -9223372036854775808']));

  test('past the 2^31st bit', () =>
    compare([
      'SETBIT k 2147483655 1',
      'BITPOS k 1 -9',
      'BITCOUNT k 2147483650 -1 BIT',
      'BITFIELD k INCRBY u4 2147483652 3',
      'DEL k',
    ]));
});
