import type { Stop } from '../messages';

/** Where a script is heading, besides its breakpoints. */
export type Course =
  | { kind: 'run' }
  /** To the next line that is no deeper than `depth`. */
  | { kind: 'step'; depth: number; stop: Stop }
  /** A replay, which passes all breakpoints. */
  | { kind: 'replay'; tick: number; stop: Stop }
  /** A replay up to `tick` that notes the last place where a breakpoint would stop it. */
  | { kind: 'search'; tick: number; found: Course };

export const RUN: Course = { kind: 'run' };
export const TO_START: Course = { kind: 'replay', tick: 1, stop: { reason: 'entry' } };

export function toNextLine(reason: Stop['reason'], depth = Infinity): Course {
  return { kind: 'step', depth, stop: { reason } };
}

/** The first tick at which a script on this course may have to stop. */
export function firstTickOf(course: Course): number {
  if (course.kind === 'run') return Infinity;
  return course.kind === 'step' ? 0 : course.tick;
}
