import type { ServerReads } from '../../runner/embedded/server-loader';
import type { ArgumentsOf } from '../../runner/thread/protocol';
import { keysWereLost, Thread } from '../../runner/thread/thread';
import type { RuntimeEvent } from '../messages';
import type { Runtime } from '../runtime/runtime';

/** The runtime's thread, which starts at once, and all else that must end with it. */
export class Debuggee extends Thread<Runtime, RuntimeEvent, ServerReads> {
  private readonly cleanups: (() => unknown)[] = [];
  private closing?: Promise<unknown>;

  constructor(readonly report: (event: RuntimeEvent) => void) {
    super('debug-worker', {
      event: report,
      crashed: (cause) => report({ kind: 'failed', message: keysWereLost(cause) }),
    });
  }

  /** Sends a request whose answer nobody needs. */
  tell<Name extends keyof Runtime>(name: Name, ...args: ArgumentsOf<Runtime[Name]>): void {
    this.ask(name, ...args).catch(() => {});
  }

  /** Prints a line of the debugger's own in the console. */
  readonly note = (text: string): void => this.report({ kind: 'output', output: { stream: 'trace', text } });

  /** Something that opens after the end, such as a slow connection, is closed at once. */
  onClose(cleanup: () => unknown): void {
    if (this.closing) cleanup();
    else this.cleanups.push(cleanup);
  }

  override async close(reason = 'the debug session has ended'): Promise<void> {
    this.closing ??= Promise.allSettled([super.close(reason), ...this.cleanups.map((cleanup) => cleanup())]);
    await this.closing;
  }
}
