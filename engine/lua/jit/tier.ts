// Which code runs where. A function is interpreted until it is hot, and is then compiled to JavaScript. A call that
// is already under way changes over at the top of a loop.
import type { LuaClosure, LuaValue, Results } from '../values';
import { type CompiledFunction, type Instruction, isTest, Op, type Prototype } from '../vm/bytecode';
import { pushValues } from '../vm/calls';
import { running } from '../vm/running';
import type { Slot } from '../vm/slot';
import { DEEPEST_START, type Frame, type LuaThread } from '../vm/thread';
import { allResults, callWithList, deferCall } from './calls';
import { Flow } from './flow';
import { type CodeKind, generate } from './generate';
import { leaveInterpreter, runsTasks, type Task } from './tasks';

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

const HAND_OVER: Instruction = { opcode: Op.handOver, A: 0, B: 0, C: 0, Bx: 0, sBx: 0 };

/** The interpreter runs these in place of a function's own code: before compiled code takes the call, and after. */
const AT_START = [HAND_OVER];
const AT_END: Instruction[] = [{ ...HAND_OVER, opcode: Op.return }];

/** What is known of a function once it is hot. */
export class HotFunction {
  readonly canCompile: boolean;
  /** Its code, with a hand-over at the top of each loop. */
  readonly withHandOvers: Instruction[];
  /** By the kind of code and the top's `pc`. */
  readonly loopEntries = new Map<`${CodeKind} ${number}`, LoopEntry | undefined>();

  constructor(prototype: Prototype) {
    const { code } = prototype;
    const flow = code.length <= MAX_INSTRUCTIONS ? new Flow(code, 0) : undefined;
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
  return !isDebugged && !countsTwice && frame.depth < DEEPEST_START;
}

export function isStackLow(): boolean {
  return running.stackLeft <= STACK_MARGIN;
}

function isCounting({ state }: LuaThread): boolean {
  return state.hooks.counts !== undefined || running.profiler !== undefined;
}

/** The kind of code that may take a call over here, if any. */
function kindOfCode(thread: LuaThread, hot: HotFunction | undefined): CodeKind | undefined {
  if (hot === undefined || !hot.canCompile || !allowsCompiledCode(thread)) return undefined;
  // Tasks start where the stack is low, and take no more of it as they go deeper.
  if (runsTasks(thread)) return isCounting(thread) || running.stackLeft < -STACK_MARGIN ? undefined : 'compiledTask';
  if (isStackLow()) return undefined;
  return isCounting(thread) ? 'compiledCounting' : 'compiled';
}

/** The compiled function for a call from native code, if there is one yet. */
export function existingCode(thread: LuaThread, prototype: Prototype): CompiledFunction | undefined {
  const compiled = isCounting(thread) ? prototype.compiledCounting : prototype.compiled;
  return compiled !== undefined && !isStackLow() && allowsCompiledCode(thread) ? compiled : undefined;
}

/** Counts a call, and gives the compiled function that should take it, if any. Among tasks, it gives a `Task`. */
export function compiledFor<T = Results>(thread: LuaThread, prototype: Prototype): CompiledFunction<T> | undefined {
  if (prototype.hot === undefined && ++prototype.samples >= HOT_SAMPLES) makeHot(prototype);
  const kind = kindOfCode(thread, countCall(prototype));
  if (kind === undefined) return undefined;
  prototype[kind] ??= generate(prototype, { kind, userSource: thread.state.userSource });
  return prototype[kind] as CompiledFunction<T> | undefined;
}

/** Counts a call, and gives the instructions with which the interpreter starts it. */
export function codeFor(thread: LuaThread, prototype: Prototype): Instruction[] {
  const hot = countCall(prototype);
  if (hot === undefined || kindOfCode(thread, hot) === undefined) return prototype.code;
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
  // A numeric `for` polls after it has jumped back.
  if (opcode === Op.forPrepare || opcode === Op.iterate || opcode === Op.jump || isTest(instruction))
    prototype.samples += SAMPLE_AT_TURN;
  else if (isCall && typeof thread.stack[frame.l_base + A].value === 'object') prototype.samples += SAMPLE_AT_CALL;
  if (++frame.polls >= POLLS_OF_LONG_CALL || prototype.samples >= HOT_SAMPLES) makeHot(prototype);
  const { hot } = prototype;
  if (hot && kindOfCode(thread, hot)) frame.l_code = hot.withHandOvers;
}

/** Has compiled code run the rest of the interpreter's innermost call. The interpreter then only returns the results. */
export function handOver(thread: LuaThread): void {
  const frame = thread.ci;
  const rest = frame.l_code === AT_START ? wholeCall(thread, frame) : restOfCall(thread, frame);
  if (rest === undefined) {
    frame.l_code = frame.prototype.code;
    frame.l_savedpc--;
    frame.tracedPc = -1;
  } else if (runsTasks(thread)) {
    leaveInterpreter(thread, frame, handOverTask(thread, frame, rest));
  } else {
    const takeBack = lendFrame(thread, frame);
    takeBack(rest() as Results);
  }
}

/** Runs the rest of a call. Among tasks, it only starts that. */
type Rest = () => Results | Task;

function* handOverTask(thread: LuaThread, frame: Frame, rest: Rest): Task {
  const takeBack = lendFrame(thread, frame);
  takeBack(yield rest());
  return undefined;
}

/** The compiled function, and those that it calls by tail calls, use the interpreter's frame. */
function lendFrame(thread: LuaThread, frame: Frame): (results: Results) => void {
  const { func, funcOff, l_base, nresults, callstatus, top } = frame;
  const closure = func.value;
  thread.ci = frame.previous as Frame;
  thread.top = l_base;
  return (results: Results): void => {
    pushValues(thread, l_base, allResults(results));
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
  };
}

function wholeCall(thread: LuaThread, frame: Frame): Rest {
  const { prototype, l_base: base, tailCalls, func } = frame;
  const args = thread.extraArguments(frame);
  for (let register = prototype.numparams - 1; register >= 0; register--)
    args.unshift(thread.stack[base + register].value);
  return () => (runsTasks(thread) ? deferCall : callWithList)(tailCalls, func.value, args);
}

/** Compiled code that starts at a loop takes the slots of the registers, and the values of `...`. */
type LoopEntry = (tailCalls: number, closure: LuaClosure, slots: Slot[], varargs: LuaValue[]) => Results | Task;

function restOfCall(thread: LuaThread, frame: Frame): Rest | undefined {
  const { prototype, pc, l_base: base, tailCalls, func } = frame;
  const kind = kindOfCode(thread, prototype.hot);
  if (kind === undefined) return undefined;
  const { loopEntries } = prototype.hot as HotFunction;
  const key = `${kind} ${pc}` as const;
  if (!loopEntries.has(key))
    loopEntries.set(key, generate(prototype, { kind, userSource: thread.state.userSource, loop: pc }));
  const entry = loopEntries.get(key);
  if (entry === undefined) return undefined;
  // From here on, the slots belong to the compiled code and to closures, and the stack gets new ones.
  const slots = Array.from({ length: prototype.maxstacksize }, (_, register) => thread.capture(base + register));
  const varargs = thread.extraArguments(frame);
  thread.close(base);
  return () => entry(tailCalls, func.value as LuaClosure, slots, varargs);
}
