import type { Stop } from '../messages';

/** Where a script should stop next, besides its breakpoints. */
export type Goal =
  | { kind: 'run' }
  /** To the next statement that is no deeper than `depth`. */
  | { kind: 'step'; depth: number; stop: Stop }
  /** A replay, which passes all breakpoints. */
  | { kind: 'replay'; tick: number; stop: Stop }
  /** A replay up to `tick` that notes the last place where a breakpoint would stop it. */
  | { kind: 'search'; tick: number; found: Goal };

export const RUN: Goal = { kind: 'run' };
export const TO_START: Goal = { kind: 'replay', tick: 1, stop: { reason: 'entry' } };

export function toNextStatement(reason: Stop['reason'], depth = Infinity): Goal {
  return { kind: 'step', depth, stop: { reason } };
}

/** The first tick at which a script with this goal may have to stop. */
export function firstTickOf(goal: Goal): number {
  if (goal.kind === 'run') return Infinity;
  return goal.kind === 'step' ? 0 : goal.tick;
}
