// Which code runs where. A function is interpreted until it is hot, and is then compiled to JavaScript. A call that
// is already under way changes over at the top of a loop.
import type { LuaClosure, LuaValue, Results } from '../values';
import { type CompiledFunction, type Instruction, isTest, makesCalls, Op, type Prototype } from '../vm/bytecode';
import { pushValues } from '../vm/calls';
import { running } from '../vm/running';
import type { Slot } from '../vm/slot';
import { type Frame, type LuaThread, MAX_FRAMES } from '../vm/thread';
import { allResults, callWithList } from './calls';
import { Flow } from './flow';
import { generate } from './generate';

/** For tests: `interpreter` compiles nothing, `compiler` each function when it is called, and `loops` at its first loop. */
const FORCED_TIER = process.env.REDIS_LUA_TIER;

// Compiled code is slow until V8 has optimized it, and gains little where commands take most of the time. So a script
// is not hot merely because it runs often. A function is hot by any of these:

/** It is called this often in one run. */
const HOT_CALLS = 300;
/** So many polls find it in one call, which is thus in a long loop. */
const POLLS_OF_LONG_CALL = 3;
/** Its samples over all runs reach this. They come from polls, by what it was doing, and from compiled callers. */
const HOT_SAMPLES = 1024;
const SAMPLE_AT_TURN = 128;
const SAMPLE_AT_CALL = 16;

/** V8 would not optimize so large a function, and the watchdog cannot stop its compiling. */
const MAX_INSTRUCTIONS = 6000;

/** More than the largest compiled function takes of the JavaScript stack. */
const STACK_MARGIN = 20_000;

/** Compiled code does not count its frames. Those that fit in its share of the JavaScript stack fit above this. */
const DEEPEST_START = MAX_FRAMES - 3000;

const HAND_OVER: Instruction = { opcode: Op.handOver, A: 0, B: 0, C: 0, Bx: 0, sBx: 0 };

/** The interpreter runs these in place of a function's own code: before compiled code takes the call, and after. */
const AT_START = [HAND_OVER];
const AT_END: Instruction[] = [{ ...HAND_OVER, opcode: Op.return }];

/** What is known of a function once it is hot. */
export class HotFunction {
  readonly makesCalls: boolean;
  readonly canCompile: boolean;
  /** Its code, with a hand-over at the top of each loop. */
  readonly withHandOvers: Instruction[];
  /** By twice the top's `pc`, plus 1 for code that counts. */
  readonly loopEntries = new Map<number, CompiledFunction | undefined>();

  constructor(prototype: Prototype) {
    const { code } = prototype;
    const flow = code.length <= MAX_INSTRUCTIONS ? new Flow(code, 0) : undefined;
    this.makesCalls = makesCalls(prototype);
    this.canCompile = flow?.isStructured === true;
    this.withHandOvers = flow?.loops.size ? code.map((own, pc) => (flow.loops.has(pc) ? HAND_OVER : own)) : code;
  }
}

function makeHot(prototype: Prototype): void {
  if (FORCED_TIER !== 'interpreter') prototype.hot ??= new HotFunction(prototype);
}

function countCall(prototype: Prototype): HotFunction | undefined {
  if (prototype.hot !== undefined) return prototype.hot;
  if (prototype.lastRun !== running.runs) prototype.calls = 0;
  prototype.lastRun = running.runs;
  if (++prototype.calls >= HOT_CALLS || FORCED_TIER !== undefined) makeHot(prototype);
  return prototype.hot;
}

/** A debugger needs the interpreter's slots and hooks. */
function allowsCompiledCode({ state, ci: frame }: LuaThread): boolean {
  const { hooks } = state;
  const isDebugged = hooks.statement !== undefined || hooks.error !== undefined || state.countSteps !== undefined;
  // Compiled code counts in one place only.
  const countsTwice = hooks.counts !== undefined && running.profiler !== undefined;
  return !isDebugged && !countsTwice && running.stackLeft > STACK_MARGIN && frame.depth < DEEPEST_START;
}

/** Compiled code cannot yield. */
function mayTakeOver(thread: LuaThread, hot: HotFunction | undefined): hot is HotFunction {
  if (hot === undefined || !hot.canCompile || !allowsCompiledCode(thread)) return false;
  return !hot.makesCalls || thread.state.nativeDepth !== thread.yieldDepth;
}

function isCounting({ state }: LuaThread): boolean {
  return state.hooks.counts !== undefined || running.profiler !== undefined;
}

/** The compiled function for a call from native code, if there is one yet. */
export function existingCode(thread: LuaThread, prototype: Prototype): CompiledFunction | undefined {
  const compiled = isCounting(thread) ? prototype.compiledCounting : prototype.compiled;
  return compiled !== undefined && allowsCompiledCode(thread) ? compiled : undefined;
}

