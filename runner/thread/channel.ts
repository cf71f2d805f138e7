import { type MessagePort, parentPort, receiveMessageOnPort, workerData } from 'node:worker_threads';
import { isUserError, UserError } from '../../core/user-error';
import { Abort } from '../../engine/watchdog';
import { type Answer, type ArgumentsOf, type Request, type ResultOf, SharedIndex, type ThreadSetup } from './protocol';

/** A worker's link to its `Thread`. It can also answer requests from the middle of a script. */
export class Channel<Event = never, Services = object> {
  private readonly port = parentPort as MessagePort;
  private readonly setup: ThreadSetup = workerData;
  private methods: object = {};

  /** Each of `methods` is a request. A `UserError` is its refusal, and any other error ends the thread. */
  serve(methods: object): void {
    this.methods = methods;
    this.port.on('message', (request: Request) => this.answer(request, false));
  }

  post(event: Event): void {
    this.port.postMessage({ event });
  }

  get isStopping(): boolean {
    return Atomics.load(this.setup.shared, SharedIndex.stop) === 1;
  }

  set progress(value: number) {
    Atomics.store(this.setup.shared, SharedIndex.progress, value);
  }

  /** Blocks until one of the other thread's services has answered. Its failure is a `UserError`. */
  call<Name extends keyof Services>(name: Name, ...args: ArgumentsOf<Services[Name]>): ResultOf<Services[Name]> {
    const { shared, calls } = this.setup;
    Atomics.store(shared, SharedIndex.answered, 0);
    calls.postMessage([0, name, args]);
    // The signal for the previous call may arrive late, so check again after each wake-up.
    while (Atomics.load(shared, SharedIndex.answered) === 0) Atomics.wait(shared, SharedIndex.answered, 0);
    const answer: Answer = receiveMessageOnPort(calls)?.message;
    if ('refusal' in answer) throw new UserError(answer.refusal);
    return answer.value as ResultOf<Services[Name]>;
  }

  /** Answers one request, if there is one. */
  answerNext(): boolean {
    const next = receiveMessageOnPort(this.port);
    if (next) this.answer(next.message, true);
    return next !== undefined;
  }

  /** Blocks the thread, and answers requests, until `check` gives something. */
  waitFor<T>(check: () => T | undefined): T {
    const { shared } = this.setup;
    for (;;) {
      const value = check();
      if (value !== undefined) return value;
      const seen = Atomics.load(shared, SharedIndex.requests);
      if (!this.answerNext()) Atomics.wait(shared, SharedIndex.requests, seen);
    }
  }

  private answer([id, method, args]: Request, isInScript: boolean): void {
    const send = (answer: Answer): void => this.port.postMessage(answer);
    const refuse = (error: unknown): void => {
      if (isUserError(error)) send({ id, refusal: error.message, location: error.location });
      else if (error instanceof Abort) send({ id, refusal: error.text });
      // Throwing the error again would end the paused script.
      else if (isInScript) send({ id, refusal: `internal error: ${error}` });
      else throw error;
    };
    try {
      const result = Reflect.apply(Reflect.get(this.methods, method), this.methods, args);
      if (result instanceof Promise) result.then((value) => send({ id, value }), refuse);
      else send({ id, value: result });
    } catch (error) {
      refuse(error);
    }
  }
}
