import { toText } from '../../core/bytes';
import { isError } from '../../core/reply';
import { locateError } from '../../core/script/locations';
import { UserError } from '../../core/user-error';
import type { Engine } from '../../engine/engine';
import type { Limits } from '../../runner/embedded/limits';
import { Session } from '../../runner/embedded/session';
import { restoreCopy } from '../../runner/keys/engine-keys';
import { type Call, DEFAULT_TIMEOUT_MS, earlierSteps, type Replay, type Step } from '../../runner/target';

/** A run to debug: a replay, or a request alone on the keys that are given. */
export type ChosenRun = Pick<Replay, 'request'> & Partial<Replay>;

/** For setup, where a script must not stop. */
export function unobserved<T>(engine: Engine, work: () => T): T {
  const { observer } = engine;
  engine.observer = undefined;
  try {
    return work();
  } finally {
    engine.observer = observer;
  }
}

/** The steps of a launch. Only its calls are debugged. Each method throws a `UserError` where one cannot be made. */
export class LaunchedRun {
  private readonly session: Session;
  private readonly steps: Step[];

  /** Does all that comes before the first call. */
  constructor(
    private readonly engine: Engine,
    private readonly limits: Limits,
    { request, keys = [], state }: ChosenRun,
    db?: number,
  ) {
    this.session = new Session(engine, {
      now: request.now,
      seed: request.seed,
      serverKind: request.serverKind,
      db: state?.db ?? db,
    });
    this.steps = [...earlierSteps(request), { ...request, kind: 'call' } satisfies Step].reverse();
    Object.assign(engine.settings, state?.settings);
    engine.tick();
    for (const { db, key, copy } of keys)
      engine.keyspace.databases[db].preload(key, copy && restoreCopy(key, copy, engine.now));
    this.prepareCall();
    if (state) engine.scripting.carriedState = state.scripts;
  }

  /** Makes each call, and tells whether the last one failed. */
  finish(): boolean {
    for (;;) {
      const { reply } = this.limits.within(Infinity, () => this.session.take(this.steps.pop() as Step));
      if (this.steps.length === 0) return isError(reply);
      this.prepareCall();
    }
  }

  /** Takes the steps up to the next call, and loads its script. */
  private prepareCall(): void {
    const { steps, session } = this;
    this.limits.within(DEFAULT_TIMEOUT_MS, () =>
      unobserved(this.engine, () => {
        while (steps.at(-1)?.kind !== 'call') session.takeOrThrow(steps.pop() as Step);
        this.load(steps.at(-1) as Call);
      }),
    );
  }

  private load({ callee }: Call): void {
    if (!callee.script) throw new UserError("the debugger needs the script's source, which is not known here");
    const loaded = this.session.load(callee.script);
    if (isError(loaded)) throw new UserError(toText(loaded.text), locateError(callee.script, loaded.text));
    const { libraries } = this.engine.scripting;
    if (callee.kind !== 'function' || libraries.find(callee.name)) return;
    const names = [...libraries.functions.values()].map(({ functionName }) => functionName);
    throw new UserError(`the library has no function named ${toText(callee.name)}. It has: ${names.join(', ')}`);
  }
}
