import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { anyCall, commandsOf } from '../../support/command-generator';
import { useDifferential } from '../../support/differential';
import { connectEngine } from '../../support/engine';
import { lacks } from '../../support/programs';
import { STREAM_WORDS } from '../../support/vocabularies';

const setup = [
  'SET text 1',
  ...[1, 2, 3, 4, 5, 6, 7].map((time) => `XADD k1 ${time} f v`),
  'XGROUP CREATE k1 g 0',
  'XREADGROUP GROUP g c COUNT 4 STREAMS k1 >',
];

function start() {
  const clock = { now: 1_700_000_000_000 };
  const { engine, connection, send } = connectEngine({ clock: () => clock.now });
  const run = (line: string) => send(...line.split(' '));
  for (const line of setup) run(line);
  return { engine, connection, clock, run };
}

test('a blocked XREAD waits for what follows the last ID of the moment', () => {
  const { connection, run } = start();
  connection.canBlock = true;
  run('XREAD BLOCK 50 STREAMS k1 none $ $');
  expect(connection.wait).toMatchObject({ timeout: 50, argv: 'XREAD BLOCK 50 STREAMS k1 none 7-0 0-0'.split(' ') });
});

test('a blocked XREADGROUP with CLAIM tries again when an entry has been idle long enough', () => {
  const { connection, clock, run } = start();
  run('XGROUP SETID k1 g $');
  connection.canBlock = true;
  run('XREADGROUP GROUP g d BLOCK 0 CLAIM 300 STREAMS k1 >');
  expect(connection.wait?.retryAt).toBe(clock.now + 300);
});

test('an idempotent XADD forgets a message after its duration', () => {
  const { clock, run } = start();
  const first = run('XADD k IDMP p m * f v');
  clock.now += 99_999;
  expect(run('XADD k IDMP p m * f v')).toBe(first);
  clock.now += 1;
  expect(run('XADD k IDMP p m * f v')).not.toBe(first);
});

test('a journal sees an acknowledgement, and can undo any change', () => {
  const { engine, clock, run } = start();
  const before = run('XINFO STREAM k1 FULL');
  const journal = engine.keyspace.openJournal();
  run('XACK k1 g 1');
  const pendingRows = (side) => side.rows.filter(({ label }) => label.startsWith('group g pending')).length;
  const [change] = journal.changes(clock.now);
  expect([pendingRows(change.before), pendingRows(change.after)]).toEqual([4, 3]);
  for (const line of ['XADD k1 MAXLEN 2 IDMPAUTO p * f v', 'XNACK k1 g FAIL IDS 1 2', 'XGROUP DELCONSUMER k1 g c'])
    run(line);
  journal.rollBack();
  expect(run('XINFO STREAM k1 FULL')).toBe(before);
});

describe.skipIf(lacks('redis'))('streams answer as Redis does', () => {
  const { compare, fuzz } = useDifferential();
  const settings = { 'stream-node-max-entries': 3 };
  const only = (names: string) => commandsOf('stream').filter(({ name }) => names.split(' ').includes(name));

  test('to random commands', () =>
    fuzz(anyCall(commandsOf('stream'), STREAM_WORDS, { xadd: 3, xreadgroup: 4 }), { setup, settings, runs: 100 }));

  test('on lag, as entries are read and deleted', () => {
    const commands = only('xadd xdel xtrim xreadgroup xsetid xgroup|setid xgroup|create xinfo|groups');
    const words = { ...STREAM_WORDS, key: 'k1', count: '1 2' };
    return fuzz(anyCall(commands, words, { xreadgroup: 3, 'xinfo|groups': 4 }), { setup, settings });
  });

  test('on pending entries, as they change hands', () => {
    const commands = only('xreadgroup xclaim xautoclaim xnack xackdel xdelex xtrim xpending');
    const words = { ...STREAM_WORDS, key: 'k1', group: 'g', id: '1 2 3 4 5 6 > >' };
    return fuzz(anyCall(commands, words, { xreadgroup: 4 }), { setup, settings });
  });

  test.each([100, 700, 4096, 9000])('on approximate trimming, with blocks of %d bytes', (bytes) => {
    const value = fc.oneof(
      fc.integer().map(String),
      fc.nat(5000).map(String),
      fc.nat(140).map((size) => 'x'.repeat(size)),
    );
    const fields = fc.oneof(fc.tuple(fc.constant('f'), value), fc.tuple(value, value, value, value));
    const added = fc.sample(fields, 600).map((pairs, at) => ['XADD', 'k', `${at * at}-${1 + (at % 3)}`, ...pairs]);
    const trims = Array.from({ length: 60 }, (_, at) => [`XTRIM k MAXLEN ~ ${600 - 9 * at}`, 'XINFO STREAM k']);
    return compare([...added, ...trims.flat()], {
      settings: { 'stream-node-max-bytes': bytes, 'stream-node-max-entries': 0 },
    });
  });

  test.each([
    ['history before new entries, which turns CLAIM off', 'XREADGROUP GROUP g d CLAIM 0 STREAMS k1 k1 0 >'],
    ['the idle time of a released entry', 'XNACK k1 g FATAL IDS 1 4;XREADGROUP GROUP g d CLAIM 0 STREAMS k1 >'],
    [
      'settings that trip no WATCH',
      'XCFGSET k1 IDMP-MAXSIZE 1;XADD k1 9000000000000 f v;XIDMPRECORD k1 p i 9000000000000',
    ],
    [
      'a count of IDs past 32 bits',
      'XNACK k1 g FAIL IDS 2147483648 1;XDELEX k1 IDS 2147483648 1;XACKDEL k1 g IDS 2147483648 1',
    ],
    ['the same pairs in another order', 'XADD k IDMPAUTO p * a b c d;XADD k IDMPAUTO p * c d a b'],
    [
      'the last IDs',
      'XADD k 1-18446744073709551615 f v;XADD k 1-* f v;XADD k 18446744073709551615-18446744073709551615 f v;XADD k * f v',
    ],
    [
      'odd spellings of an ID',
      'XADD k +01-+02 f v;XADD k 2--1 f v;XADD k 2--01 f v;XADD k 3- f v;XADD k -0 f v;XADD k 18446744073709551616 f v',
    ],
  ])('on %s', (_, lines) => compare([...setup, ...lines.split(';')]));
});
