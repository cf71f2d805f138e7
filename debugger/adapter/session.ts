import { Event, Response } from '@vscode/debugadapter/lib/messages';
import { ProtocolServer } from '@vscode/debugadapter/lib/protocol';
import type { DebugProtocol } from '@vscode/debugprotocol';
import { isUserError, placedMessage, UserError } from '../../core/user-error';
import type { FinishedCall } from '../runtime/finish-call';
import { BREAKPOINT_REQUESTS } from './breakpoint-requests';
import type { Environment } from './configuration';
import { CONTROL_REQUESTS } from './control-requests';
import { Controller } from './controller';
import { INSPECTION_REQUESTS } from './inspection-requests';

/** Answers a request with its response's body. */
export type Handler = (controller: Controller, args: never) => unknown;

const HANDLERS = new Map(Object.entries({ ...CONTROL_REQUESTS, ...BREAKPOINT_REQUESTS, ...INSPECTION_REQUESTS }));

/** These requests must not wait for a launch that is still connecting. */
const ENDINGS = new Set(['terminate', 'disconnect']);
/** The requests whose failure gets a pop-up. That of a watch or a hover is shown in place of the value. */
const ANNOUNCED = new Set(['launch', 'attach', 'restart']);

/**
 * The DAP connection. Requests and the runtime's events take turns in one queue, so that breakpoints are in place
 * before a script starts, and an event never comes before the response to the request that caused it.
 */
export class DapSession extends ProtocolServer {
  private readonly controller: Controller;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(environment: Environment) {
    super();
    this.controller = new Controller(environment, {
      send: (name, body) => this.sendEvent(new Event(name, body)),
      later: (job) => this.enqueue(job),
    });
  }

  /** What the client has already asked for is still answered, unless that waits for a server. */
  override async dispose(): Promise<void> {
    // A disconnect that came just before the end of the input joins the queue in the next turn.
    await new Promise(setImmediate);
    if (!this.controller.isStarting) await this.queue;
    await this.controller.close();
  }

  /** For Save as Case: runs the paused call to its end separately, and leaves the session paused. */
  async finishCall(): Promise<FinishedCall> {
    const { debuggee, sources } = this.controller;
    const [frame] = (await debuggee.ask('stack', 0, 1)).frames;
    const [script] = (frame && sources.bySha.get(frame.sha)) ?? [];
    if (!script) throw new UserError('No script is paused. A call can be saved as a case only from a stop.');
    if (script.file === script.sentSource)
      throw new UserError('This script matches no file, so a case cannot name it.');
    return debuggee.ask('finishCall', script);
  }

  protected override dispatchRequest(request: DebugProtocol.Request): void {
    const respond = (): Promise<void> => this.respond(request);
    const end = (): unknown => (this.controller.isStarting ? respond() : this.enqueue(respond));
    // A launch that came in the same read has begun by the next turn of the event loop.
    if (ENDINGS.has(request.command)) setImmediate(end);
    else this.enqueue(respond);
  }

  private enqueue(job: () => unknown): void {
    this.queue = this.queue.then(job).catch((error) => this.controller.fail(describeFailure(error)));
  }

  private async respond(request: DebugProtocol.Request): Promise<void> {
    const { command } = request;
    const response: DebugProtocol.Response = new Response(request);
    try {
      const handler = HANDLERS.get(command);
      if (!handler) throw new UserError(`the request ${command} is not supported`);
      response.body = await handler(this.controller, (request.arguments ?? {}) as never);
    } catch (error) {
      const message = describeFailure(error);
      // A client fills in what stands in braces, so the text goes in as a variable.
      const variables = { _message: message };
      const format = /\{[^}]+\}/.test(message) ? '{_message}' : message;
      const body = { error: { id: 1, format, variables, showUser: ANNOUNCED.has(command) } };
      Object.assign(response, { success: false, message, body });
    }
    this.sendResponse(response);
    if (command === 'disconnect') this.emit('close');
  }
}

function describeFailure(error: unknown): string {
  if (isUserError(error)) return placedMessage(error.message, error.location);
  return `internal error: ${error instanceof Error ? error.message : error}`;
}
