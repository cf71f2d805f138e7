import type { Bytes } from '../../core/bytes';
import { BytesSet } from '../../core/bytes-map';
import { cached } from '../../core/cached';
import { findCommand } from '../../core/catalog/catalog';
import { keyPositions } from '../../core/catalog/key-positions';
import { showWord } from '../../core/display';
import type { Reply } from '../../core/reply';
import { isError, isNil } from '../../core/reply';
import type { Database } from '../../engine/keyspace/database';
import { callDepth, type Statement, userFrames } from '../../engine/lua/inspect';
import { currentLine, currentOffset, type LuaValue } from '../../engine/lua/runtime';
import type { ActiveRun } from '../../engine/scripting/run';
import { Abort } from '../../engine/watchdog';
import { formatLog } from '../../runner/format-trace';
import type { LogLine, TracedCall } from '../../runner/target';
import type { Movement, Output, Stop, Trigger } from '../messages';
import { Checkpoint } from './checkpoint';
import type { DebugEngine, Replayable } from './debug-engine';
import { type Evaluator, errorText } from './evaluator';
import { firstTickOf, type Goal, History, RUN, TO_START, toNextStatement } from './history';
import type { Printer } from './printer';
import { type ActiveBreakpoints, TriggerCheck } from './triggers';

const REWIND = new Abort('ERR the debugger went back');
const NONE: readonly never[] = [];
const AT_BREAKPOINT: Stop = { reason: 'breakpoint' };
const EDIT_UNDONE =
  'Going back undid the change that you made at the error. To run the statement with that value, set it again here.';

export interface ExecutionContext {
  engine: DebugEngine;
  breakpoints: ActiveBreakpoints;
  evaluator: Evaluator;
  /** Blocks until the user moves on. A stop inside a library function is at no tick, so it allows no edit. */
  wait(stop: Stop, editable: boolean): Movement;
}

/** One EVAL or FCALL, with all its replays: it decides where the script stops. */
export class Execution implements Replayable {
  readonly history = new History();
  readonly checkpoint: Checkpoint;
  /** The database that the script started in. */
  readonly firstDb: number;
  /** The keys that were written, in order. */
  readonly written = new Map<Database, BytesSet>();
  private readonly triggers: TriggerCheck;
  private readonly hitsAtStart: Map<number, number>;
  private readonly stopListening: () => void;
  /** By the offset of their statement. It is read at each statement, and an array is quicker than a Map. */
  private statementTriggers: (readonly Trigger[] | undefined)[] = [];
  /** Before this tick, only a breakpoint can stop the script. */
  private nextCheckAt = 0;
  private rewinding = false;
  private inCommand = false;
  private watchedKeysWritten = new Set<Bytes>();
  private tickAtPoll = -1;

  constructor(
    private readonly context: ExecutionContext,
    readonly run: ActiveRun,
    private readonly printer: Printer,
    private goal: Goal,
  ) {
    this.firstDb = run.connection.db.index;
    this.checkpoint = new Checkpoint(context.engine, run.lua);
    this.triggers = new TriggerCheck(context.breakpoints, context.evaluator, (stream, text) =>
      this.print(stream, text),
    );
    this.hitsAtStart = new Map(context.breakpoints.hits);
    this.stopListening = context.engine.keyspace.listen((db, key) => this.noteWrite(db, key));
    context.evaluator.consoleVariables = [];
    this.updateBreakpoints();
  }

  /** Takes up changed line breakpoints. */
  updateBreakpoints(): void {
    const byOffset = [...(this.context.breakpoints.lines.get(this.run.sha) ?? [])];
    this.statementTriggers = new Array(byOffset.reduce((size, [offset]) => Math.max(size, offset + 1), 0));
    for (const [offset, triggers] of byOffset) this.statementTriggers[offset] = triggers;
  }

  pause(): void {
    this.setGoal(toNextStatement('pause'));
  }

