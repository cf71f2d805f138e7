import path from 'node:path';
import type { DebugProtocol } from '@vscode/debugprotocol';
import { type Bytes, sha1 } from '../../core/bytes';
import { sentScript } from '../../core/script/load';
import { isUserError, type Location, placedMessage, UserError } from '../../core/user-error';
import type { Output, Place, RuntimeEvent, Stop } from '../messages';
import { attach } from './attach';
import type { BreakpointStatus } from './breakpoint';
import { Breakpoints } from './breakpoints';
import { THREAD } from './capabilities';
import { ClientFormat } from './client-format';
import type { Environment } from './configuration';
import { Configuration } from './configuration';
import { Debuggee } from './debuggee';
import { EditedFiles } from './edited-files';
import { launch } from './launch';
import { canonicalFile } from './placement';
import type { ScriptMatcher } from './script-matcher';
import { type SourceCopy, Sources } from './sources';

interface EventQueue {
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
  readonly edits: EditedFiles;
  sources: Sources;
  started?: Start;
  /** Where relative paths start. */
  cwd = '';
  isStarting = false;
  lastStop?: Stop;
  /** The first debuggee starts with the session, so that it is ready when the client's launch arrives. */
  private current?: Debuggee = this.spawn();
  private matcher?: ScriptMatcher;
  private configured = false;
  private running = false;

  constructor(
    private readonly environment: Environment,
    readonly events: EventQueue,
  ) {
    this.edits = new EditedFiles(environment.read);
    this.breakpoints = new Breakpoints(this.edits, environment.read);
    this.sources = new Sources(this.edits);
  }

  get debuggee(): Debuggee {
    if (!this.current) throw new UserError('the script has ended');
    return this.current;
  }

  /** Ends what ran before. The script runs once the client has also finished its configuration. */
  async start(start: Start): Promise<void> {
    if (this.started) await this.close();
    const debuggee = this.current ?? this.spawn();
    Object.assign(this, { current: debuggee, started: start, isStarting: true, sources: new Sources(this.edits) });
    try {
      const config = new Configuration(start.fields);
      this.cwd = config.cwd;
      this.configured ||= config.stops.noDebug;
      this.breakpoints.lines.known = undefined;
      this.matcher = start.kind === 'attach' ? await attach(config, debuggee, this.environment) : undefined;
      for (const script of this.matcher ? [] : await launch(config, debuggee, this.environment)) {
        const sha = sha1(script.bytes);
        this.sources.add(sha, [...(this.sources.bySha.get(sha) ?? []), script]);
      }
    } catch (error) {
      const message = isUserError(error) ? placedMessage(error.message, error.location) : `${error}`;
      if (this.current === debuggee) this.events.later(() => this.fail(message, (error as UserError).location));
      await this.close();
      throw error;
    } finally {
      this.isStarting = false;
    }
    const whyWaiting = this.matcher && ((file: string): string => this.whyWaiting(file));
    this.breakpoints.lines.known = { scripts: () => this.sources.scripts(), whyWaiting };
    this.running = true;
    this.events.later(() => {
      this.reviewBreakpoints();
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
    for (const [sha, scripts] of this.sources.bySha) {
      this.current?.tell('setLines', sha, this.breakpoints.lines.triggersIn(scripts));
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

  toBreakpoint({ line, column, ...status }: BreakpointStatus): DebugProtocol.Breakpoint {
    return line === undefined ? status : { ...status, ...this.format.positionToClient({ line, column }) };
  }

  /** The fields by which a frame, a scope or an output names its place. */
  toPosition(at: Place | Location | undefined): { source?: DebugProtocol.Source; line?: number; column?: number } {
    const location: (Location & { copy?: SourceCopy }) | undefined = at && ('sha' in at ? this.sources.locate(at) : at);
    if (!location) return {};
    const { file, copy } = location;
    const name = path.basename(file).replace(/^untitled:/, '');
    const source = copy
      ? { name, sourceReference: copy.reference, origin: copy.origin }
      : { name, path: this.format.fileToClient(file) };
    return { source, ...this.format.positionToClient(location) };
  }

  private reviewBreakpoints(): void {
    for (const status of this.breakpoints.lines.review()) {
      this.events.send('breakpoint', { reason: 'changed', breakpoint: this.toBreakpoint(status) });
    }
  }

  private whyWaiting(file: string): string {
    const name = canonicalFile(file);
    const isSame = (other: string): boolean =>
      path.basename(other) === path.basename(name) && canonicalFile(other) === name;
    if (path.isAbsolute(file) && !this.matcher?.files.some(isSame)) {
      return 'The application has not sent this code, and the file is not searched: add it to "scripts" in the attach configuration.';
    }
    const hasUnknown = this.sources.scripts().some((script) => script.file === script.sentSource);
    const hint = hasUnknown
      ? ' It did send a script that matches no file: it may run another version of this one.'
      : '';
    return `The application has not yet sent a script that holds this line.${hint}`;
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
    const scripts = this.sources.bySha.get(sha) ?? this.matcher?.match(source) ?? [sentScript(source)];
    const forgotten = this.sources.add(sha, scripts);
    if (forgotten) this.debuggee.tell('setLines', forgotten);
    this.reviewBreakpoints();
    this.debuggee.tell('setLines', sha, this.breakpoints.lines.triggersIn(scripts));
  }

  private print({ stream, text, place, isHeading }: Output, location?: Location): void {
    const name = isHeading && place ? this.sources.nameOf(place.sha, this.cwd) : '';
    const body = { category: CATEGORIES[stream], output: `${name}${text}\n` };
    this.events.send('output', { ...body, ...this.toPosition(place ?? location) });
  }
}
