import { type Bytes, sha1 } from '../../core/bytes';
import { describeTarget } from '../../core/dialect/releases';
import { isError, type Reply } from '../../core/reply';
import { locateError } from '../../core/script/locations';
import type { Script } from '../../core/script/script';
import { UserError } from '../../core/user-error';
import { EmbeddedTarget } from '../embedded/embedded-target';
import type { ServerAddress } from '../live/server-address';
import type { Replay, RunRequest, RunResult, Target } from '../target';
import { type LiveData, onServer, openLiveData } from './live-data';

/** Runs scripts on the embedded engine, over a copy of a live server's keys. Only read commands reach the server. */
export async function connectDryRun(server: ServerAddress, connectTimeoutMs?: number): Promise<Target> {
  return new DryRunTarget(await openLiveData(server, connectTimeoutMs));
}

class DryRunTarget implements Target {
  readonly kind = 'dry-run';
  readonly label: string;
  private readonly engine = new EmbeddedTarget();
  /** Scripts that were loaded here, by SHA1. A server does not give a script's source back. */
  private readonly scripts = new Map<string, Script>();
  private hasRun = false;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly data: LiveData) {
    this.label = `Dry run on ${data.label}`;
  }

  /** Runs take turns, as each replaces the engine's keys. */
  run(request: RunRequest): Promise<RunResult> {
    const result = this.queue.then(() => this.runAfresh(request));
    this.queue = result.catch(() => {});
    return result;
  }

  replay(result: RunResult): Promise<Replay> {
    return this.engine.replay(result);
  }

  /** It only checks and remembers the script: the server gets nothing. */
  async load(script: Script): Promise<Reply> {
    const reply = await this.engine.load(script);
    if (!isError(reply)) this.scripts.set(sha1(script.bytes), script);
    return reply;
  }

  /** Runs on the copy, as the last run left it. */
  async send(argv: Bytes[]): Promise<Reply> {
    if (!this.hasRun) await this.engine.startOnServerData(await this.data.reader({ note() {} }), this.data.db);
    return this.engine.send(argv);
  }

  kill(): Promise<Reply> {
    return this.engine.kill();
  }

  async close(): Promise<void> {
    await Promise.all([this.engine.close(), this.data.close()]);
  }

  private async runAfresh(request: RunRequest): Promise<RunResult> {
    const { callee } = request;
    const script = callee.script ?? (callee.kind === 'sha' ? this.scripts.get(callee.sha.toLowerCase()) : undefined);
    if (!script) throw new UserError("a dry run needs the script's source, which is not known here");
    const call = { ...request, callee: callee.kind === 'function' ? callee : { kind: 'script' as const, script } };
    const notes: string[] = [];
    if (this.data.target === undefined) {
      const assumed = describeTarget(request.serverKind?.target);
      notes.push(`The server does not tell its version, so the dry run acts as ${assumed}.`);
    }
    const reader = await this.data.reader({ request: call, now: request.now, note: (text) => notes.push(text) });
    await this.engine.startOnServerData(reader, this.data.db);
    this.hasRun = true;
    const result = await this.engine.run({ ...onServer(call, this.data, reader), trace: true });
    if (reader.failure) {
      throw new UserError(
        reader.failure,
        isError(result.reply) ? locateError(script, result.reply.text, result.errorOffset) : undefined,
      );
    }
    const all = [...(result.earlier ?? []), result];
    const cause = all.some(({ stopped }) => stopped)
      ? 'stopped early'
      : all.some(({ unsupported }) => unsupported) && 'met something that the engine lacks';
    if (cause) notes.push(`The dry run ${cause}, so it cannot tell what a real run would return or change.`);
    return {
      ...result,
      changes: cause ? undefined : result.changes,
      refusal: reader.refusal,
      notes: [...result.notes, ...notes],
    };
  }
}
