import type { Bytes } from '../../core/bytes';
import { BytesMap } from '../../core/bytes-map';
import { cached } from '../../core/cached';
import type { KeyChange, KeySnapshot, Row } from '../../core/key-snapshot';
import type { Stored } from './database';

/** The rows of a key that a change shows by default. */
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

/** Both sides of a key that changed, with the rows that differ marked. Of a larger key, they hold only those rows. */
export function compareKey(
  before: Stored | undefined,
  after: Stored | undefined,
  now: number,
  maxRows: number = SNAPSHOT_ROWS,
): Pick<KeyChange, 'before' | 'after'> | undefined {
  if (!before && !after) return undefined;
  if (!before || !after || before.value.type !== after.value.type) {
    const [oldSide, newSide] = [before, after].map((stored) => stored && snapshot(stored, now, 0, maxRows));
    for (const side of [oldSide, newSide]) side?.rows.forEach(mark);
    return { before: oldSide, after: newSide };
  }
  const oldRows = [...before.value.rows()];
  const newRows = [...after.value.rows()];
  const [removed, added] = differingRows(oldRows, newRows, before.value.type === 'list');
  if (removed.length + added.length === 0 && before.expiresAt === after.expiresAt) return undefined;
  for (const rows of [removed, added]) rows.forEach(mark);
  const large = Math.max(oldRows.length, newRows.length) > maxRows;
  return {
    before: describe(before, now, large ? removed.slice(0, maxRows) : oldRows, large),
    after: describe(after, now, large ? added.slice(0, maxRows) : newRows, large),
  };
}

function mark(row: Row): void {
  row.differs = true;
}

/** The rows that each side has and the other lacks. A list's elements are matched by value, as their indices shift. */
function differingRows(oldRows: Row[], newRows: Row[], isList: boolean): [removed: Row[], added: Row[]] {
  const same = (a: Row, b: Row): boolean =>
    a.value === b.value && (isList || (a.label === b.label && a.expiresAt === b.expiresAt));
  const shorter = Math.min(oldRows.length, newRows.length);
  let head = 0;
  while (head < shorter && same(oldRows[head], newRows[head])) head++;
  let tail = 0;
  while (head + tail < shorter && same(oldRows[oldRows.length - 1 - tail], newRows[newRows.length - 1 - tail])) tail++;
  const [oldMiddle, newMiddle] = [oldRows, newRows].map((rows) => rows.slice(head, rows.length - tail));

  let kept = matchingRows(oldMiddle, newMiddle, isList, same);
  if (isList) {
    // An element that moved to the far end hides all other matches, but only from one of the two sides.
    const other = matchingRows(newMiddle, oldMiddle, isList, same);
    if (other.size > kept.size) kept = other;
  }
  return [oldMiddle.filter((row) => !kept.has(row)), newMiddle.filter((row) => !kept.has(row))];
}

/** The rows of both sides that have an equal on the other. In a list, the pairs also keep their order. */
function matchingRows(rows: Row[], others: Row[], isList: boolean, same: (a: Row, b: Row) => boolean): Set<Row> {
  const nameOf = (row: Row): Bytes => (isList ? row.value : (row.label ?? row.value));
  const positions = new BytesMap<number[]>();
  for (let at = others.length - 1; at >= 0; at--) cached(positions, nameOf(others[at]), () => []).push(at);
  const matching = new Set<Row>();
  let last = -1;
  for (const row of rows) {
    const candidates = positions.get(nameOf(row)) ?? [];
    let at = candidates.pop();
    while (isList && at !== undefined && at < last) at = candidates.pop();
    if (at === undefined || !same(row, others[at])) continue;
    matching.add(row).add(others[at]);
    last = at;
  }
  return matching;
}
