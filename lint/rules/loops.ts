// What the rules about loops and scans share.

import type { Expression } from 'luaparse';
import type { Loop } from '../../analysis/blocks';
import { alternativesOf, operandsOf, sourcesOf } from '../../analysis/derivation';
import type { CommandUse, ComparisonUse, ConditionUse, Word } from '../../analysis/uses';
import type { Value } from '../../analysis/value';
import { cached } from '../../core/cached';
import type { RuleContext } from './rule';

export function cursorOf({ words, match }: CommandUse): Word | undefined {
  return words[match?.values.findIndex((argument) => argument?.name === 'cursor') ?? -1];
}

/** Whether the value is the cursor that this scan gives, on either pass of the analysis over its loop. */
export function isNextCursor(value: Value, scan: CommandUse): boolean {
  const { origin } = value;
  if (origin?.kind !== 'reply' || origin.item !== 1) return false;
  // The reply may also be that of a first scan, before the loop.
  return (
    origin.node === scan.node ||
    operandsOf(value, '[]')?.[0].tables?.some(({ source }) => source?.origin.node === scan.node) === true
  );
}

export function mayBeCursor(value: Value, scan: CommandUse): boolean {
  return sourcesOf(value, (operator) => /^(either|loop|tonumber|tostring)$/.test(operator)).some((source) =>
    isNextCursor(source, scan),
  );
}

/** What the cursor's variable holds when the next round starts. Nothing where the loop carries no such variable. */
export function nextCursor(cursor: Value, loop: Loop): { current: Value; next: Value } | undefined {
  const ids = alternativesOf(cursor).map(({ id }) => id);
  const [cell, current] = [...loop.carried].find(([, { id }]) => ids.includes(id)) ?? [];
  return cell && current && { current, next: loop.atNextRound?.get(cell) ?? current };
}

function comparisonsByLoop({ uses }: RuleContext): Map<Loop, ComparisonUse[]> {
  const byLoop = new Map<Loop, ComparisonUse[]>();
  for (const use of uses.comparison) for (const loop of use.block.loops) cached(byLoop, loop, () => []).push(use);
  return byLoop;
}

/** Looking at only this many of a loop's tests keeps the rules linear. */
export const MAX_TESTS = 200;

/** The comparisons that run in a loop: the first ones, and the last, where its own condition may be. */
export function comparisonsIn({ shared }: RuleContext, loop: Loop): ComparisonUse[] {
  const all = shared(comparisonsByLoop).get(loop) ?? [];
  return all.length > MAX_TESTS ? all.slice(0, MAX_TESTS / 2).concat(all.slice(-MAX_TESTS / 2)) : all;
}

function conditionsByTest({ uses }: RuleContext): Map<Expression, ConditionUse[]> {
  const byTest = new Map<Expression, ConditionUse[]>();
  for (const use of uses.condition) cached(byTest, use.whole, () => []).push(use);
  return byTest;
}

/** The values whose truth can end a loop. */
export function exitConditions({ shared }: RuleContext, { exitTests }: Loop): ConditionUse[] {
  return [...exitTests].flatMap((test) => shared(conditionsByTest).get(test) ?? []);
}
