import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Engine } from '../../../engine/engine';
import { runs } from '../../support/runs';

function change(setup: string[], ...commands: string[]) {
  const engine = new Engine({ clock: () => 0, seed: 0 });
  const connection = engine.connect();
  for (const line of setup) engine.execute(connection, line.split(' '));
  const journal = engine.keyspace.openJournal();
  for (const line of commands) engine.execute(connection, line.split(' '));
  return [...journal.changes(0)][0];
}

const marked = ({ before, after }) =>
  [before, after].map(({ rows }) => rows.flatMap(({ value, differs }) => (differs ? value : [])).join(''));

test.each([
  ['a b c c', ['LREM l 1 b', 'RPOP l'], ['bc', '']],
  ['a b c', ['LPOP l', 'RPUSH l d'], ['a', 'd']],
  ['a b c', ['LMOVE l l LEFT RIGHT'], ['a', 'a']],
  ['a b c', ['LMOVE l l RIGHT LEFT'], ['c', 'c']],
])('the list %s after %j marks only what left, came or moved', (items, commands, expected) => {
  expect(marked(change([`RPUSH l ${items}`], ...commands))).toEqual(expected);
});

test('a hash marks a field whose value or expiry changed', () => {
  const { after } = change(['HSET h a 1 b 1 c 1'], 'HSET h b 2', 'HEXPIRE h 5 FIELDS 1 c');
  expect(after.rows.flatMap(({ label, differs }) => (differs ? label : [])).sort()).toEqual(['b', 'c']);
});

test('the rows of a list that are not marked are the same on both sides, and in the same order', () => {
  const list = fc.array(fc.constantFrom('a', 'b', 'c'), { minLength: 1 }).map((items) => `RPUSH l ${items.join(' ')}`);
  const property = fc.property(list, list, (first, second) => {
    const found = change([first], 'DEL l', second);
    expect(found === undefined).toBe(first === second);
    const kept = (side) => side?.rows.flatMap(({ value, differs }) => (differs ? [] : value));
    expect(kept(found?.before)).toEqual(kept(found?.after));
  });
  fc.assert(property, runs(200));
});
