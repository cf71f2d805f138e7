import { type Bytes, sha1, toBytes } from '../../core/bytes';
import { slotOf } from '../../core/key-slot';
import { formatWord } from '../../core/quoting';
import { errorReply, type Reply } from '../../core/reply';
import { locateLine } from '../../core/script/locations';
import type { Script } from '../../core/script/script';
import { UserError } from '../../core/user-error';
import type { Needs } from '../../engine/clients/write-limits';
import type { Checks, ScriptPlace, ServerReads } from '../embedded/server-loader';
import type { KeyCopy } from '../keys/key-copy';
import type { Route, Router } from '../live/router';
import { succeeded } from '../replies';
import { callsIn, type RunRequest, type RunResult } from '../target';
import { copyKey } from './copy-key';
import { permits, type Read, readCondition, rightsRefusal, type ServerCondition, stateRefusal } from './refusals';

/** Waiting for the server does not count towards a run's time limit, so this ends a loop over ever new keys. */
const MAX_COPIED_KEYS = 20_000;
/** For each read: enough for the largest key on a slow link. */
const COPY_TIMEOUT_MS = 15_000;

export interface ReaderOptions {
  /** A dry run's request. Without one, the reader serves an application, for as many keys as that touches. */
  request?: RunRequest;
  /** The copy's clock starts here, and keys keep the time that they have left. */
  now?: number;
  /** Called once for each way in which the copy may mislead. */
  note(text: string): void;
}

/** A live server's data as one dry run, or one application, reads it. */
export class ServerReader implements ServerReads {
  /** Where the copy's clock starts: at the server's time, unless another was given or that may not be read. */
  readonly now: number;
  /** Why the server could not be read. */
  failure?: string;
  /** The first thing that the server would refuse in a real run. */
  refusal?: RunResult['refusal'];
  private readonly clockShift?: number;
  private readonly openedAt = performance.now();
  private readonly notes = new Set<string>();
  private readonly keys: Bytes[];
  private copied = 0;
  private slot?: number;
  private hasPublished = false;
  private rightsUnknown = false;

  /** `time` is the reply to TIME. */
  private constructor(
    private readonly router: Router,
    private readonly options: ReaderOptions,
    time: Reply,
    private readonly condition?: ServerCondition,
  ) {
    const serverNow = Array.isArray(time) ? Number(time[0]) * 1000 + Number(time[1]) / 1000 : undefined;
    this.now = options.now ?? serverNow ?? Date.now();
    this.clockShift = serverNow === undefined ? undefined : Math.floor(this.now) - Math.floor(serverNow);
    this.keys = options.request?.keys ?? [];
    if (this.keys.length > 0) this.slot = slotOf(this.keys[0]);
    if (serverNow === undefined && options.now === undefined) {
      this.note("The server did not tell its time, so the copy uses this computer's clock.");
    }
  }

  /** Refuses a request if the cluster would refuse its keys. */
  static async open(router: Router, options: ReaderOptions): Promise<ServerReader> {
    const read: Read = (argv) => askRouter(router, argv, { keys: options.request?.keys });
    const [time, condition] = await Promise.all([
      read(['TIME']),
      options.request && readCondition(read, userOf(router)),
    ]);
    return new ServerReader(router, options, time, condition);
  }

  note(text: string): void {
    if (!this.notes.has(text)) this.options.note(text);
    this.notes.add(text);
  }

  async copyKey(db: number, key: Bytes): Promise<KeyCopy | undefined> {
    const { router, clockShift } = this;
    const isDryRun = this.options.request !== undefined;
    if (isDryRun && router.isCluster) {
      this.slot ??= slotOf(key);
      if (this.slot !== slotOf(key)) {
        this.note('The dry run touched keys in several hash slots. On the cluster, a script that does so can fail.');
      }
    }
    const read: Read = (argv) => router.call(argv, { keys: [key], db, timeoutMs: COPY_TIMEOUT_MS });
    const now = this.serverTime();
    const what = `${isDryRun ? 'the dry run ' : ''}cannot copy the key ${formatWord(key)}: `;
    return this.noteFailure(what, async () => {
      if (isDryRun && ++this.copied > MAX_COPIED_KEYS)
        throw new UserError(`the limit is ${MAX_COPIED_KEYS} keys in one run`);
      return copyKey({ key, read, now, clockShift, note: (text) => this.note(text) });
    });
  }

