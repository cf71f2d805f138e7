import type { KeyChange, KeySnapshot, Row } from '../../core/key-snapshot';
import type { Stored } from './database';

/** More rows than anyone reads in a before and after. */
export const SNAPSHOT_ROWS = 200;

/** A page of a key: at most `count` rows, from row `start`. */
export function snapshot(stored: Stored, now: number, start = 0, count: number = SNAPSHOT_ROWS): KeySnapshot {
  const rows: Row[] = [];
  let seen = 0;
  for (const row of stored.value.rows()) {
    if (seen++ < start) continue;
    if (rows.length === count) break;
    rows.push(row);
  }
  return describe(stored, now, rows, seen > rows.length);
}

function describe({ value, expiresAt }: Stored, now: number, rows: Row[], partial: boolean): KeySnapshot {
  const ttl = expiresAt === undefined ? undefined : Number(expiresAt) - now;
  return { type: value.type, ttl, size: value.size, rows, partial };
}

/** Both sides of a key that changed. Of a large key, they hold the rows that differ. */
export function compareKey(
  before: Stored | undefined,
  after: Stored | undefined,
  now: number,
): Pick<KeyChange, 'before' | 'after'> | undefined {
  if (!before && !after) return undefined;
  if (!before || !after || before.value.type !== after.value.type) {
    return { before: before && snapshot(before, now), after: after && snapshot(after, now) };
  }
  const oldRows = [...before.value.rows()];
  const newRows = [...after.value.rows()];
  const [removed, added] = differingRows(oldRows, newRows, before.value.type === 'list');
  if (removed.length + added.length === 0 && before.expiresAt === after.expiresAt) return undefined;
  const large = Math.max(oldRows.length, newRows.length) > SNAPSHOT_ROWS;
  return {
    before: describe(before, now, large ? removed.slice(0, SNAPSHOT_ROWS) : oldRows, large),
    after: describe(after, now, large ? added.slice(0, SNAPSHOT_ROWS) : newRows, large),
  };
}

/** Leaves out a common start and end. Where order does not matter, it also leaves out the other common rows. */
function differingRows(oldRows: Row[], newRows: Row[], ordered: boolean): [removed: Row[], added: Row[]] {
  const same = (a: Row, b: Row): boolean =>
    a.value === b.value && (ordered || (a.label === b.label && a.expiresAt === b.expiresAt));
  const shorter = Math.min(oldRows.length, newRows.length);
  let head = 0;
  while (head < shorter && same(oldRows[head], newRows[head])) head++;
  let tail = 0;
  while (head + tail < shorter && same(oldRows[oldRows.length - 1 - tail], newRows[newRows.length - 1 - tail])) tail++;
  const removed = oldRows.slice(head, oldRows.length - tail);
  const added = newRows.slice(head, newRows.length - tail);
  if (ordered) return [removed, added];
  const without = (rows: Row[], others: Row[]): Row[] => {
    const byName = new Map(others.map((row) => [row.label ?? row.value, row]));
    return rows.filter((row) => {
      const other = byName.get(row.label ?? row.value);
      return !other || !same(row, other);
    });
  };
  return [without(removed, added), without(added, removed)];
}
