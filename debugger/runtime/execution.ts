import type { Bytes } from '../../core/bytes';
import { findCommand } from '../../core/catalog/catalog';
import { showWord } from '../../core/display';
import type { Reply } from '../../core/reply';
import type { Database } from '../../engine/keyspace/database';
import { callDepth, userFrames } from '../../engine/lua/inspect';
import { currentLine, type LuaValue } from '../../engine/lua/runtime';
import type { ActiveRun } from '../../engine/scripting/run';
import { Abort } from '../../engine/watchdog';
import { formatLog } from '../../runner/format-trace';
import type { LogLine } from '../../runner/target';
import type { Movement, Output, Stop, Trigger } from '../messages';
import { Checkpoint } from './checkpoint';
import { type Course, firstTickOf, RUN, TO_START, toNextLine } from './course';
import type { DebugEngine, Replayable } from './debug-engine';
import { type Evaluator, errorText } from './evaluator';
import { History } from './history';
import type { Printer } from './printer';
import { quietlyWritten } from './quiet-writes';
import { type Armed, TriggerCheck } from './triggers';

const REWIND = new Abort('ERR the debugger went back');
const NONE: readonly Trigger[] = [];
const AT_BREAKPOINT: Stop = { reason: 'breakpoint' };

export interface Surroundings {
  engine: DebugEngine;
  armed: Armed;
  evaluator: Evaluator;
  /** Blocks until the user moves on. A stop inside a library function is at no tick, so it allows no edit. */
  wait(stop: Stop, editable: boolean): Movement;
}

/** One EVAL or FCALL, with all its replays: it decides where the script stops. */
export class Execution implements Replayable {
  readonly history = new History();
  readonly checkpoint: Checkpoint;
  /** The keys that were written, in order. */
  readonly written = new Map<Database, Set<Bytes>>();
  private readonly triggers: TriggerCheck;
  private readonly hitsAtStart: Map<number, number>;
  private readonly stopListening: () => void;
  /** By line. An array, as each line that runs looks here. */
  private lineTriggers: (readonly Trigger[] | undefined)[] = [];
  /** Before this tick, a line with no breakpoint needs no more thought. */
  private alertAt = 0;
  private rewinding = false;
  private inCommand = false;
  private trappedKeys = new Set<Bytes>();
  private tickAtPoll = -1;

  constructor(
    private readonly around: Surroundings,
    readonly run: ActiveRun,
    private readonly printer: Printer,
    private course: Course,
  ) {
    this.checkpoint = new Checkpoint(around.engine, run.lua);
    this.triggers = new TriggerCheck(around.armed, around.evaluator, (stream, text) => this.print(stream, text));
    this.hitsAtStart = new Map(around.armed.hits);
    this.stopListening = around.engine.keyspace.listen((db, key) => this.noteWrite(db, key));
    this.rearm();
  }

  /** Takes up changed line breakpoints. */
  rearm(): void {
    this.lineTriggers = [];
    for (const [line, triggers] of this.around.armed.lines.get(this.run.sha) ?? []) {
      while (this.lineTriggers.length < line) this.lineTriggers.push(undefined);
      this.lineTriggers[line] = triggers;
    }
  }

  pause(): void {
    this.steer(toNextLine('pause'));
  }

  startsOver(): boolean {
    if (!this.rewinding) return false;
    this.rewinding = false;
    this.checkpoint.restore();
    this.history.rewind();
    this.written.clear();
    this.around.armed.hits = new Map(this.hitsAtStart);
    this.steer(this.course);
    return true;
  }

  recorded<T>(read: () => T): T {
    return this.around.evaluator.trying ? read() : this.history.recorded(read);
  }

  /** Prints the result, unless the script ended only to be replayed. Gives whether it is over. */
  finish(reply: Reply): boolean {
    if (this.rewinding) return false;
    this.printer.changes(this.checkpoint.journal, this.around.engine.now, this.written.values());
    this.printer.reply(reply);

    this.stopListening();
    this.checkpoint.release();
    return true;
  }

  readonly line = (line: number): void => {
    const { history } = this;
    history.line(callDepth());
    const triggers = line < this.lineTriggers.length ? this.lineTriggers[line] : undefined;
    if (triggers === undefined && history.tick < this.alertAt) return;
    // A call that spans lines comes back to its first, which is no new hit.
    const fresh = triggers && !userFrames(1)[0].endsCall;
    this.arrive(fresh ? this.check(triggers, AT_BREAKPOINT) : undefined, true);
  };

  calling(argv: Bytes[]): void {
    const { commands } = this.around.armed.traps;
    let triggers = NONE;
    if (commands.size > 0) {
      const names = new Set([argv[0].toLowerCase(), findCommand(argv)?.name ?? '']);
      triggers = [...names].flatMap((name) => commands.get(name) ?? []);
    }
    this.history.tick++;
    const description = triggers.length > 0 ? `Before ${argv[0].toUpperCase()}` : undefined;
    this.arrive(description ? this.check(triggers, { reason: 'function breakpoint', description }) : undefined);
    this.inCommand = true;
  }

