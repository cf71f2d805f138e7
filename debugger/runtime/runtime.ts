import type { MessagePort } from 'node:worker_threads';
import { type Bytes, toBytes } from '../../core/bytes';
import { splitWords } from '../../core/quoting';
import type { Script } from '../../core/script/script';
import { isUserError, placedMessage, UserError } from '../../core/user-error';
import type { Connection } from '../../engine/connection';
import type { Engine, EngineOptions } from '../../engine/engine';
import { Host } from '../../listener/host';
import { type CopyStart, startAsCopy } from '../../runner/dry-run/private-copy';
import { ServerState } from '../../runner/dry-run/server-state';
import { commandOnEngine } from '../../runner/embedded/execute';
import { Limits } from '../../runner/embedded/limits';
import { serverAsker, serverLoader } from '../../runner/embedded/server-loader';
import { Session } from '../../runner/embedded/session';
import { systemOptions } from '../../runner/embedded/system';
import { callsIn, DEFAULT_TIMEOUT_MS, earlierSteps, type RunRequest } from '../../runner/target';
import type * as Messages from '../messages';
import { completeCommand } from './completions';
import { DebugEngine } from './debug-engine';
import { isCommand } from './evaluator';
import type { Execution } from './execution';
import { type FinishedCall, finishCall } from './finish-call';
import type { Inspector } from './inspector';
import { type ChosenRun, LaunchedRun, unobserved } from './launched';
import { replyValue } from './printer';
import { Supervisor, type SupervisorOptions } from './supervisor';
import { ActiveBreakpoints } from './triggers';

type Options = Omit<SupervisorOptions, 'origin'>;

interface Launch extends Options {
  run: ChosenRun;
  /** Set for a dry run, whose keys come from a server: the database that it starts in. */
  serverDb?: number;
}

interface Attach extends Options, Pick<RunRequest, 'setup' | 'serverKind' | 'now'> {
  wire: MessagePort;
  port: number;
  /** Set where the application gets a copy of a server's data. */
  copy?: CopyStart;
}

/** What the adapter can ask for. Each public method is a request, and a `UserError` is its refusal. */
export class Runtime {
  private readonly limits = new Limits();
  private readonly breakpoints = new ActiveBreakpoints();
  private supervisor?: Supervisor;
  /** For the console's commands while no script runs. */
  private commandLine?: Connection;
  private begin?: () => void;

  constructor(private readonly channel: Messages.RuntimeChannel) {}

  /** Gets ready for the first call. The clock stands still, but for the steps of a case that move it. */
  launch({ run, serverDb, ...options }: Launch): void {
    const ask = serverDb === undefined ? undefined : serverAsker(this.channel, this.limits);
    const loader = ask && serverLoader(ask, () => engine.now);
    const origin = callsIn(run.request).length > 1 ? 'steps' : 'single';
    const engine: Engine = this.open({ loader }, { ...options, origin }, run.state?.db ?? serverDb);
    engine.overrides = ask && new ServerState(engine, ask);
    const launched = new LaunchedRun(engine, this.limits, run, serverDb);
    this.begin = () => this.channel.post(finish(launched));
  }

  attach({ wire, port, setup, serverKind, now, copy, ...options }: Attach): void {
    const ask = serverAsker(this.channel, this.limits);
    const loader = copy && serverLoader(ask, () => engine.now);
    const engine: Engine = this.open({ serverKind, loader }, { ...options, origin: 'application' }, copy?.db);
    if (now !== undefined) engine.clock = () => now;
    if (copy) unobserved(engine, () => startAsCopy(engine, ask, copy));
    engine.clients.port = port;
    const session = new Session(engine, { db: copy?.db });
    for (const step of earlierSteps({ setup })) {
      this.limits.within(DEFAULT_TIMEOUT_MS, () => unobserved(engine, () => session.takeOrThrow(step)));
    }
    session.close();
    this.begin = () => new Host(engine, this.limits, wire, copy?.db);
  }

  /** Runs the launched script, or begins to serve clients. */
  start(): void {
    if (this.begin) setImmediate(this.begin);
    this.begin = undefined;
  }

  /** With no triggers, the script is forgotten, and announced again when it next runs. */
  setLines(sha: string, triggers?: Messages.TriggersBy<number>): void {
    if (triggers) this.breakpoints.lines.set(sha, triggers);
    else this.breakpoints.lines.delete(sha);
    this.supervisor?.execution?.updateBreakpoints();
  }

  setGlobalBreakpoints(forAllScripts: Messages.GlobalBreakpoints): void {
    this.breakpoints.forAllScripts = forAllScripts;
  }

  pause(): void {
    this.supervisor?.pause();
  }

  move(movement: Messages.Movement): void {
    this.supervisor?.move(movement);
  }

  stack(start: number, count: number): { frames: Messages.FrameSummary[]; total: number } {
    return this.supervisor?.inspector?.stack(start, count) ?? { frames: [], total: 0 };
  }

  scopes(frame: number): Messages.ScopeSummary[] {
    return this.paused().scopes(frame);
  }

  variables(reference: number, page: Messages.PageRequest): Messages.ShownVariable[] {
    return this.paused().listings.list(reference, page);
  }

  setVariable(reference: number, name: string, source: string): Messages.ShownValue {
    return this.paused().setVariable(reference, name, source);
  }

  /** The key that a variable is, or names. */
  keyOf(reference: number, name: string): Bytes | undefined {
    return this.paused().listings.find(reference, name)?.key;
  }

  evaluate(source: string, frame: number, purpose: Messages.Purpose): Messages.ShownValue & { changed: boolean } {
    const { commandLine, supervisor } = this;
    if (supervisor?.execution || !commandLine || purpose !== 'console') {
      return this.paused().evaluate(source, frame, purpose);
    }
    const argv = splitWords(toBytes(source));
    if (!argv || !isCommand(argv)) throw new UserError('no script is paused, so the console takes only Redis commands');
    if (/^(?:eval|fcall)/i.test(argv[0])) throw new UserError('the console cannot start a script');
    const reply = commandOnEngine(commandLine, this.limits, argv);
    return { ...replyValue(reply), changed: false };
  }

  /** For the text before the cursor. `length` is how much of that text a completion replaces. */
  complete(text: string, frame: number): { items: Messages.Completion[]; length: number } {
    return this.supervisor?.inspector?.complete(text, frame) ?? completeCommand(text);
  }

  /** `script` is the one that is paused. */
  finishCall(script: Script): FinishedCall {
    this.paused();
    return finishCall(this.supervisor?.execution as Execution, script);
  }

  private paused(): Inspector {
    const inspector = this.supervisor?.inspector;
    if (!inspector) throw new UserError('no script is paused');
    return inspector;
  }

  private open(engineOptions: Partial<EngineOptions>, options: SupervisorOptions, db = 0): Engine {
    const engine = new DebugEngine({ ...systemOptions(this.limits), ...engineOptions });
    const supervisor = new Supervisor(engine, this.breakpoints, this.channel, options);
    this.supervisor = supervisor;
    this.limits.onPoll = () => supervisor.poll();
    this.commandLine = engine.connect(db);
    return engine;
  }
}

function finish(launched: LaunchedRun): Messages.RuntimeEvent {
  try {
    return { kind: 'finished', failed: launched.finish() };
  } catch (error) {
    if (isUserError(error)) return { kind: 'failed', message: placedMessage(error.message, error.location) };
    throw error;
  }
}
