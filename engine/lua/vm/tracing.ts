import { isTest } from './bytecode';
import { currentThread, running } from './running';
import type { Hooks, State } from './state';
import { listStatementsByPc } from './statements';
import type { Frame, LuaThread } from './thread';

/** Either of these bits of `hookmask` makes the VM call `traceInstruction` before each instruction. */
const STATEMENT_MASK = 4;
const COUNT_MASK = 8;

/** Writes past the end of a typed array are dropped. */
const NO_COUNTERS = new Float64Array(0);

/** Counts the instruction that starts, and which way the one before went if that was a test: see `counterOf`. */
function count(
  { prototype: { code }, l_code, pc }: Frame,
  previousPc: number,
  counts: Float64Array,
  first: number,
): void {
  // A hand-over to compiled code stands in the place of an instruction, which is counted when it runs.
  if (l_code[pc] === code[pc]) counts[first + 2 * pc]++;
  if (previousPc >= 0 && isTest(code[previousPc])) counts[first + 2 * previousPc + (pc === previousPc + 2 ? 1 : 2)]++;
}

export function traceInstruction({ ci: frame, state, hookmask }: LuaThread): void {
  const pc = frame.l_savedpc - 1;
  const previousPc = frame.tracedPc;
  frame.tracedPc = pc;
  if (hookmask & COUNT_MASK) countInstruction(frame, previousPc, state);
  if (!(hookmask & STATEMENT_MASK)) return;
  const { prototype } = frame;
  const statements = prototype.statementsByPc ?? listStatementsByPc(prototype);
  const statement = statements[pc];
  if (statement.pc !== pc || prototype.source !== state.userSource) return;
  const previous = previousPc < pc && previousPc >= prototype.statements[0].pc ? statements[previousPc] : undefined;
  // The head of a `for` goes straight to its first test.
  if (previous?.start !== statement.start || statement.kind !== 'loop') state.hooks.statement?.(statement, previous);
}

function countInstruction(frame: Frame, previousPc: number, { userSource, hooks }: State): void {
  const { profiler } = running;
  if (profiler) {
    if (previousPc < 0 || frame.node === undefined) frame.node = profiler.enter(frame);
    count(frame, previousPc, frame.node.counts, 0);
  }
  const { source, firstCounter } = frame.prototype;
  if (hooks.counts && source === userSource) count(frame, previousPc, hooks.counts, firstCounter);
}

/** The array in which a frame of compiled code counts its instructions. It also sets the frame's `firstCounter`. */
export function countersOf(frame: Frame): Float64Array {
  const { prototype } = frame;
  if (running.profiler) {
    frame.node = running.profiler.enter(frame);
    frame.firstCounter = 0;
    return frame.node.counts;
  }
  const { userSource, hooks } = currentThread().state;
  frame.firstCounter = prototype.firstCounter;
  return prototype.source === userSource ? (hooks.counts as Float64Array) : NO_COUNTERS;
}

/** Makes a thread follow its state's hooks. */
export function applyHooks(thread: LuaThread): void {
  const { statement, counts } = thread.state.hooks;
  const mask = (statement ? STATEMENT_MASK : 0) | (counts || running.profiler ? COUNT_MASK : 0);
  if (mask === thread.hookmask) return;
  thread.hookmask = mask;
  for (let frame: Frame | undefined = thread.ci; frame; frame = frame.previous) frame.tracedPc = frame.l_savedpc - 1;
}

/** Other threads take the hooks up when they next run. */
export function setHooks(state: State, hooks: Hooks): void {
  state.hooks = hooks;
  if (running.thread?.state === state) applyHooks(currentThread());
}

/** Finds the innermost frame of the user's chunk that passes a test, across coroutines. */
export function findUserFrame(accept?: (frame: Frame, thread: LuaThread) => boolean): Frame | undefined {
  for (let thread = running.thread; thread; thread = thread.resumer) {
    for (let frame: Frame | undefined = thread.ci; frame; frame = frame.previous) {
      const isUsers = frame.isLua && frame.prototype.source === thread.state.userSource;
      if (isUsers && (!accept || accept(frame, thread))) return frame;
    }
  }
  return undefined;
}
