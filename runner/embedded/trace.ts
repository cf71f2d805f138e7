import type { Bytes } from '../../core/bytes';
import { type Reply, sizeOfReply } from '../../core/reply';
import type { ScriptObserver } from '../../engine/scripting/observer';
import type { LogLine, TracedCall } from '../target';

/** A trace is for reading, and must not be what takes a run past its memory limit. */
const MAX_TRACED_LINES = 10_000;
const MAX_TRACED_BYTES = 32 * 2 ** 20;
/** What an item takes in memory, beside its text. */
const ITEM_BYTES = 16;

/** The first entries of a list that may be endless. */
class Excerpt<T> {
  readonly kept: T[] = [];
  private total = 0;
  private bytes = 0;

  add(entry: T, contents: Reply): void {
    if (this.total++ > this.kept.length || this.kept.length === MAX_TRACED_LINES) return;
    const { items, bytes } = sizeOfReply(contents);
    this.bytes += ITEM_BYTES * items + bytes;
    if (this.bytes <= MAX_TRACED_BYTES) this.kept.push(entry);
  }

  note(what: string): string[] {
    return this.total > this.kept.length
      ? [`Only the first ${this.kept.length} of ${this.total} ${what} are shown.`]
      : [];
  }
}

interface Trace {
  observer: ScriptObserver;
  calls?: TracedCall[];
  logs: LogLine[];
  notes(): string[];
}

/** Collects a run's log lines and, if asked, its commands. */
export function startTrace(withCalls: boolean): Trace {
  const calls = new Excerpt<TracedCall>();
  const logs = new Excerpt<LogLine>();
  const called = (argv: Bytes[], reply: Reply, line: number, offset?: number): void =>
    calls.add({ argv, reply, line, offset }, [argv, reply]);
  return {
    observer: {
      logged: (level, message, line, offset) => logs.add({ level, message, line, offset }, message),
      called: withCalls ? called : undefined,
    },
    calls: withCalls ? calls.kept : undefined,
    logs: logs.kept,
    notes: () => [...calls.note('commands'), ...logs.note('log lines')],
  };
}
