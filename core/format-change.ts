import { sharedStart, showBytes, showWord } from './display';
import type { KeyChange, KeySnapshot, Row } from './key-snapshot';

const PREVIEW_BYTES = 200;

/** A changed key, as a heading and the rows that it lost (-) and gained (+). */
export function formatChange({ db, key, before, after }: KeyChange): string[] {
  const verb = before ? (after ? 'changed' : 'deleted') : 'created';
  const facts = [transition(before?.type, after?.type)];
  if (before?.ttl !== undefined || after?.ttl !== undefined) facts.push(`TTL ${transition(ttl(before), ttl(after))}`);
  const cut = before?.partial || after?.partial;
  if (cut) facts.push(`size ${transition(before && `${before.size}`, after && `${after.size}`)}, not all rows shown`);
  const skipped =
    before?.type === 'string' && after?.type === 'string'
      ? sharedStart(before.rows[0].value, after.rows[0].value, PREVIEW_BYTES)
      : 0;
  if (skipped > 0) facts.push(`shown from byte ${skipped}`);
  return [
    `${verb} ${showWord(key)}${db ? ` in database ${db}` : ''} (${facts.join(', ')})`,
    ...differingRows(before, skipped).map((row) => `  - ${row}`),
    ...differingRows(after, skipped).map((row) => `  + ${row}`),
  ];
}

function transition(before: string | undefined, after: string | undefined): string {
  return before && after && before !== after ? `${before} -> ${after}` : `${after ?? before}`;
}

function ttl(snapshot: KeySnapshot | undefined): string | undefined {
  return snapshot && (snapshot.ttl === undefined ? 'none' : `${snapshot.ttl} ms`);
}

/** A list's indices are left out: one push at the head would change them all. */
function differingRows(snapshot: KeySnapshot | undefined, skipped: number): string[] {
  const describe = ({ label, value, expiresAt }: Row): string => {
    const name = label === undefined || snapshot?.type === 'list' ? '' : `${showWord(label, PREVIEW_BYTES)}: `;
    const expiry = expiresAt === undefined ? '' : ` (expires at ${expiresAt})`;
    return name + showBytes(value.slice(skipped), PREVIEW_BYTES) + expiry;
  };
  return snapshot?.rows.filter((row) => row.differs).map(describe) ?? [];
}
