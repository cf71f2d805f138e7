import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Dict } from '../../../engine/keyspace/dict';
import { ExpiryQueue } from '../../../engine/keyspace/expiry-queue';
import { runs } from '../../support/runs';

test('a scan sees every key that is there throughout, whatever comes and goes', () => {
  fc.assert(
    fc.property(
      fc.array(fc.array(fc.integer({ min: -60, max: 60 }))),
      fc.integer({ min: 1, max: 5 }),
      (edits, count) => {
        const dict = new Dict<number>();
        for (let n = 0; n < 40; n++) dict.set(`${n}`, n);
        const missed = new Set(dict.keys);
        let cursor = 0;
        do {
          const page = dict.scan(cursor, count);
          cursor = page.cursor;
          for (const key of page.keys) missed.delete(key);
          for (const n of edits.pop() ?? []) {
            if (n > 0) dict.set(`${n}`, n);
            else if (dict.delete(`${-n}`)) missed.delete(`${-n}`);
          }
        } while (cursor !== 0);
        expect([...missed]).toEqual([]);
      },
    ),
    runs(300),
  );
});

test('the expiry queue gives items in the order of their last time', () => {
  fc.assert(
    fc.property(
      fc.array(fc.tuple(fc.nat(20), fc.oneof(fc.nat(50), fc.constant(Infinity))), { size: 'medium' }),
      (moves) => {
        const queue = new ExpiryQueue<{ slot: number; time: number }>();
        const items = Array.from({ length: 21 }, () => ({ slot: -1, time: Infinity }));
        for (const [at, time] of moves) queue.schedule(Object.assign(items[at], { time }), time);
        const times = [];
        for (let item = queue.firstBefore(40); item; item = queue.firstBefore(40)) {
          times.push(item.time);
          queue.schedule(item, Infinity);
        }
        expect(times).toEqual(items.flatMap(({ time }) => (time < 40 ? time : [])).sort((a, b) => a - b));
      },
    ),
    runs(300),
  );
});

test('a large Dict keeps the keys that were deleted and added again, whenever it clears out the others', () => {
  const dict = new Dict<number>();
  for (let at = 0; at < 6000; at++) dict.set(`${at}`, at);
  for (let at = 0; at < 6000; at++) {
    dict.delete(`${at}`);
    expect([dict.has(`${at}`), dict.delete(`${at}`)]).toEqual([false, false]);
    if (at % 3 === 0) expect(dict.set(`${at}`, -at)).toBe(true);
  }
  expect(dict.size).toBe(2000);
  for (let at = 0; at < 6000; at++) expect(dict.get(`${at}`)).toBe(at % 3 === 0 ? -at : undefined);
});
