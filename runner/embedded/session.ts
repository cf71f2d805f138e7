import { type Bytes, toText } from '../../core/bytes';
import { errorReply, isError, itemsOf, type Reply, toResp2 } from '../../core/reply';
import type { Script } from '../../core/script/script';
import { isLibrary } from '../../core/script/shebang';
import { UserError } from '../../core/user-error';
import type { Connection } from '../../engine/connection';
import type { Engine } from '../../engine/engine';
import { Profiler } from '../../engine/profile/profiler';
import { callCommand, loadCommand } from '../invocation';
import type { Call, RunRequest, Step, StepResult } from '../target';

/** A deeper reply could not be copied to another thread, or shown. A table that holds itself makes one. */
const MAX_REPLY_DEPTH = 500;
const TOO_DEEP = errorReply(`ERR the script ran, but its reply is nested past the limit of ${MAX_REPLY_DEPTH} levels`);

interface SessionStart extends Pick<RunRequest, 'now' | 'seed' | 'serverKind'> {
  db?: number;
}

/**
 * The one way to run on an engine: steps on one connection, with a clock that only a step moves. Runs, cases and
 * debug launches all drive it. The caller applies the time limit.
 */
export class Session {
  readonly connection: Connection;
  now: number;
  private readonly engineClock: () => number;
  /** The libraries that it has loaded. They are not loaded again, so that their variables last from call to call. */
  private readonly libraries = new Set<Bytes>();

  constructor(
    readonly engine: Engine,
    { now = engine.clock(), seed = engine.random.state, db = 0, serverKind }: SessionStart = {},
  ) {
    if (serverKind) engine.actAs(serverKind);
    this.now = now;
    this.engineClock = engine.clock;
    // V8 puts a function that is written straight into a field in its old heap, where it would keep each case's engine.
    const clock = (): number => this.now;
    engine.clock = clock;
    engine.random.state = seed;
    this.connection = engine.connect(db);
  }

  take(step: Step): StepResult {
    const { engine } = this;
    engine.stopped = undefined;
    engine.unsupported = undefined;
    engine.scripting.errorOffset = undefined;
    if (step.kind === 'advance') {
      this.now += step.ms;
      return { reply: null };
    }
    const answer = step.kind === 'call' ? this.call(step) : { reply: this.send(step.argv) };
    const reply = portableReply(answer.reply);
    const stopped = reply === TOO_DEEP ? 'too-large' : engine.stopped;
    return { ...answer, reply, stopped, unsupported: engine.unsupported, errorOffset: engine.scripting.errorOffset };
  }

  /** As `take`, with the profile of the script that it calls. */
  takeProfiled(step: Step): StepResult {
    const { engine } = this;
    const { observer } = engine;
    const profiler = new Profiler();
    engine.observer = { ...observer, profiler };
    try {
      return { ...this.take(step), profile: profiler.take()[0]?.profile };
    } finally {
      engine.observer = observer;
    }
  }

  /** As `take`, but a setup command that fails is a `UserError` with its place. */
  takeOrThrow(step: Step): StepResult {
    const result = this.take(step);
    if (step.kind !== 'setup' || !isError(result.reply)) return result;
    throw new UserError(`the setup command failed: ${toText(result.reply.text)}`, step.location);
  }

  /** Makes the engine ready for a call's script or library. The reply is an error where that does not compile. */
  load(script: Script): Reply {
    if (this.libraries.has(script.bytes)) return null;
    // Not on the session's connection, where an open transaction would only queue it.
    const reply = this.engine.execute(this.engine.connect(), loadCommand(script));
    if (isLibrary(script.bytes) && !isError(reply)) this.libraries.add(script.bytes);
    return reply;
  }

  /** Gives the engine its own clock back. Its keys and scripts stay. */
  close(): void {
    this.engine.clock = this.engineClock;
    this.engine.disconnect(this.connection);
  }

  private call(call: Call): StepResult {
    const { kind, script } = call.callee;

    const loaded = kind === 'function' && script ? this.load(script) : null;
    if (isError(loaded)) return { reply: loaded };
    const isMissing =
      call.callee.kind === 'sha' && !this.engine.scripting.scripts.bySha.has(call.callee.sha.toLowerCase());
    if (!isMissing || !script) return { reply: this.send(callCommand(call)) };
    return { reply: this.send(callCommand({ ...call, callee: { kind: 'script', script } })), sentSource: true };
  }

  private send(argv: Bytes[]): Reply {
    return this.engine.execute(this.connection, argv);
  }
}

/** The reply as a RESP2 client gets it, if it can leave the engine's thread. */
export function portableReply(reply: Reply): Reply {
  return isDeeperThan(reply, MAX_REPLY_DEPTH) ? TOO_DEEP : toResp2(reply);
}

function isDeeperThan(reply: Reply, levels: number): boolean {
  const items = itemsOf(reply);
  return items !== undefined && (levels === 0 || items.some((item) => isDeeperThan(item, levels - 1)));
}