/** Counts a call, and gives the compiled function that should take it, if any. */
export function compiledFor(thread: LuaThread, prototype: Prototype): CompiledFunction | undefined {
  if (prototype.hot === undefined && ++prototype.samples >= HOT_SAMPLES) makeHot(prototype);
  if (!mayTakeOver(thread, countCall(prototype))) return undefined;
  const counting = isCounting(thread);
  const field = counting ? 'compiledCounting' : 'compiled';
  prototype[field] ??= generate(prototype, { counting, userSource: thread.state.userSource });
  return prototype[field];
}

/** Counts a call, and gives the instructions with which the interpreter starts it. */
export function codeFor(thread: LuaThread, prototype: Prototype): Instruction[] {
  const hot = countCall(prototype);
  if (!mayTakeOver(thread, hot)) return prototype.code;
  return FORCED_TIER === 'loops' && hot.withHandOvers !== prototype.code ? hot.withHandOvers : AT_START;
}

/** Called at each poll, which so samples where the interpreter spends its time. */
export function sampleRunningFunction(): void {
  const thread = running.thread;
  if (thread === undefined) return;
  const { ci: top } = thread;
  const frame = top.isLua && top.compiled === undefined ? top : top.previous;
  if (!frame?.isLua || frame.compiled !== undefined || frame.l_code !== frame.prototype.code) return;
  const { prototype, instruction } = frame;
  const { opcode, A } = instruction;
  const isCall = opcode === Op.call || opcode === Op.tailCall;
  if (opcode === Op.forLoop || opcode === Op.iterate || opcode === Op.jump || isTest(instruction))
    prototype.samples += SAMPLE_AT_TURN;
  else if (isCall && typeof thread.stack[frame.l_base + A].value === 'object') prototype.samples += SAMPLE_AT_CALL;
  if (++frame.polls >= POLLS_OF_LONG_CALL || prototype.samples >= HOT_SAMPLES) makeHot(prototype);
  const { hot } = prototype;
  if (mayTakeOver(thread, hot)) frame.l_code = hot.withHandOvers;
}

/** Has compiled code run the rest of the interpreter's innermost call. The interpreter then only returns the results. */
export function handOver(thread: LuaThread): void {
  const frame = thread.ci;
  const rest = frame.l_code === AT_START ? wholeCall(thread, frame) : restOfCall(thread, frame);
  if (rest === undefined) {
    frame.l_code = frame.prototype.code;
    frame.l_savedpc--;
    frame.tracedPc = -1;
    return;
  }
  // The compiled function, and those that it calls by tail calls, use this same frame.
  const { func, funcOff, l_base, nresults, callstatus, top } = frame;
  const closure = func.value;
  thread.ci = frame.previous as Frame;
  thread.top = l_base;
  const results = allResults(rest());
  pushValues(thread, l_base, results);
  func.value = closure;
  frame.func = func;
  frame.funcOff = funcOff;
  frame.l_base = l_base;
  frame.nresults = nresults;
  frame.callstatus = callstatus;
  frame.top = top;
  frame.compiled = undefined;
  frame.l_code = AT_END;
  frame.l_savedpc = 0;
  frame.tracedPc = -1;
  thread.ci = frame;
}

function wholeCall(thread: LuaThread, frame: Frame): () => Results {
  const { prototype, l_base: base, tailCalls, func } = frame;
  const args = thread.extraArguments(frame);
  for (let register = prototype.numparams - 1; register >= 0; register--)
    args.unshift(thread.stack[base + register].value);
  return () => callWithList(tailCalls, func.value, args);
}

/** Compiled code that starts at a loop takes the slots of the registers, and the values of `...`. */
type LoopEntry = (tailCalls: number, closure: LuaClosure, slots: Slot[], varargs: LuaValue[]) => Results;

function restOfCall(thread: LuaThread, frame: Frame): (() => Results) | undefined {
  const { prototype, pc, l_base: base, tailCalls, func } = frame;
  const { hot } = prototype;
  if (!mayTakeOver(thread, hot)) return undefined;
  const counting = isCounting(thread);
  const key = 2 * pc + Number(counting);
  if (!hot.loopEntries.has(key)) {
    hot.loopEntries.set(key, generate(prototype, { counting, userSource: thread.state.userSource, loop: pc }));
  }
  const entry = hot.loopEntries.get(key) as LoopEntry | undefined;
  if (entry === undefined) return undefined;
  // From here on, the slots belong to the compiled code and to closures, and the stack gets new ones.
  const slots = Array.from({ length: prototype.maxstacksize }, (_, register) => thread.capture(base + register));
  const varargs = thread.extraArguments(frame);
  thread.close(base);
  return () => entry(tailCalls, func.value as LuaClosure, slots, varargs);
}
