import type { Bytes } from '../../core/bytes';
import { showWords } from '../../core/display';
import { formatChange } from '../../core/format-change';
import { formatReply } from '../../core/format-reply';
import { isError, type Reply } from '../../core/reply';
import { errorLine } from '../../core/script/locations';
import { UserError } from '../../core/user-error';
import type { Journal } from '../../engine/keyspace/journal';
import type { ScriptRun } from '../../engine/scripting/observer';
import { listChanges } from '../../runner/embedded/execute';
import { portableReply } from '../../runner/embedded/session';
import { formatCall } from '../../runner/format-trace';
import type { CodePosition, TracedCall } from '../../runner/target';
import type { Output, RuntimeChannel, ShownValue } from '../messages';

/** From one stop to the next. A loop could print faster than any console can take it. */
const MAX_PRINTED = { commands: 1000, messages: 10_000 };
/** Of a reply or a message. A console stalls on more. */
export const MAX_PRINTED_LENGTH = 1_000_000;
const MAX_PRINTED_MESSAGE = 10_000;
const PRINTED_WORDS = 20;
const WORD_BYTES = 100;

/** Prints one run's commands, messages and result to the console. */
export class Printer {
  private counts = { commands: 0, messages: 0 };

  constructor(
    private readonly channel: RuntimeChannel,
    private readonly run: ScriptRun,
    /** It is one of the many that an application sends, and has not stopped. */
    private isBrief: boolean,
  ) {}

  /** Where several scripts run in turn. */
  heading(): void {
    const { sha, functionName, keys, args } = this.run;
    const inputs = args.length > 0 ? [...keys, ',', ...args] : keys;
    const text =
      ` ${showWords(functionName === undefined ? inputs : [functionName, ...inputs], PRINTED_WORDS, WORD_BYTES)}`.trimEnd();
    this.channel.post({ kind: 'output', output: { stream: 'trace', text, place: { sha, line: 1 }, isHeading: true } });
  }

  call(call: TracedCall): void {
    if (this.admits('commands')) this.post('trace', formatCall(call), call);
  }

  message(stream: Output['stream'], text: string, position: CodePosition): void {
    if (this.admits('messages')) this.post(stream, cut(text, MAX_PRINTED_MESSAGE), position);
  }

  /** The script has stopped, so the console has time to catch up. */
  stopped(): void {
    this.isBrief = false;
    this.counts = { commands: 0, messages: 0 };
  }

  /** To compare a key costs as much as it is large, so for a script that `isBrief` the keys are only named. */
  changes(journal: Journal, now: number, written: Iterable<Iterable<Bytes>>): void {
    if (this.isBrief || journal.skipped.size > 0) {
      const keys = [...written].flatMap((some) => [...some]);
      if (keys.length > 0) this.post('trace', `wrote ${showWords(keys, PRINTED_WORDS, WORD_BYTES)}`);
      return;
    }
    const { changes, notes } = listChanges(journal, now);
    const lines = [...changes.flatMap(formatChange), ...notes];
    if (lines.length > 0) this.post('trace', cut(lines.join('\n'), MAX_PRINTED_LENGTH));
  }

  reply(reply: Reply): void {
    const shown = portableReply(reply);
    const text = printedReply(shown);
    if (isError(shown)) this.post('error', text, { line: errorLine(shown.text), offset: this.run.errorOffset });
    else this.post('result', text);
  }

  private admits(kind: keyof typeof MAX_PRINTED): boolean {
    const limit = MAX_PRINTED[kind];
    if (this.counts[kind] === limit)
      this.post('trace', `After ${limit} ${kind}, no more are shown until the next stop.`);
    return this.counts[kind]++ < limit;
  }

  private post(stream: Output['stream'], text: string, { line, offset }: Partial<CodePosition> = {}): void {
    const place = line ? { sha: this.run.sha, line, offset } : undefined;
    this.channel.post({ kind: 'output', output: { stream, text, place } });
  }
}

/** As redis-cli shows it. Of a very large reply, only the start is ever formatted. */
function printedReply(reply: Reply): string {
  let room = MAX_PRINTED_LENGTH;
  const start = (part: Reply): Reply => {
    const kept = typeof part === 'string' ? part.slice(0, Math.max(room, 0)) : part;
    room -= typeof kept === 'string' ? kept.length + 4 : 4;
    return Array.isArray(kept) ? kept.flatMap((item) => (room > 0 ? [start(item)] : [])) : kept;
  };
  return cut(formatReply(start(reply)), MAX_PRINTED_LENGTH);
}

function cut(text: string, limit: number): string {
  return text.length > limit ? `${text.slice(0, limit)}… (cut at ${limit} characters)` : text;
}

/** A reply as redis-cli shows it. An error reply is a refusal. */
export function replyValue(reply: Reply): ShownValue {
  if (isError(reply)) throw new UserError(formatReply(reply));
  return { value: printedReply(portableReply(reply)), type: 'reply', reference: 0 };
}
