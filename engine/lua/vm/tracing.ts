import { isTest } from './bytecode';
import { currentThread, running } from './running';
import type { Hooks, State } from './state';
import { statementAt } from './statements';
import type { Frame, LuaThread } from './thread';

/** The bit of `hookmask` that makes the VM call `traceInstruction` before each instruction. */
const LINE_MASK = 4;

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

export function traceInstruction({ ci: frame, state }: LuaThread): void {
  const pc = frame.l_savedpc - 1;
  const { prototype, tracedPc: previousPc } = frame;
  frame.tracedPc = pc;
  const { profiler } = running;
  if (profiler) {
    if (previousPc < 0 || frame.node === undefined) frame.node = profiler.enter(frame);
    count(frame, previousPc, frame.node.counts, 0);
  }
  if (prototype.source !== state.userSource) return;
  const { counts, statement: hook } = state.hooks;
  if (counts) count(frame, previousPc, counts, prototype.firstCounter);
  if (!hook) return;
  prototype.statementsByPc ??= prototype.code.map((_, at) => statementAt(prototype, at));
  const statement = prototype.statementsByPc[pc];
  if (statement.pc !== pc) return;
  const wentOn = previousPc >= prototype.statements[0].pc && previousPc < pc;
  const previous = wentOn ? prototype.statementsByPc[previousPc] : undefined;
  // The head of a `for` goes straight to its first test.
  if (statement.kind !== 'loop' || previous?.start !== statement.start) hook(statement, previous);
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
  const mask = statement || counts || running.profiler ? LINE_MASK : 0;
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
