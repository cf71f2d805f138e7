import type { CallNode } from '../../profile/profiler';
import type { Detour, Task } from '../jit/tasks';
import { type LuaClosure, type LuaValue, nils } from '../values';
import type { Instruction, Prototype } from './bytecode';
import { reserve } from './running';
import { Slot } from './slot';
import type { State } from './state';

/** The bit of `callstatus` by which the VM knows a Lua function. */
export const LUA_FRAME = 2;

/** The bit of `callstatus` that makes the VM return to its own caller when the frame ends. */
export const ENTRY_FRAME = 8;

/** Lua 5.1 doubles its list of frames, and reports an overflow when that would pass 20,000. */
export const MAX_FRAMES = 16384;

/** Compiled code does not count its frames. Those that fit in its share of the JavaScript stack fit above this. */
export const DEEPEST_START = MAX_FRAMES - 3000;

const SLOT_BYTES = 48;

const NO_CODE: Instruction[] = [];

/** One active call. The terse names are those of fengari's `CallInfo`, which the VM reads and writes. */
export class Frame {
  funcOff = 0;
  l_base = 0;
  top = 1;
  l_code = NO_CODE;
  /** The instruction after the one that is running. */
  l_savedpc = 0;
  callstatus = 0;
  /** How many results the caller wants, or -1 for all. */
  nresults = 0;
  /** How many callers have given up this frame by a tail call. */
  tailCalls = 0;
  /** Like `depth`, but with the tail calls of the frames below. */
  callsBelow = 0;
  /** The instruction that `traceInstruction` saw last. */
  tracedPc = -1;
  /** Set while compiled code runs in it, which uses no slots, and of the VM's fields only `l_savedpc`. */
  compiled: Prototype | undefined = undefined;
  /** Compiled code shows its function and registers here, if its script can reach `collectgarbage`. */
  readRegisters: ((count?: number) => LuaValue[]) | undefined = undefined;
  /** Where the counters of its function start: see `countersOf`. */
  firstCounter = 0;
  /** How many polls have found the interpreter in this call. */
  polls = 0;
  /** Where a profile counts its work. */
  node: CallNode | undefined = undefined;
  /** The frame for calls from this one, kept for reuse. */
  inner: Frame | undefined = undefined;
  readonly depth: number;

  constructor(
    public func: Slot,
    readonly previous: Frame | undefined,
  ) {
    this.depth = previous ? previous.depth + 1 : 0;
  }

  /** The VM clears this link when, and only when, it reuses the frame for a tail call. */
  set next(_frame: null) {
    this.tailCalls++;
    this.tracedPc = -1;
  }

  addInner(): Frame {
    this.inner = new Frame(this.func, this);
    return this.inner;
  }

  get isLua(): boolean {
    return this.compiled !== undefined || (this.callstatus & LUA_FRAME) !== 0;
  }

  get prototype(): Prototype {
    return this.compiled ?? (this.func.value as LuaClosure).p;
  }

  get pc(): number {
    return Math.max(this.l_savedpc - 1, 0);
  }

  get instruction(): Instruction {
    return this.prototype.code[this.pc];
  }

  get line(): number {
    return this.prototype.lineinfo[this.pc];
  }
}

/** The main thread or a coroutine. It stands in for fengari's `lua_State`. */
export class LuaThread {
  /** Slots are reused. One that a closure shares is replaced when its variable goes out of scope. */
  readonly stack: Slot[] = [new Slot(undefined)];
  top = 1;
  ci = new Frame(this.stack[0], undefined);
  hookmask = 0;
  /** It doubles after an overflow, to leave room for the error handler. */
  frameLimit = MAX_FRAMES;
  /** The indexes of the slots that closures share, in rising order. */
  readonly captured: number[] = [];
  status: 'suspended' | 'running' | 'normal' | 'dead' = 'suspended';
  resumer: LuaThread | undefined = undefined;
  /** The state's `nativeDepth` when it was resumed. It can yield only from that depth. */
  yieldDepth = -1;
  /** What it yields, until its resumer has taken that. */
  yielded: LuaValue[] | undefined = undefined;
  /** The calls of a coroutine, once it has started. */
  tasks: Task[] | undefined = undefined;
  /** The state's `nativeDepth` at which calls run as tasks. */
  taskDepth = -1;
  /** Set while the VM is on its way out. */
  detour: Detour | undefined = undefined;

  constructor(readonly state: State) {}

  /** Makes sure that the slots below `size` exist. */
  grow(size: number): void {
    const stack = this.stack;
    if (size <= stack.length) return;
    reserve((size - stack.length) * SLOT_BYTES);
    while (stack.length < size) stack.push(new Slot(undefined));
  }

  /** The first slot that no active function uses. */
  get free(): number {
    return this.ci.compiled === undefined ? Math.max(this.top, this.ci.top) : this.top;
  }

  /** The arguments of a Lua function that `...` stands for. */
  extraArguments(frame: Frame): LuaValue[] {
    const first = frame.funcOff + 1 + frame.prototype.numparams;
    const values = nils(Math.max(frame.l_base - first, 0));
    for (let i = 0; i < values.length; i++) values[i] = this.stack[first + i].value;
    return values;
  }

  /** Drops the calls above `frame`, after an error. */
  unwind(frame: Frame, top: number): void {
    this.close(Math.max(top, frame.top));
    this.ci = frame;
    this.top = top;
    if (frame.depth < MAX_FRAMES) this.frameLimit = MAX_FRAMES;
  }

  /** Gives the slot to a closure, which shares it with the frame until `close`. */
  capture(index: number): Slot {
    const captured = this.captured;
    let at = captured.length;
    while (at > 0 && captured[at - 1] > index) at--;
    if (at === 0 || captured[at - 1] !== index) {
      if (at === captured.length) captured.push(index);
      else captured.splice(at, 0, index);
    }
    return this.stack[index];
  }

  /** Ends the sharing of slots from `level` up: the closures keep them, and the stack gets new ones. */
  close(level: number): void {
    const { captured, stack } = this;
    while (captured.length > 0 && captured[captured.length - 1] >= level) {
      const index = captured.pop() as number;
      stack[index] = new Slot(stack[index].value);
    }
  }
}
