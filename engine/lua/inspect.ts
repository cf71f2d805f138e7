// For debuggers and coverage. Frames can be read wherever a script waits: in a hook (see `Lua.setHooks`),
// in the watchdog's poll, or in a native function. They are valid only until it goes on.
import './vm/overrides';
import type { Bytes } from '../../core/bytes';
import { reachableInstructions } from './code-map';
import { compileChunk } from './compiler/compile';
import { type Evaluation, evaluateIn, onTrial, type Variable } from './evaluation';
import type { LuaTable } from './table';
import type { LuaClosure, LuaValue } from './values';
import { localsAt, Op } from './vm/bytecode';
import { calledName } from './vm/names';
import { running } from './vm/running';
import type { Frame, LuaThread } from './vm/thread';
import { findUserFrame } from './vm/tracing';

export { AddressMark } from './vm/trial';
export type { Evaluation, Variable };

/** A call of a function in the user's chunk. */
export class StackFrame {
  constructor(
    private readonly thread: LuaThread,
    private readonly frame: Frame,
  ) {}

  /** The name that the function was declared with, or else called by. The chunk itself has none. */
  get name(): Bytes | undefined {
    const called = calledName(this.frame)?.name;
    return this.frame.prototype.name ?? (called === '?' || called?.startsWith('(') ? undefined : called);
  }

  /** The line on which the function starts, or 0 for the chunk itself. */
  get definedAt(): number {
    return this.frame.prototype.line;
  }

  get line(): number {
    return this.frame.line;
  }

  /** What `callDepth` is while this frame runs a line. */
  get depth(): number {
    return depthOf(this.frame) + depthThrough(this.thread.resumer);
  }

  /** Whether it is about to make a call whose arguments are ready. A call that spans lines does so on its first. */
  get endsCall(): boolean {
    const { opcode } = this.frame.prototype.code[this.frame.pc];
    return opcode === Op.call || opcode === Op.tailCall;
  }

  get globals(): LuaTable {
    return this.closure.upvals[0].value as LuaTable;
  }

  /** In order of declaration, without those that are shadowed or that Lua made for itself. */
  locals(): Variable[] {
    const { prototype } = this.frame;
    const unusedArg = prototype.isVararg && prototype.line > 0 && !prototype.needsArgTable ? prototype.numparams : -1;
    const all = this.allLocals();
    return all.filter(
      ({ name }, at) => name[0] !== '(' && at !== unusedArg && all.findLastIndex((other) => other.name === name) === at,
    );
  }

  /** The variables of a `for` loop that is yet to start, and has its body on this line. */
  get comingLoopVariables(): Bytes[] {
    const { prototype, pc } = this.frame;
    const coming = prototype.locals.filter(({ start }) => start > pc && prototype.lineinfo[start] === this.line);
    // Lua keeps a loop's state in variables of its own, just before the user's.
    const loop = coming.findIndex(({ name }) => name[0] === '(');
    return loop < 0 ? [] : coming.slice(loop).map(({ name }) => name);
  }

  upvalues(): Variable[] {
    return upvaluesOf(this.closure);
  }

  /** The values of `...`. */
  varargs(): LuaValue[] {
    return this.thread.extraArguments(this.frame);
  }

  /**
   * Runs an expression, or else statements, as if written at this point: assignments change the variables.
   * No hook fires. It is aborted after about `maxSteps` calls and turns of loops.
   */
  evaluate(source: Bytes, maxSteps: number): Evaluation {
    const variables = [...this.upvalues(), ...this.allLocals()];
    return evaluateIn({ variables, environment: this.closure.upvals[0], varargs: this.varargs() }, source, maxSteps);
  }

  /** As `evaluate`, and then undoes all that it did in Lua. `changed` tells whether it had, or needs, an effect. */
  tryOut(source: Bytes, maxSteps: number): { evaluation: Evaluation; changed: boolean } {
    return onTrial(() => this.evaluate(source, maxSteps));
  }

  private get closure(): LuaClosure {
    return this.frame.func.value as LuaClosure;
  }

  private allLocals(): Variable[] {
    const { prototype, pc, l_base: base } = this.frame;
    return localsAt(prototype, pc).map(({ name }, register) => ({ name, slot: this.thread.stack[base + register] }));
  }
}

export function upvaluesOf({ p: prototype, upvals }: LuaClosure): Variable[] {
  return prototype.upvalues.map(({ name }, at) => ({ name, slot: upvals[at] })).slice(1);
}

/** The innermost first, through the coroutines that resumed this one. */
export function userFrames(limit = Infinity): StackFrame[] {
  const frames: StackFrame[] = [];
  findUserFrame((frame, thread) => frames.push(new StackFrame(thread, frame)) >= limit);
  return frames;
}

/** Grows with each call, tail call and resume. It is cheap enough to read at every line. */
export function callDepth(): number {
  return depthThrough(running.thread);
}

function depthOf(frame: Frame): number {
  return frame.callsBelow + frame.tailCalls;
}

function depthThrough(innermost: LuaThread | undefined): number {
  let depth = 0;
  for (let thread = innermost; thread; thread = thread.resumer) depth += depthOf(thread.ci);
  return depth;
}

/** The lines at which the line hook can fire, in order. Throws a `LuaError` if the source does not compile. */
export function codeLines(source: Bytes, onlyInFunctions = false): number[] {
  const lines = new Set<number>();
  const chunk = compileChunk(source, '@user_script', []);
  const functions = onlyInFunctions ? [...chunk.p] : [chunk];
  for (const prototype of functions) {
    for (const pc of reachableInstructions(prototype)) lines.add(prototype.lineinfo[pc]);
    for (const inner of prototype.p) functions.push(inner);
  }
  return [...lines].sort((first, second) => first - second);
}
