import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { ProtocolClient } from '@vscode/debugadapter-testsupport/lib/protocolClient';
import type { DebugProtocol } from '@vscode/debugprotocol';
import { bundlePath } from '../../core/bundle-path';

type Movement = 'continue' | 'next' | 'stepIn' | 'stepOut' | 'stepBack' | 'reverseContinue' | 'pause';

/** A client of `redis-lua dap`. Where the script comes to rest is told as `step a.lua:3`, or `terminated`. */
export class DapClient extends ProtocolClient {
  readonly events: DebugProtocol.Event[] = [];
  /** The names of the responses and events, in the order in which they came. */
  readonly log: string[] = [];
  readonly adapter: ChildProcessWithoutNullStreams;
  readonly exited: Promise<unknown[]>;
  private restsSeen = 0;

  constructor(readonly folder: string) {
    super();
    const env = { ...process.env, REDISCLI_AUTH: undefined, NODE_EXTRA_CA_CERTS: undefined };
    this.adapter = spawn(process.execPath, [bundlePath('cli'), 'dap'], { cwd: folder, env });
    this.adapter.stderr.pipe(process.stderr);
    this.exited = once(this.adapter, 'exit');
    this.connect(this.adapter.stdout, this.adapter.stdin);
    this.adapter.stdout.on('data', (data) => {
      for (const [, name] of `${data}`.matchAll(/"(?:command|event)":"(\w+)"/g)) this.log.push(name);
    });
  }

  override emit(name: string, event: DebugProtocol.Event): boolean {
    this.events.push(event);
    super.emit('any');
    return super.emit(name, event);
  }

  async ask(command: string, args: object = {}) {
    return (await this.send(command, args)).body;
  }

  /** The message of a request that must fail. */
  refusal(command: string, args: object = {}): Promise<string> {
    return this.ask(command, args).then(
      (body) => Promise.reject(new Error(`${command} did not fail: ${JSON.stringify(body)}`)),
      (error) => error.message,
    );
  }

  initialize(client: object = {}) {
    return this.ask('initialize', { adapterID: 'redis-lua', pathFormat: 'path', ...client });
  }

  async breakAt(file: string, ...wanted: (number | DebugProtocol.SourceBreakpoint)[]) {
    const breakpoints = wanted.map((at) => (typeof at === 'number' ? { line: at } : at));
    const source = { path: path.resolve(this.folder, file) };
    return (await this.ask('setBreakpoints', { source, breakpoints })).breakpoints as DebugProtocol.Breakpoint[];
  }

  /** Waits for the next stop or for the end. */
  async rest(): Promise<string> {
    const rests = () => this.events.filter(({ event }) => event === 'stopped' || event === 'terminated');
    while (rests().length === this.restsSeen) await once(this, 'any');
    const { event, body } = rests()[this.restsSeen++];
    if (event === 'terminated') return event;
    const [top] = await this.frames();
    return `${body.reason} ${top?.source?.name}:${top?.line}`;
  }

  async run(): Promise<string> {
    await this.ask('configurationDone');
    return this.rest();
  }

  async go(movement: Movement): Promise<string> {
    await this.ask(movement, { threadId: 1 });
    return this.rest();
  }

  async frames(): Promise<DebugProtocol.StackFrame[]> {
    return (await this.ask('stackTrace', { threadId: 1 })).stackFrames;
  }

  async scope(name: string, frameId = 1): Promise<DebugProtocol.Scope> {
    const { scopes } = await this.ask('scopes', { frameId });
    return scopes.find((scope: DebugProtocol.Scope) => scope.name === name);
  }

  async children({ variablesReference }: { variablesReference: number }, page: object = {}) {
    return (await this.ask('variables', { variablesReference, ...page })).variables as DebugProtocol.Variable[];
  }

  /** The variable at a path such as `Locals`, `t`, `[1]`. */
  async variable(scope: string, ...names: string[]): Promise<DebugProtocol.Variable> {
    let found: { variablesReference: number } | undefined = await this.scope(scope);
    for (const name of names) {
      const children: DebugProtocol.Variable[] = await this.children(found);
      found = children.find((child) => child.name === name);
      if (!found) throw new Error(`No ${name} among ${children.map((child) => child.name)}`);
    }
    return found as DebugProtocol.Variable;
  }

  /** The values in a scope or in a variable of it, by name. */
  async values(scope: string, ...names: string[]): Promise<Record<string, string>> {
    const children = await this.children(await this.variable(scope, ...names));
    return Object.fromEntries(children.map(({ name, value }) => [name, value]));
  }

  async set(parent: [scope: string, ...names: string[]], name: string, value: string): Promise<string> {
    const { variablesReference } = await this.variable(...parent);
    return (await this.ask('setVariable', { variablesReference, name, value })).value;
  }

  /** The result, or `refused: ` and why. */
  evaluate(expression: string, context = 'repl', frameId = 1): Promise<string> {
    return this.ask('evaluate', { expression, context, frameId }).then(
      ({ result }) => result,
      (error) => `refused: ${error.message}`,
    );
  }

  /** The console so far. An entry that links to a line starts with it. */
  get console(): string[] {
    return this.events
      .filter(({ event }) => event === 'output')
      .map(({ body }) => `${body.source ? `${body.source.name}:${body.line} ` : ''}${body.output.trimEnd()}`);
  }

  async close(): Promise<void> {
    this.adapter.stdin.end();
    await this.exited;
  }
}
