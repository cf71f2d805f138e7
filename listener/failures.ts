import { type Bytes, sha1 } from '../core/bytes';
import { cached } from '../core/cached';
import { MAX_SHOWN_BYTES } from '../core/display';
import { isError, type Reply } from '../core/reply';
import type { ScriptRun } from '../engine/scripting/observer';

/** The most failures that are kept. An application may send ever new scripts, and each is kept with its source. */
export const MAX_FAILURES = 200;

/** One place at which a script failed, with its first error. */
export interface ScriptFailure {
  source: Bytes;
  /** The statement's offset. A script that does not compile has none. */
  offset?: number;
  text: Bytes;
  times: number;
}

/** The scripts that raised an error, or did not compile. One that returns an error has done what it meant to. */
export class Failures {
  private readonly byPlace = new Map<string, ScriptFailure>();

  get all(): ScriptFailure[] {
    return [...this.byPlace.values()];
  }

  ended(reply: Reply, { sha, source, errorOffset }: ScriptRun): void {
    if (errorOffset !== undefined && isError(reply)) this.add(`${sha}:${errorOffset}`, source, reply.text, errorOffset);
  }

  refused(argv: Bytes[], text: Bytes): void {
    if (!/^ERR Error (compiling|registering)/.test(text) || !/^(eval|eval_ro|script|function)$/i.test(argv[0])) return;
    const source = /^eval/i.test(argv[0]) ? argv[1] : argv[argv.length - 1];
    this.add(sha1(source), source, text);
  }

  private add(place: string, source: Bytes, text: Bytes, offset?: number): void {
    if (this.byPlace.size === MAX_FAILURES && !this.byPlace.has(place)) return;
    cached(this.byPlace, place, () => ({ source, offset, text: shortened(text), times: 0 })).times++;
  }
}

/** The end of an error names its line. */
function shortened(text: Bytes): Bytes {
  return text.length > 2 * MAX_SHOWN_BYTES ? `${text.slice(0, MAX_SHOWN_BYTES)} ... ${text.slice(-100)}` : text;
}
