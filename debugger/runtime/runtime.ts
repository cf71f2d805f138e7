import type { MessagePort } from 'node:worker_threads';
import { type Bytes, toBytes, toText } from '../../core/bytes';
import { splitWords } from '../../core/quoting';
import { isError } from '../../core/reply';
import { locateError } from '../../core/script/locations';
import type { Script } from '../../core/script/script';
import { UserError } from '../../core/user-error';
import type { Connection } from '../../engine/connection';
import type { EngineOptions } from '../../engine/engine';
import { runSetup } from '../../runner/embedded/execute';
import type { KeyBridge } from '../../runner/embedded/key-bridge';
import { bridgeLoader } from '../../runner/embedded/key-loader';
import { Limits } from '../../runner/embedded/limits';
import { randomSeed, systemClock } from '../../runner/embedded/system-clock';
import { callCommand, loadCommand } from '../../runner/invocation';
import { Host } from '../../runner/serve/host';
import { DEFAULT_TIMEOUT_MS, type RunRequest } from '../../runner/target';
import type * as Messages from '../messages';
import { isCommand, showReply } from './bare-command';
import type { Channel } from './channel';
import { completeCommand } from './completions';
import { DebugEngine } from './debug-engine';
import type { Inspector } from './inspector';
import { Supervisor, type SupervisorOptions } from './supervisor';
import { Armed } from './triggers';

type Options = Omit<SupervisorOptions, 'headings'>;

export interface Launch extends Options {
  request: RunRequest & { callee: { script: Script } };
  /** For a dry run. */
  live?: { bridge: KeyBridge; db: number };
}

export interface Attach extends Options, Pick<RunRequest, 'setup' | 'flavor'> {
  wire: MessagePort;
  port: number;
}

/** What the adapter can ask for. Each public method is a request, and a `UserError` is its refusal. */
export class Runtime {
  private readonly limits = new Limits();
  private readonly armed = new Armed();
  private supervisor?: Supervisor;
  /** For the console's commands while no script runs. */
  private commandLine?: Connection;
  private begin?: () => void;

  constructor(private readonly channel: Channel) {}

  /** Runs the setup and compiles the script. The clock stands still from here on. */
  launch({ request, live, ...options }: Launch): void {
    const { callee, now = systemClock(), flavor } = request;
    const loader = live && bridgeLoader(live.bridge, this.limits, () => Math.floor(now));
    const connection = this.prepare({ clock: () => now, flavor, loader }, request.setup, live?.db);
    const { engine } = connection;
    const loaded = engine.execute(connection, loadCommand(callee.script));
    if (isError(loaded)) throw new UserError(toText(loaded.text), locateError(callee.script, loaded.text));
    if (callee.kind === 'function' && !engine.scripting.libraries.find(callee.name)) {
      const names = [...engine.scripting.libraries.functions.values()].map(({ functionName }) => functionName);
      throw new UserError(`the library has no function named ${toText(callee.name)}. It has: ${names.join(', ')}`);
    }
    this.supervise(engine, { ...options, headings: false });
    this.begin = () => {
      const reply = this.limits.within(Infinity, () => engine.execute(connection, callCommand(request)));
      this.channel.post({ kind: 'finished', failed: isError(reply) });
    };
  }

  attach({ wire, port, setup, flavor, ...options }: Attach): void {
    // Time spent paused is left out, so that a lock that the application took is still there afterwards.
    const clock = (): number => systemClock() - (this.supervisor?.pausedMs ?? 0);
    const { engine } = this.prepare({ clock, flavor }, setup);
    engine.clients.port = port;
    this.supervise(engine, { ...options, headings: true });
    this.begin = () => new Host(engine, this.limits, wire);
  }

  /** Runs the launched script, or begins to serve clients. */
  start(): void {
    if (this.begin) setImmediate(this.begin);
    this.begin = undefined;
  }

  /** With no triggers, the script is forgotten, and announced again when it next runs. */
  setLines(sha: string, triggers?: Messages.TriggersBy<number>): void {
    if (triggers) this.armed.lines.set(sha, triggers);
    else this.armed.lines.delete(sha);
    this.supervisor?.execution?.rearm();
  }

  setTraps(traps: Messages.Traps): void {
    this.armed.traps = traps;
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
    const reply = this.limits.within(DEFAULT_TIMEOUT_MS, () => commandLine.engine.execute(commandLine, argv));
    return { ...showReply(reply), changed: false };
  }

  /** For the text before the cursor. `length` is how much of that text a completion replaces. */
  complete(text: string, frame: number): { items: Messages.Completion[]; length: number } {
    return this.supervisor?.inspector?.complete(text, frame) ?? completeCommand(text);
  }

  private paused(): Inspector {
    const inspector = this.supervisor?.inspector;
    if (!inspector) throw new UserError('no script is paused');
    return inspector;
  }

  private prepare(options: Omit<EngineOptions, 'seed'>, setup: RunRequest['setup'] = [], db = 0): Connection {
    const engine = new DebugEngine({ ...options, seed: randomSeed(), watchdog: this.limits });
    const connection = engine.connect();
    connection.db = engine.keyspace.databases[db];
    this.limits.within(DEFAULT_TIMEOUT_MS, () => runSetup(connection, setup));
    this.commandLine = engine.connect();
    this.commandLine.db = connection.db;
    return connection;
  }

  private supervise(engine: Connection['engine'], options: SupervisorOptions): void {
    const supervisor = new Supervisor(engine as DebugEngine, this.armed, this.channel, options);
    this.supervisor = supervisor;
    this.limits.onPoll = () => supervisor.poll();
  }
}
