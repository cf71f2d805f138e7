import { cached } from '../../core/cached';
import type { Stop } from '../messages';

/** Something that the user changed while the script was paused. */
interface Edit {
  tick: number;
  apply(): unknown;
}

interface Reported {
  id: number;
  from: number;
  to: number;
}

/**
 * What a replay needs to know of a run. Time is counted in ticks: one for each statement, command, log line and error.
 * A replay makes the same ticks again, so a tick's number names a moment.
 */
export class History {
  tick = 0;
  /** The tick of the next edit to make again. */
  nextEditAt = Infinity;
  /** The last tick that the user has seen the output of. */
  private furthest = 0;
  private readonly edits: Edit[] = [];
  private editsMade = 0;
  private readonly recordings: unknown[] = [];
  private recordingsRead = 0;
  /** The ticks between which a breakpoint printed: in earlier passes through the script, and in this one. */
  private reported: Reported[] = [];
  private readonly reportedInPass = new Map<number, Reported>();
  /** For each depth of calls, the tick of its latest statement. */
  private statementTicks: number[] = [];
  /** The tick that the latest statement replaced in `statementTicks`. */
  private replaced = 0;

  /** False while replaying. */
  get isFirstPass(): boolean {
    return this.tick > this.furthest;
  }

  get wasEditedNow(): boolean {
    return this.edits[this.editsMade - 1]?.tick === this.tick;
  }

  /** Whether a breakpoint has not printed at this moment before. One that was set after going back has not. */
  isFirstReport(id: number): boolean {
    const { tick } = this;
    if (this.reported.some((pass) => pass.id === id && pass.from <= tick && tick <= pass.to)) return false;
    const range = cached(this.reportedInPass, id, () => ({ id, from: tick, to: tick }));
    range.to = tick;
    return true;
  }

  statement(depth: number): void {
    const { statementTicks } = this;
    while (statementTicks.length <= depth) statementTicks.push(0);
    this.replaced = statementTicks[depth];
    statementTicks[depth] = ++this.tick;
  }

  /** When the last statement began that is no deeper than `depth`. At the start of a statement, that is the one before. */
  previousStatement(depth: number, atStatement: boolean): number {
    const ticks = this.statementTicks.slice(0, depth + 1);
    if (atStatement) ticks[depth] = this.replaced;
    return ticks.reduce((latest, tick) => Math.max(latest, tick), 1);
  }

  /** Reads a value the first time, and gives the same one in each replay. */
  recorded<T>(read: () => T): T {
    if (this.recordingsRead === this.recordings.length) this.recordings.push(read());
    return this.recordings[this.recordingsRead++] as T;
  }

  /** Makes an edit now. What came after this moment may no longer happen, so it is forgotten. */
  edit<T>(apply: () => T): T {
    this.edits.length = this.editsMade++;
    this.edits.push({ tick: this.tick, apply });
    this.nextEditAt = Infinity;
    this.recordings.length = this.recordingsRead;
    this.furthest = this.tick;
    this.reported = this.reported.map((range) => ({ ...range, to: Math.min(range.to, this.tick) }));
    return apply();
  }

  /** Makes again the edits that were made at this moment. */
  repeatEdits(): void {
    while (this.edits[this.editsMade]?.tick === this.tick) this.edits[this.editsMade++].apply();
    this.nextEditAt = this.edits[this.editsMade]?.tick ?? Infinity;
  }

  rewind(): void {
    this.furthest = Math.max(this.furthest, this.tick);
    this.reported.push(...this.reportedInPass.values());
    this.reportedInPass.clear();
    this.tick = 0;
    this.editsMade = 0;
    this.recordingsRead = 0;
    this.statementTicks = [];
    this.nextEditAt = this.edits[0]?.tick ?? Infinity;
  }
}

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
