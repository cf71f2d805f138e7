import { previewReply } from './format-reply';
import type { KeyChange, KeySnapshot, Row } from './key-snapshot';
import { formatWord } from './quoting';

const PREVIEW_BYTES = 200;

/** A changed key, as a heading and the rows that it lost (-) and gained (+). */
export function formatChange({ db, key, before, after }: KeyChange): string[] {
  const verb = before ? (after ? 'changed' : 'deleted') : 'created';
  const facts = [transition(before?.type, after?.type)];
  if (before?.ttl !== undefined || after?.ttl !== undefined) facts.push(`TTL ${transition(ttl(before), ttl(after))}`);
  const cut = before?.partial || after?.partial;
  if (cut) facts.push(`size ${transition(before && `${before.size}`, after && `${after.size}`)}, not all rows shown`);
  const skipped = before?.type === 'string' && after?.type === 'string' ? sharedStart(before.rows, after.rows) : 0;
  if (skipped > 0) facts.push(`shown from byte ${skipped}`);
  const [oldRows, newRows] = [rows(before, skipped), rows(after, skipped)];
  const [lost, gained] =
    before?.type === 'list' ? listDifference(oldRows, newRows) : [without(oldRows, newRows), without(newRows, oldRows)];
  return [
    `${verb} ${formatWord(key)}${db ? ` in database ${db}` : ''} (${facts.join(', ')})`,
    ...lost.map((row) => `  - ${row}`),
    ...gained.map((row) => `  + ${row}`),
  ];
}

function transition(before: string | undefined, after: string | undefined): string {
  return before && after && before !== after ? `${before} -> ${after}` : `${after ?? before}`;
}

/** How much of two long strings to skip, so that their previews show where they first differ. */
function sharedStart([{ value: before }]: Row[], [{ value: after }]: Row[]): number {
  let same = 0;
  while (same < before.length && before[same] === after[same]) same++;
  return same < PREVIEW_BYTES || before === after ? 0 : same - PREVIEW_BYTES / 10;
}

function ttl(snapshot: KeySnapshot | undefined): string | undefined {
  return snapshot && (snapshot.ttl === undefined ? 'none' : `${snapshot.ttl} ms`);
}

/** A list's indices are left out: one push at the head would change them all. */
function rows(snapshot: KeySnapshot | undefined, skipped: number): { text: string; whole: string }[] {
  const describe = ({ label, value, expiresAt }: Row): { text: string; whole: string } => {
    const name = label === undefined || snapshot?.type === 'list' ? '' : `${formatWord(label)}: `;
    const expiry = expiresAt === undefined ? '' : ` (expires at ${expiresAt})`;
    return { text: name + previewReply(value.slice(skipped), PREVIEW_BYTES) + expiry, whole: name + value + expiry };
  };
  return snapshot?.rows.map(describe) ?? [];
}

type Shown = ReturnType<typeof rows>;

function without(some: Shown, others: Shown): string[] {
  const known = new Set(others.map(({ whole }) => whole));
  return some.filter(({ whole }) => !known.has(whole)).map(({ text }) => text);
}

/** What lies between a common start and a common end. */
function listDifference(before: Shown, after: Shown): string[][] {
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  while (head < shorter && before[head].whole === after[head].whole) head++;
  let tail = 0;
  while (head + tail < shorter && before.at(-1 - tail)?.whole === after.at(-1 - tail)?.whole) tail++;
  return [before, after].map((list) => list.slice(head, list.length - tail).map(({ text }) => text));
}
