import { currentThread, running } from './running';
import type { Hooks, State } from './state';
import type { Frame, LuaThread } from './thread';

/** The bit of `hookmask` that makes the VM call `traceLine` before each instruction. */
const LINE_MASK = 4;

export function traceLine(thread: LuaThread): void {
  const frame = thread.ci;
  const pc = frame.l_savedpc - 1;
  const previous = frame.tracedPc;
  frame.tracedPc = pc;
  const { lineinfo, source } = frame.prototype;
  if (previous >= 0 && pc > previous && lineinfo[pc] === lineinfo[previous]) return;
  const state = thread.state;
  if (source === state.userSource) state.hooks.line?.(lineinfo[pc]);
}

/** Makes a thread follow its state's hooks. Lines that are under way are not reported again. */
export function applyHooks(thread: LuaThread): void {
  const mask = thread.state.hooks.line ? LINE_MASK : 0;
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