  called(argv: Bytes[], reply: Reply, line: number): void {
    for (const key of quietlyWritten(argv, reply)) this.noteWrite(this.run.connection.db, key);
    this.inCommand = false;
    this.history.tick++;
    if (this.history.isNew) this.printer.call({ argv, reply, line });
    let hit: Stop | undefined;
    if (this.trappedKeys.size > 0) {
      const keys = [...this.trappedKeys];
      this.trappedKeys = new Set();
      const triggers = keys.flatMap((key) => this.around.armed.traps.keys.get(key) ?? []);
      const description = `${argv[0].toUpperCase()} wrote ${keys.map((key) => showWord(key, 100)).join(', ')}`;
      hit = this.check(triggers, { reason: 'data breakpoint', description });
    }
    this.arrive(hit);
  }

  logged(log: LogLine): void {
    this.history.tick++;
    this.print('result', formatLog(log));
    this.arrive(undefined);
  }

  breakpoint(): void {
    this.history.tick++;
    this.arrive({ reason: 'breakpoint', description: 'redis.breakpoint()' });
  }

  readonly error = (value: LuaValue, caught: boolean): void => {
    const { traps } = this.around.armed;
    this.history.tick++;
    const stops = caught ? traps.caught : traps.uncaught;
    const description = caught ? 'Caught error' : 'Uncaught error';
    this.arrive(stops ? { reason: 'exception', description, error: { text: errorText(value), caught } } : undefined);
  };

  /** A pause cannot wait for the next line where none comes, as in a pattern that backtracks. */
  poll(): void {
    const { course, history } = this;
    if (course.kind !== 'step' || course.stop.reason !== 'pause' || this.inCommand || this.rewinding) return;
    if (this.tickAtPoll === history.tick && currentLine() > 0) this.halt(course.stop, 'library');
    else this.tickAtPoll = history.tick;
  }

  private noteWrite(db: Database, key: Bytes): void {
    this.written.set(db, (this.written.get(db) ?? new Set<Bytes>()).add(key));
    if (this.inCommand && this.around.armed.traps.keys.has(key)) this.trappedKeys.add(key);
  }

  private print(stream: Output['stream'], text: string): void {
    if (this.history.isNew) this.printer.message(stream, text, currentLine());
  }

  private check(triggers: readonly Trigger[], stop: Stop): Stop | undefined {
    // A replay passes the breakpoints, and only has to count their hits again.
    const relevant = this.course.kind === 'replay' ? triggers.filter(({ hitCondition }) => hitCondition) : triggers;
    const breakpointIds = this.triggers.fire(relevant, this.history.isNew);
    return breakpointIds.length > 0 ? { ...stop, breakpointIds } : undefined;
  }

  /** At a tick where the script can stop. `hit` is the breakpoint that asks for it, if one does. */
  private arrive(hit: Stop | undefined, atLineStart = false): void {
    const { course, history } = this;
    const { tick } = history;
    if (!hit && tick < this.alertAt) return;
    history.repeatEdits();
    this.steer(course);
    let stop = hit;
    if (course.kind === 'search') {
      if (hit) course.found = { kind: 'replay', tick, stop: hit };
      if (tick >= course.tick) this.rewind(course.found);
      return;
    }
    if (course.kind === 'replay') stop = tick >= course.tick ? course.stop : undefined;
    else if (course.kind === 'step' && atLineStart && callDepth() <= course.depth) {
      if (!stop || course.stop.reason === 'entry') stop = course.stop;
    }
    if (stop) this.halt(stop, atLineStart ? 'line' : 'event');
  }

  private halt(stop: Stop, where: 'line' | 'event' | 'library'): void {
    const depth = userFrames(1)[0]?.depth ?? callDepth();
    const { history } = this;
    this.printer.stopped();
    this.checkpoint.journal.skips = undefined;
    const movement = this.around.wait(stop, where !== 'library');
    if (movement === 'continue') this.steer(RUN);
    else if (movement === 'stepIn') this.steer(toNextLine('step'));
    else if (movement === 'stepOver') this.steer(toNextLine('step', depth));
    else if (movement === 'stepOut') this.steer(toNextLine('step', depth - 1));
    else if (movement === 'stepBack') {
      this.rewind({ kind: 'replay', tick: history.previousLine(depth, where === 'line'), stop: { reason: 'step' } });
    } else {
      const tick = where === 'library' ? history.tick : history.tick - 1;
      this.rewind(tick === 0 ? TO_START : { kind: 'search', tick, found: TO_START });
    }
  }

  private steer(course: Course): void {
    this.course = course;
    this.alertAt = Math.min(firstTickOf(course), this.history.nextEditAt);
  }

  private rewind(course: Course): never {
    this.course = course;
    this.rewinding = true;
    throw REWIND;
  }
}