  restoreForReplay(): boolean {
    if (!this.rewinding) return false;
    this.rewinding = false;
    this.checkpoint.restore();
    this.history.rewind();
    this.context.evaluator.consoleVariables = [];
    this.written.clear();
    this.context.breakpoints.hits = new Map(this.hitsAtStart);
    this.setGoal(this.goal);
    return true;
  }

  recorded<T>(read: () => T): T {
    return this.context.evaluator.trying ? read() : this.history.recorded(read);
  }

  /** Prints the result, unless the script ended only to be replayed. Gives whether it is over. */
  finish(reply: Reply): boolean {
    if (this.rewinding) return false;
    this.printer.changes(this.checkpoint.journal, this.context.engine.now, this.written.values());
    this.printer.reply(reply);

    this.stopListening();
    this.checkpoint.release();
    return true;
  }

  readonly statement = ({ start }: Statement, previous: Statement | undefined): void => {
    const { history, statementTriggers } = this;
    history.statement(callDepth());
    const triggers = start < statementTriggers.length ? statementTriggers[start] : undefined;
    if (triggers === undefined && history.tick < this.nextCheckAt) return;
    // A breakpoint on a line is on each statement there, but it is hit only as the script comes to the line.
    const passed = previous && statementTriggers[previous.start];
    const hit = triggers?.filter(({ id }) => !passed?.some((trigger) => trigger.id === id));
    this.arrive(hit && this.check(hit, AT_BREAKPOINT), true);
  };

  calling(argv: Bytes[]): void {
    const { commands } = this.context.breakpoints.forAllScripts;
    let triggers: readonly Trigger[] = NONE;
    if (commands.size > 0) {
      const names = new Set([argv[0].toLowerCase(), findCommand(argv)?.name ?? '']);
      triggers = [...names].flatMap((name) => commands.get(name) ?? []);
    }
    this.history.tick++;
    const description = triggers.length > 0 ? `Before ${argv[0].toUpperCase()}` : undefined;
    this.arrive(description ? this.check(triggers, { reason: 'function breakpoint', description }) : undefined);
    this.inCommand = true;
  }

  called(call: TracedCall): void {
    const { argv, reply } = call;
    for (const key of quietlyWritten(argv, reply)) this.noteWrite(this.run.connection.db, key);
    this.inCommand = false;
    this.history.tick++;
    if (this.history.isFirstPass) this.printer.call(call);
    let hit: Stop | undefined;
    if (this.watchedKeysWritten.size > 0) {
      const keys = [...this.watchedKeysWritten];
      this.watchedKeysWritten = new Set();
      const triggers = keys.flatMap((key) => this.context.breakpoints.forAllScripts.keys.get(key) ?? []);
      const description = `${argv[0].toUpperCase()} wrote ${keys.map((key) => showWord(key, 100)).join(', ')}`;
      hit = this.check(triggers, { reason: 'data breakpoint', description });
    }
    this.arrive(hit);
  }

  logged(log: LogLine): void {
    this.history.tick++;
    if (this.history.isFirstPass) this.print('result', formatLog(log));
    this.arrive(undefined);
  }

  breakpoint(): void {
    this.history.tick++;
    this.arrive({ reason: 'breakpoint', description: 'redis.breakpoint()' });
  }

  readonly error = (value: LuaValue, caught: boolean): void => {
    const { forAllScripts } = this.context.breakpoints;
    this.history.tick++;
    const stops = caught ? forAllScripts.caught : forAllScripts.uncaught;
    const description = caught ? 'Caught error' : 'Uncaught error';
    this.arrive(stops ? { reason: 'exception', description, error: { text: errorText(value), caught } } : undefined);
  };

  /** A pause cannot wait for the next statement where none comes, as in a pattern that backtracks. */
  poll(): void {
    const { goal, history } = this;
    if (goal.kind !== 'step' || goal.stop.reason !== 'pause' || this.inCommand || this.rewinding) return;
    if (this.tickAtPoll === history.tick && currentLine() > 0) this.halt(goal.stop, 'library');
    else this.tickAtPoll = history.tick;
  }

