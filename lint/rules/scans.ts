// What the rules about loops and scans share.
import { type Loop, loopsAround } from '../../analysis/blocks';
import { alternativesOf, sourcesOf } from '../../analysis/derivation';
import type { CommandUse, ComparisonUse, Uses, Word } from '../../analysis/uses';
import type { Value } from '../../analysis/value';
import { cached } from '../../core/cached';

export function cursorOf({ words, match }: CommandUse): Word | undefined {
  return words[match?.values.findIndex((argument) => argument?.name === 'cursor') ?? -1];
}

/** Whether the value is the cursor that this scan gives, on either pass of the analysis over its loop. */
export function isNextCursor({ origin }: Value, scan: CommandUse): boolean {
  return origin?.kind === 'reply' && origin.node === scan.node && origin.item === 1;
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

const comparisons = new WeakMap<Uses, Map<Loop, ComparisonUse[]>>();

/** The comparisons that run in a loop, its own condition among them. */
export function comparisonsIn(uses: Uses, loop: Loop): ComparisonUse[] {
  const byLoop = cached(comparisons, uses, () => {
    const found = new Map<Loop, ComparisonUse[]>();
    for (const use of uses.comparison) for (const around of loopsAround(use)) cached(found, around, () => []).push(use);
    return found;
  });
  return byLoop.get(loop) ?? [];
}
