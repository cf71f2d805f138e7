import { type MessagePort, receiveMessageOnPort } from 'node:worker_threads';
import { isUserError } from '../../core/user-error';
import type { Answer, Request, RuntimeEvent } from '../../debugger/messages';
import { Abort } from '../../engine/watchdog';

/** The runtime's link to the adapter. It can answer requests from the middle of a script. */
export class Channel {
  private methods: object = {};

  /** The adapter adds one to `sent` after each request. */
  constructor(
    private readonly port: MessagePort,
    private readonly sent: Int32Array,
  ) {}

  serve(methods: object): void {
    this.methods = methods;
    this.port.on('message', (request: Request) => this.answer(request));
  }

  post(event: RuntimeEvent): void {
    this.port.postMessage(event);
  }

  /** Answers one request, if there is one. */
  answerNext(): boolean {
    const next = receiveMessageOnPort(this.port);
    if (next) this.answer(next.message);
    return next !== undefined;
  }

  /** Blocks the thread, and answers requests, until `outcome` gives something. */
  waitFor<T>(outcome: () => T | undefined): T {
    for (;;) {
      const value = outcome();
      if (value !== undefined) return value;
      const seen = Atomics.load(this.sent, 0);
      if (!this.answerNext()) Atomics.wait(this.sent, 0, seen);
    }
  }

  private answer([id, method, args]: Request): void {
    let answer: Answer;
    try {
      answer = { id, value: Reflect.apply(Reflect.get(this.methods, method), this.methods, args) };
    } catch (error) {
      // Thrown on, it would pass through the paused script, and end it.
      if (isUserError(error)) answer = { id, refusal: error.message, location: error.location };
      else answer = { id, refusal: error instanceof Abort ? error.text : `internal error: ${error}` };
    }
    this.port.postMessage(answer);
  }
}