  private noteWrite(db: Database, key: Bytes): void {
    const written = cached(this.written, db, () => new BytesSet());
    if (!written.has(key)) written.add(key);
    if (this.inCommand && this.context.breakpoints.forAllScripts.keys.has(key)) this.watchedKeysWritten.add(key);
  }

  private print(stream: Output['stream'], text: string): void {
    this.printer.message(stream, text, { line: currentLine(), offset: currentOffset() });
  }

  private check(triggers: readonly Trigger[], stop: Stop): Stop | undefined {
    // A replay passes the breakpoints, and only has to count their hits again.
    const isReplay = this.goal.kind === 'replay' || this.goal.kind === 'search';
    const relevant = this.goal.kind === 'replay' ? triggers.filter(({ hitCondition }) => hitCondition) : triggers;
    const breakpointIds = this.triggers.fire(relevant, (id) => !isReplay && this.history.isFirstReport(id));
    return breakpointIds.length > 0 ? { ...stop, breakpointIds } : undefined;
  }

  /** At a tick where the script can stop. `hit` is the breakpoint that asks for it, if one does. */
  private arrive(hit: Stop | undefined, atStatement = false): void {
    const { goal, history } = this;
    const { tick } = history;
    if (!hit && tick < this.nextCheckAt) return;
    history.repeatEdits();
    this.setGoal(goal);
    let stop = hit;
    if (goal.kind === 'search') {
      if (hit) goal.found = { kind: 'replay', tick, stop: hit };
      if (tick >= goal.tick) this.rewind(goal.found);
      return;
    }
    if (goal.kind === 'replay') stop = tick >= goal.tick ? goal.stop : undefined;
    else if (goal.kind === 'step' && atStatement && callDepth() <= goal.depth) {
      if (!stop || goal.stop.reason === 'entry') stop = goal.stop;
    }
    if (stop) this.halt(stop, atStatement ? 'statement' : 'event');
  }

  private halt(stop: Stop, where: 'statement' | 'event' | 'library'): void {
    const depth = userFrames(1)[0]?.depth ?? callDepth();
    const { history } = this;
    this.printer.stopped();
    this.checkpoint.journal.skips = undefined;
    const movement = this.context.wait(stop, where !== 'library');
    const goesBack = movement === 'stepBack' || movement === 'reverseContinue';
    if (goesBack && stop.error && history.wasEditedNow) this.print('trace', EDIT_UNDONE);
    if (movement === 'continue') this.setGoal(RUN);
    else if (movement === 'stepIn') this.setGoal(toNextStatement('step'));
    else if (movement === 'stepOver') this.setGoal(toNextStatement('step', depth));
    else if (movement === 'stepOut') this.setGoal(toNextStatement('step', depth - 1));
    else if (movement === 'stepBack') {
      this.rewind({
        kind: 'replay',
        tick: history.previousStatement(depth, where === 'statement'),
        stop: { reason: 'step' },
      });
    } else {
      const tick = where === 'library' ? history.tick : history.tick - 1;
      this.rewind(tick === 0 ? TO_START : { kind: 'search', tick, found: TO_START });
    }
  }

  private setGoal(goal: Goal): void {
    this.goal = goal;
    this.nextCheckAt = Math.min(firstTickOf(goal), this.history.nextEditAt);
  }

  private rewind(goal: Goal): never {
    this.goal = goal;
    this.rewinding = true;
    throw REWIND;
  }
}

/**
 * The keys of a stream command. In Redis a change to a group does not affect WATCH, so the keyspace does not report it.
 */
function quietlyWritten(argv: Bytes[], reply: Reply): readonly Bytes[] {
  if (argv[0][0] !== 'x' && argv[0][0] !== 'X') return NONE;
  const command = findCommand(argv);
  const didNothing = !reply || isError(reply) || isNil(reply);
  return command?.writes && !didNothing ? keyPositions(command, argv).map((at) => argv[at]) : NONE;
}
