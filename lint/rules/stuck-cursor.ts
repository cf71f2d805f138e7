import { type Loop, surestBlock, variesIn } from '../../analysis/blocks';
import { alternativesOf, sourcesOf } from '../../analysis/derivation';
import type { CommandUse } from '../../analysis/uses';
import { constantOf, TABLE, type Value, YES } from '../../analysis/value';
import { comparisonsIn, cursorOf, isNextCursor, mayBeCursor, nextCursor } from './loops';
import type { Rule, RuleContext } from './rule';

const RENEW = 'Set the cursor to the first item of the reply in every round.';

export const stuckCursor: Rule = {
  id: 'stuck-cursor',
  severity: 'warning',
  summary: 'A scan loop whose cursor is not renewed in every round, or that ends at an empty page.',
  check(context) {
    const { uses, report } = context;
    for (const scan of uses.command) {
      if (!scan.roles?.isScan || !scan.isReachable) continue;
      const [loop] = scan.block.loops;
      const cursor = cursorOf(scan);
      if (!loop?.atNextRound || !cursor) continue;
      const { label } = scan.roles;
      // With another key or pattern in each round, each is a scan of its own.
      const isOneScan =
        mayBeCursor(cursor.value, scan) || scan.words.every((word) => word === cursor || !variesIn(word.value, loop));
      if (!isOneScan) continue;
      if (isNeverRenewed(scan, cursor.value, loop)) {
        report(
          scan.node,
          `The loop never gives ${label} the cursor that it returned, so it does not get to the next page. ${RENEW}`,
        );
      } else if (maySkipRenewal(context, scan, cursor.value, loop)) {
        report(
          scan.node,
          `In some rounds the cursor of ${label} is not renewed, so the scan repeats a page or ends early. ${RENEW}`,
        );
      } else if (needsItems(scan, loop)) {
        report(
          scan.node,
          `The loop ends at an empty page, but ${label} gives those before its end too. Stop only when the cursor is '0'.`,
        );
      }
    }
  },
};

function isNeverRenewed(scan: CommandUse, cursor: Value, loop: Loop): boolean {
  if (!variesIn(cursor, loop)) return true;
  const { current, next } = nextCursor(cursor, loop) ?? {};
  if (!current || !next) return false;
  const { origin } = next;
  if (origin?.kind === 'reply' && origin.node === scan.node && next.kinds === TABLE) return true;
  // As with `cursor = cursor + 1`.
  const isCounted = ({ id, derivation, constant }: Value): boolean =>
    id === current.id || constant !== undefined || /^([-+]|tonumber|tostring)$/.test(derivation?.operator ?? '');
  return sourcesOf(next, (operator) => operator !== 'loop').every(isCounted);
}

function maySkipRenewal(context: RuleContext, scan: CommandUse, cursor: Value, loop: Loop): boolean {
  const { current, next } = nextCursor(cursor, loop) ?? {};
  if (!current || !next || surestBlock(scan).loop !== loop) return false;
  // As in `if page[1] == '0' then done = true else cursor = page[1] end`.
  const testsFirst = comparisonsIn(context, loop).some(
    ({ left, right, whole }) =>
      !loop.exitTests.has(whole) &&
      [left, right].some(({ value }) => alternativesOf(value).every((source) => isNextCursor(source, scan))),
  );
  const kept = new Set([next]);
  for (const { id, derivation } of kept) {
    if (id !== current.id && /^(either|loop)$/.test(derivation?.operator ?? ''))
      for (const operand of derivation?.operands ?? []) kept.add(operand);
  }
  return !testsFirst && constantOf(next) === undefined && [...kept].some(({ id }) => id === current.id);
}

/** Whether the loop goes round again only after a page with items. */
function needsItems({ value }: CommandUse, { atNextRound }: Loop): boolean {
  const page = value.tables?.[0].fields.get(2)?.value.tables?.[0];
  return page?.writes === 0 && atNextRound?.get(page.filled) === YES;
}