  read(argv: Bytes[], db?: number, key?: Bytes): Promise<Reply> {
    const route = { keys: key === undefined ? this.keys : [key], db, timeoutMs: COPY_TIMEOUT_MS };
    return this.noteFailure('', () => askRouter(this.router, argv, route));
  }

  async keysAliveAt(db: number, keys: Bytes[], now: number): Promise<Bytes[]> {
    const ahead = now - this.serverTime();
    const left = await Promise.all(keys.map((key) => this.read(['PTTL', key], db, key)));
    return keys.filter((_, at) => succeeded(left[at]) === -1 || Number(left[at]) >= Math.max(ahead, 0));
  }

  /** A server does not tell its patterns, so with any of them the count is only known to be at least this. */
  async countSubscribers(argv: Bytes[], { sha, line }: ScriptPlace): Promise<number> {
    const [name, channel] = argv;
    const isSharded = /^s/i.test(name);
    const [counts, patterns] = await Promise.all([
      isSharded
        ? this.read(['PUBSUB', 'SHARDNUMSUB', channel], undefined, channel)
        : this.read(['PUBSUB', 'NUMSUB', channel]),
      isSharded ? 0 : this.read(['PUBSUB', 'NUMPAT']),
    ]);
    if (!Array.isArray(counts) || patterns !== 0) {
      const script = this.script(sha);
      if (script && !(await import('./unused-reply')).dropsReply(script.bytes, line, argv.length)) {
        const cause =
          Array.isArray(counts) && typeof patterns === 'number'
            ? 'some clients subscribe to patterns'
            : 'this user may not use PUBSUB';
        throw new UserError(
          `a dry run cannot count who would get this message, as ${cause}, and the script may use that count`,
        );
      }
    }
    if (!this.hasPublished) this.note(`A real run would also publish, first on ${formatWord(channel)}.`);
    this.hasPublished = true;
    return Array.isArray(counts) ? (counts[1] as number) : 0;
  }

  async permits(argv: Bytes[]): Promise<boolean | undefined> {
    return this.condition?.isUnrestricted || permits((words) => this.read(words), userOf(this.router), argv);
  }

  async checkCommand(argv: Bytes[], needs: Needs, { sha, line }: ScriptPlace): Promise<Checks> {
    const condition = this.condition as ServerCondition;
    const isPermitted = this.rightsUnknown ? undefined : await this.permits(argv);
    // A cluster's replica passes a script on to its primary.
    const role = this.router.isCluster ? undefined : this.router.entry.role;
    const reason = isPermitted === false ? rightsRefusal(argv) : stateRefusal(condition, role, needs);
    if (reason) {
      const script = this.script(sha);
      this.refusal = { reason, location: script && locateLine(script, line) };
      const { location } = this.refusal;
      this.note(
        `A real run would be refused${location ? ` at ${location.file}:${location.line}` : ''}: ${reason}. The reply and the changes hold only for a server that allows it.`,
      );
      return 'none';
    }
    this.rightsUnknown = isPermitted === undefined;
    if (this.rightsUnknown)
      this.note("The server does not tell this user's rights, so a real run may still be refused.");
    return condition.isUnrestricted || this.rightsUnknown ? 'first-write' : 'all';
  }

  /** The server's present moment, on the copy's clock. */
  private serverTime(): number {
    return Math.floor(this.now + performance.now() - this.openedAt);
  }

  /**
   * Keeps the reason of a failure. An application goes on after one, so of several in a row only the first is shown.
   */
  private async noteFailure<T>(prefix: string, work: () => Promise<T>): Promise<T> {
    const isDryRun = this.options.request !== undefined;
    try {
      const result = await work();
      if (!isDryRun) this.failure = undefined;
      return result;
    } catch (error) {
      const failure = prefix + (error as Error).message;
      if (!isDryRun && this.failure === undefined) this.note(failure);
      this.failure = failure;
      throw new UserError(failure);
    }
  }

  private script(sha: string | undefined): Script | undefined {
    const calls = this.options.request ? callsIn(this.options.request) : [];
    return calls.map(({ callee }) => callee.script).find((script) => script && sha1(script.bytes) === sha);
  }
}

/** Some proxies close the connection at a command that is not about a key. */
async function askRouter(router: Router, argv: Bytes[], route: Route): Promise<Reply> {
  return router.entry.isStrictProxy ? errorReply('ERR unknown command') : router.call(argv, route);
}

function userOf({ server }: Router): Bytes {
  return toBytes(server.username || 'default');
}
