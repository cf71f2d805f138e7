import type { Bytes } from '../../core/bytes';
import { Abort } from '../watchdog';
import { compileChunk, instantiate } from './compiler/compile';
import { LuaError } from './errors';
import type { LuaValue } from './values';
import type { Prototype } from './vm/bytecode';
import { enter, type LuaRunResult } from './vm/entry';
import { currentThread, running, STEPS_PER_POLL } from './vm/running';
import type { Slot } from './vm/slot';
import { NO_HOOKS } from './vm/state';
import { setHooks } from './vm/tracing';
import { AddressMark, CANNOT_UNDO, UndoLog } from './vm/undo-log';

export interface Variable {
  name: Bytes;
  /** Read or assign `slot.value`. */
  slot: Slot;
}

interface Scope {
  /** Where two have the same name, the later one wins. */
  variables: Variable[];
  environment: Slot;
  varargs: LuaValue[];
}

/** `invalid` is a source that does not compile. Messages start with `eval:LINE: `. */
export type Evaluation = LuaRunResult | { kind: 'invalid'; error: Bytes };

const CHUNK_NAME = '=eval';

/** A breakpoint's condition is evaluated again at each hit. */
const CACHED_CHUNKS = 100;
const chunks = new Map<string, Prototype>();

/** Runs code in a paused script, and leaves its hooks and its count of steps as they were. */
export function evaluateIn(scope: Scope, source: Bytes, maxSteps: number): Evaluation {
  const thread = currentThread();
  const { state, yieldDepth } = thread;
  const { hooks, countSteps, nativeDepth } = state;
  const { stepsLeft } = running;
  let spent = 0;
  setHooks(state, NO_HOOKS);
  state.countSteps = (steps: number): void => {
    spent += steps;
    if (spent > maxSteps) throw new Abort(`ERR the evaluation was stopped after ${maxSteps} steps`);
  };
  // The script may have stopped at the limit of nesting.
  state.nativeDepth = 0;
  thread.yieldDepth = -1;
  // An edit must be stopped at the same step in each replay.
  running.stepsLeft = STEPS_PER_POLL;
  try {
    const names = scope.variables.map(({ name }) => name);
    const slots = scope.variables.map(({ slot }) => slot);
    return enter(state, instantiate(chunkFor(source, names), scope.environment, slots), scope.varargs);
  } catch (thrown) {
    if (thrown instanceof LuaError) return { kind: 'invalid', error: thrown.value as Bytes };
    if (thrown instanceof Abort) return { kind: 'aborted', abort: thrown, place: undefined };
    throw thrown;
  } finally {
    Object.assign(state, { countSteps, nativeDepth });
    thread.yieldDepth = yieldDepth;
    running.stepsLeft = stepsLeft;
    setHooks(state, hooks);
  }
}

/** Evaluates, and then undoes each change to the script's variables and tables. `changed` tells of any. */
export function evaluateAndUndo(evaluate: () => Evaluation): { evaluation: Evaluation; changed: boolean } {
  const undoLog = new UndoLog();
  const addresses = new AddressMark(currentThread().state);
  let evaluation: Evaluation;
  let changed: boolean;
  running.undoLog = undoLog;
  try {
    evaluation = evaluate();
  } finally {
    running.undoLog = undefined;
    addresses.takeBack();
    addresses.release();
    changed = undoLog.undo();
  }
  if (evaluation.kind !== 'aborted') return { evaluation, changed };
  return { evaluation, changed: evaluation.abort === CANNOT_UNDO };
}

function chunkFor(source: Bytes, names: Bytes[]): Prototype {
  const key = `${names}\n${source}`;
  const chunk = chunks.get(key) ?? compileEitherWay(source, names);
  if (chunks.size >= CACHED_CHUNKS) chunks.clear();
  chunks.set(key, chunk);
  return chunk;
}

/** What looks like a statement, by a keyword at its start or by an assignment. */
const STATEMENT = /^\s*(?:local|if|for|while|repeat|do|return|function\s+\w)\b|^[^=]*[^=<>~]=[^=]/;

function compileEitherWay(source: Bytes, names: Bytes[]): Prototype {
  // If neither form compiles, the message should be about the one that was meant, so that one goes last.
  const forms = STATEMENT.test(source)
    ? [`return ${source}`, source]
    : [`return ${source}`, source, `return ${source}`];
  for (const form of forms.slice(0, -1)) {
    try {
      return compileChunk(form, CHUNK_NAME, names);
    } catch (thrown) {
      if (!(thrown instanceof LuaError)) throw thrown;
    }
  }
  return compileChunk(forms[forms.length - 1], CHUNK_NAME, names);
}
