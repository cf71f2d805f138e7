import { sha1 } from '../../core/bytes';
import { UserError } from '../../core/user-error';
import type { Results } from '../../engine/lua/runtime';
import type { ScriptObserver } from '../../engine/scripting/observer';
import type { ActiveRun } from '../../engine/scripting/run';
import type { Movement, RuntimeChannel, Stop } from '../messages';
import { type DebugEngine, wrapSandbox } from './debug-engine';
import { Evaluator } from './evaluator';
import { Execution, type ExecutionContext } from './execution';
import { type Goal, RUN, toNextStatement } from './history';
import { Inspector } from './inspector';
import { Printer } from './printer';
import type { ActiveBreakpoints } from './triggers';

export interface SupervisorOptions {
  stopOnEntry: boolean;
  /** Nothing stops a script, not even `redis.breakpoint()`. */
  noDebug: boolean;
  /** Whose scripts run: a launch's one, the steps of a case, or an application's. */
  origin: 'single' | 'steps' | 'application';
}

/** Follows every script that an engine runs, and holds the one that is paused. */
export class Supervisor implements ExecutionContext {
  readonly evaluator: Evaluator;
  execution?: Execution;
  inspector?: Inspector;
  private movement?: Movement;
  private pauseNext = false;

  constructor(
    readonly engine: DebugEngine,
    readonly breakpoints: ActiveBreakpoints,
    private readonly channel: RuntimeChannel,
    private readonly options: SupervisorOptions,
  ) {
    this.evaluator = new Evaluator(engine);
    engine.observer = this.observer();
    if (options.origin !== 'application') return;
    engine.onLoad = (source) => {
      const sha = sha1(source);
      if (!breakpoints.lines.has(sha)) channel.post({ kind: 'script', sha, source });
    };
  }

  /** With no script running, the next one stops. */
  pause(): void {
    if (!this.execution) this.pauseNext = true;
    else if (!this.inspector) this.execution.pause();
  }

  move(movement: Movement): void {
    if (this.inspector && (movement === 'stepBack' || movement === 'reverseContinue'))
      this.execution?.checkpoint.checkCanRestore();
    if (this.inspector) this.movement = movement;
    else if (movement === 'continue') this.pauseNext = false;
    else throw new UserError('no script is paused');
  }

  poll(): void {
    if (this.evaluator.active) this.evaluator.checkTime();
    else if (this.execution && !this.inspector) {
      this.channel.answerNext();
      this.execution.poll();
    }
  }

  wait(stop: Stop, editable: boolean): Movement {
    if (this.options.noDebug) return 'continue';
    const start = performance.now();
    this.movement = undefined;
    this.inspector = new Inspector(this.evaluator, this.execution as Execution, editable);
    this.channel.post({ kind: 'stopped', stop });
    const movement = this.channel.waitFor(() => this.movement);
    this.inspector = undefined;
    // A launch's clock stands still by itself.
    if (this.options.origin === 'application') this.engine.pausedMs += performance.now() - start;
    return movement;
  }

  private observer(): ScriptObserver {
    return {
      started: () => this.start(this.engine.scripting.running as ActiveRun),
      calling: (argv) => this.execution?.calling(argv),
      called: (argv, reply, line, offset) => this.execution?.called({ argv, reply, line, offset }),
      logged: (level, message, line) => this.execution?.logged({ level, message, line }),
      breakpoint: () => this.execution?.breakpoint(),
      ended: (reply) => {
        if (!this.execution?.finish(reply)) return;
        this.execution = undefined;
        this.engine.script = undefined;
      },
    };
  }

  /** Also at the start of each replay. */
  private start(run: ActiveRun): void {
    this.execution ??= this.begin(run);
    this.engine.script = this.execution;
    // By now a replay has shown its EVAL to MONITOR again.
    this.execution.checkpoint.restoreClients();
    const { statement, error } = this.execution;
    if (!this.options.noDebug) run.lua.setHooks({ statement, error });
  }

  private begin(run: ActiveRun): Execution {
    const { sha, source, lua } = run;
    const { breakpoints, channel } = this;
    if (!breakpoints.lines.has(sha)) {
      channel.post({ kind: 'script', sha, source });
      channel.waitFor(() => breakpoints.lines.get(sha));
    }
    wrapSandbox(lua, {
      clock: (read: () => Results): Results => this.execution?.recorded(read) ?? read(),
      commandFailed: (error) => this.evaluator.active || this.execution?.error(error, true),
    });
    const printer = new Printer(channel, run, this.options.origin === 'application');
    if (this.options.origin !== 'single') printer.heading();
    const goal = this.firstGoal();
    const execution = new Execution(this, run, printer, goal);
    if (this.options.origin === 'application' && goal === RUN && !this.hasBreakpoints(run))
      execution.checkpoint.skipLargeKeys();
    return execution;
  }

  private hasBreakpoints({ sha, source }: ActiveRun): boolean {
    const { lines, forAllScripts } = this.breakpoints;
    const stops = [lines.get(sha), forAllScripts.commands, forAllScripts.keys].some((triggers) => triggers?.size);
    return stops || source.includes('.breakpoint');
  }

  private firstGoal(): Goal {
    const paused = this.pauseNext;
    this.pauseNext = false;
    if (this.options.stopOnEntry) return toNextStatement('entry');
    return paused ? toNextStatement('pause') : RUN;
  }
}
