import path from 'node:path';
import type { DebugProtocol } from '@vscode/debugprotocol';
import { type Bytes, sha1 } from '../../core/bytes';
import { isUserError, type Location, placedMessage, UserError } from '../../core/user-error';
import type { Output, Place, RuntimeEvent, Stop } from '../messages';
import { attach } from './attach';
import { Breakpoints, type Status } from './breakpoints';
import { THREAD } from './capabilities';
import { ClientFormat } from './client-format';
import { Configuration } from './configuration';
import { Debuggee } from './debuggee';
import type { Environment } from './environment';
import { launch } from './launch';
import type { ScriptMatcher } from './script-matcher';
import { Sources } from './sources';

export interface EventQueue {
  send(event: string, body?: object): void;
  /** Does a job after the requests and events so far, and so after the current response. */
  later(job: () => unknown): void;
}

export interface Start {
  kind: 'launch' | 'attach';
  fields: Record<string, unknown>;
}

const CATEGORIES = { trace: 'console', result: 'stdout', error: 'stderr' };

/** The state of a debug session, from its start through its restarts to its end. */
export class Controller {
  format = new ClientFormat();
  readonly breakpoints: Breakpoints;
  sources = new Sources();
  started?: Start;
  /** Where relative paths start. */
  cwd = '';
  isStarting = false;
  lastStop?: Stop;
  /** The first starts with the session, so that it is ready by the time that the client has sent its launch. */
  private current?: Debuggee = this.spawn();
  private matcher?: ScriptMatcher;
  private configured = false;
  private running = false;

  constructor(
    private readonly environment: Environment,
    readonly events: EventQueue,
  ) {
    this.breakpoints = new Breakpoints(environment.read);
  }

  get debuggee(): Debuggee {
    if (!this.current) throw new UserError('the script has ended');
    return this.current;
  }

  /** Ends what ran before. The script runs once the client has also finished its configuration. */
  async start(start: Start): Promise<void> {
    if (this.started) await this.close();
    const debuggee = this.current ?? this.spawn();
    Object.assign(this, { current: debuggee, started: start, isStarting: true, sources: new Sources() });
    try {
      const config = new Configuration(start.fields);
      this.cwd = config.cwd;
      this.configured ||= config.stops.noDebug;
      this.breakpoints.launched = undefined;
      if (start.kind === 'attach') this.matcher = await attach(config, debuggee);
      else this.breakpoints.launched = await launch(config, debuggee, this.environment);
    } catch (error) {
      const message = isUserError(error) ? placedMessage(error.message, error.location) : `${error}`;
      if (this.current === debuggee) this.events.later(() => this.fail(message, (error as UserError).location));
      await this.close();
      throw error;
    } finally {
      this.isStarting = false;
    }
    for (const script of this.breakpoints.launched ?? []) {
      this.sources.add(sha1(script.bytes), script.bytes, [{ script, shift: 0 }]);
    }
    this.running = true;
    this.events.later(() => {
      for (const status of this.breakpoints.review()) {
        this.events.send('breakpoint', { reason: 'changed', breakpoint: this.toBreakpoint(status) });
      }
      this.sendBreakpoints();
      if (this.configured) this.current?.tell('start');
    });
  }

  finishConfiguration(): void {
    this.configured = true;
    this.events.later(() => this.running && this.current?.tell('start'));
  }

  /** Gives the runtime the breakpoints as they now are. */
  sendBreakpoints(): void {
    this.current?.tell('setGlobalBreakpoints', this.breakpoints.forAllScripts());
    for (const [sha, matches] of this.sources.matches) {
      this.current?.tell('setLines', sha, this.breakpoints.triggersIn(matches));
    }
  }

  /** Ends the thread, the port and the connection to a live server. */
  async close(): Promise<void> {
    const { current } = this;
    this.current = undefined;
    this.running = false;
    await current?.close();
  }

  async terminate(): Promise<void> {
    const wasOpen = this.current !== undefined;
    await this.close();
    if (wasOpen) this.events.later(() => this.events.send('terminated'));
  }

  async fail(message: string, location?: Location): Promise<void> {
    this.print({ stream: 'error', text: message }, location && path.isAbsolute(location.file) ? location : undefined);
    await this.close();
    this.events.send('terminated');
  }

  toBreakpoint({ line, ...status }: Status): DebugProtocol.Breakpoint {
    return { ...status, line: line === undefined ? undefined : this.format.lineToClient(line) };
  }

  /** The fields by which a frame, a scope or an output names its place. */
  toPosition(at: Place | Location | undefined): { source?: DebugProtocol.Source; line?: number } {
    const location = at && ('sha' in at ? this.sources.locate(at) : at);
    if (!location) return {};
    const { file, line } = location;
    const sourceReference = this.sources.referenceOf(file);
    const source = sourceReference
      ? { name: file, sourceReference, origin: 'sent by the application' }
      : { name: path.basename(file).replace(/^untitled:/, ''), path: this.format.fileToClient(file) };
    return { source, line: this.format.lineToClient(line) };
  }

  private spawn(): Debuggee {
    const debuggee = new Debuggee((event) => this.events.later(() => this.current === debuggee && this.handle(event)));
    return debuggee;
  }

  private async handle(event: RuntimeEvent): Promise<void> {
    if (event.kind === 'output') this.print(event.output);
    else if (event.kind === 'script') this.identify(event.sha, event.source);
    else if (event.kind === 'failed') await this.fail(event.message);
    else if (event.kind === 'stopped') {
      const { reason, description, breakpointIds: hitBreakpointIds, error } = event.stop;
      this.lastStop = event.stop;
      const body = { reason, description, text: error?.text, hitBreakpointIds };
      this.events.send('stopped', { ...body, threadId: THREAD.id, allThreadsStopped: true });
    } else {
      this.events.send('exited', { exitCode: event.failed ? 1 : 0 });
      this.events.send('terminated');
      await this.close();
    }
  }

  private identify(sha: string, source: Bytes): void {
    const forgotten = this.sources.add(sha, source, this.matcher?.(source) ?? []);
    if (forgotten) this.debuggee.tell('setLines', forgotten);
    this.debuggee.tell('setLines', sha, this.breakpoints.triggersIn(this.sources.matches.get(sha) ?? []));
  }

  private print({ stream, text, place }: Output, location?: Location): void {
    const body = { category: CATEGORIES[stream], output: `${text}\n` };
    this.events.send('output', { ...body, ...this.toPosition(place ?? location) });
  }
}
