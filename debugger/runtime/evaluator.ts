import { type Bytes, toBytes, toText } from '../../core/bytes';
import { COMMANDS } from '../../core/catalog/catalog';
import { isError, type Reply } from '../../core/reply';
import { stopCause } from '../../core/script/error-text';
import { tokenize } from '../../core/script/tokens';
import type { Engine } from '../../engine/engine';
import { type Evaluation, newVariable, type StackFrame, type Variable } from '../../engine/lua/inspect';
import { asString, LuaTable, type LuaValue } from '../../engine/lua/runtime';
import type { ScriptObserver } from '../../engine/scripting/observer';
import { callCommand, READ_ONLY_REFUSAL } from '../../engine/scripting/redis-call';
import type { ActiveRun } from '../../engine/scripting/run';
import { Abort } from '../../engine/watchdog';
import { previewValue } from './preview';

/** Calls and turns of loops in one evaluation: enough to walk a table of a million entries. */
const MAX_EVALUATION_STEPS = 4_000_000;
/** A command counts as few steps however long it takes, so the clock is watched too. */
const EVALUATION_TIMEOUT_MS = 3000;

const WRITE = new Abort('ERR only the console can write: a hover, watch, condition or logpoint cannot');

interface Failure {
  problem: string;
  /** A limit ended it. */
  aborted?: boolean;
  /** It does not compile. */
  invalid?: boolean;
}

/** `changes` tells that the code would change keys or variables if it ran for real. */
export type Evaluated<T> = ({ value: T } | Failure) & { changes: boolean };

/** A Lua error's text. */
export function errorText(error: LuaValue): string {
  const text = asString(error instanceof LuaTable ? error.get('err') : error);
  return text === undefined ? previewValue(error) : toText(text);
}

/** Where a value is wanted, a statement such as `n = 1` must be an error, and not nil. */
export function asExpression(source: string): string {
  return `(${source}\n)`;
}

/** Bytes are shown as `\x92`, which Lua 5.1 would read as `x92`. So that a shown value can be typed, it becomes `\146`. */
function typedCode(source: string): Bytes {
  const code = toBytes(source);
  if (!code.includes('\\x')) return code;
  const inDecimal = (sequence: Bytes, hex?: string): Bytes =>
    hex ? `\\${`${Number.parseInt(hex, 16)}`.padStart(3, '0')}` : sequence;
  return tokenize(code)
    .filter(({ kind, text }) => kind === 'string' && text[0] !== '[')
    .reduce(
      (result, { text, start, end }) =>
        result.slice(0, start) + text.replace(/\\(?:x([\da-fA-F]{2})|.)/gs, inDecimal) + result.slice(end),
      code,
    );
}

/** Runs the user's code inside a paused script, unseen by breakpoints and by the trace. */
export class Evaluator {
  /** Whether such code is running. */
  active = false;
  /** Whether it is only a trial, whose effects are undone. */
  trying = false;
  /** The locals that were declared in the console. */
  consoleVariables: Variable[] = [];
  private deadline = Infinity;

  constructor(private readonly engine: Engine) {}

  declare(name: Bytes, value: LuaValue): void {
    this.consoleVariables.push(newVariable(name, value));
  }

  /** Leaves no trace, whatever the code does. A hover shows the `script`'s own text, which the user did not type. */
  tryLua(frame: StackFrame, source: string, from: 'console' | 'script' = 'console'): Evaluated<LuaValue[]> {
    const [code, variables] = from === 'script' ? [toBytes(source), []] : [typedCode(source), this.consoleVariables];
    const { evaluation, changed } = this.trial(() => frame.tryOut(code, MAX_EVALUATION_STEPS, variables));
    const changes = changed || (evaluation.kind === 'aborted' && evaluation.abort === WRITE);
    return { ...describe(evaluation), changes };
  }

  runLua(frame: StackFrame, source: string): Evaluated<LuaValue[]> {
    const evaluation = this.observedBy(undefined, () =>
      frame.evaluate(typedCode(source), MAX_EVALUATION_STEPS, this.consoleVariables),
    );
    return { ...describe(evaluation), changes: true };
  }

  tryCommand(argv: Bytes[]): Evaluated<Reply> {
    return this.trial(() => this.runCommand(argv));
  }

  /** As the script's own `redis.pcall`, so on its database and with its clock. */
  runCommand(argv: Bytes[]): Evaluated<Reply> {
    let value: Reply = null;
    const called = (words: Bytes[], reply: Reply): void => {
      this.checkCall(words, reply);
      value = reply;
    };
    try {
      this.observedBy({ called }, () => callCommand(this.engine.scripting.running as ActiveRun, [...argv], false));
      return { value, changes: !this.trying };
    } catch (thrown) {
      if (thrown instanceof Abort) return { problem: stopCause(thrown.text), changes: thrown === WRITE };
      throw thrown;
    }
  }

  /** Only a trial is timed: an edit must do the same in each replay. */
  checkTime(): void {
    if (performance.now() > this.deadline) {
      throw new Abort(`ERR the evaluation was stopped after ${EVALUATION_TIMEOUT_MS} ms`);
    }
  }

  private readonly checkCall = (_argv: Bytes[], reply: Reply): void => {
    if (this.trying && isError(reply) && reply.text === READ_ONLY_REFUSAL) throw WRITE;
    this.checkTime();
  };

  private trial<T>(work: () => T): T {
    // This evaluation is not part of the run, so MONITOR must not show it.
    const { monitors } = this.engine.clients;
    const monitoring = [...monitors];
    monitors.clear();
    this.trying = true;
    this.deadline = performance.now() + EVALUATION_TIMEOUT_MS;
    try {
      return this.engine.scripting.withoutWrites(() => this.observedBy({ called: this.checkCall }, work));
    } finally {
      for (const monitor of monitoring) monitors.add(monitor);
      this.trying = false;
      this.deadline = Infinity;
    }
  }

  private observedBy<T>(observer: ScriptObserver | undefined, work: () => T): T {
    const { engine, active } = this;
    const outer = engine.observer;
    engine.observer = observer;
    this.active = true;
    try {
      return work();
    } finally {
      engine.observer = outer;
      this.active = active;
    }
  }
}

function describe(evaluation: Evaluation): { value: LuaValue[] } | Failure {
  if (evaluation.kind === 'returned') return { value: evaluation.values };
  if (evaluation.kind === 'aborted') return { problem: stopCause(evaluation.abort.text), aborted: true };
  return { problem: errorText(evaluation.error).replace(/^eval:\d+: /, ''), invalid: evaluation.kind === 'invalid' };
}

export function isCommand(argv: Bytes[]): boolean {
  return argv.length > 0 && COMMANDS.has(argv[0].toLowerCase());
}
