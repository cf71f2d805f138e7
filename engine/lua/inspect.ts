// For debuggers. Frames can be read wherever a script waits: in a hook (see `Lua.setHooks`),
// in the watchdog's poll, or in a native function. They are valid only until it goes on.
import './vm/overrides';
import type { Bytes } from '../../core/bytes';
import { type Evaluation, evaluateAndUndo, evaluateIn, type Variable } from './evaluation';
import type { LuaTable } from './table';
import type { LuaClosure, LuaValue } from './values';
import { localsAt } from './vm/bytecode';
import { calledName } from './vm/names';
import { running } from './vm/running';
import { Slot } from './vm/slot';
import { type Statement, statementAt } from './vm/statements';
import type { Frame, LuaThread } from './vm/thread';
import { findUserFrame } from './vm/tracing';

export { AddressMark } from './vm/undo-log';
export type { Evaluation, Statement, Variable };

export function newVariable(name: Bytes, value: LuaValue): Variable {
  return { name, slot: new Slot(value) };
}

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

  /** Where its statement starts in the source. `line` is given only once the statement is under way. */
  get position(): { offset: number; line?: number } {
    const { prototype, pc, line } = this.frame;
    const statement = statementAt(prototype, pc);
    return { offset: statement.start, line: statement.pc === pc ? undefined : line };
  }

  /** Where the function's first statement starts in the source. */
  get firstOffset(): number {
    return this.frame.prototype.statements[0].start;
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
   * No hook fires. It is aborted after about `maxSteps` calls and turns of loops. It also sees the `outer` variables.
   */
  evaluate(source: Bytes, maxSteps: number, outer: Variable[] = []): Evaluation {
    const variables = [...outer, ...this.upvalues(), ...this.allLocals()];
    return evaluateIn({ variables, environment: this.closure.upvals[0], varargs: this.varargs() }, source, maxSteps);
  }

  /** As `evaluate`, and then undoes all that it did in Lua. `changed` tells whether it had, or needs, an effect. */
  tryOut(source: Bytes, maxSteps: number, outer: Variable[] = []): { evaluation: Evaluation; changed: boolean } {
    return evaluateAndUndo(() => this.evaluate(source, maxSteps, outer));
  }

  private get closure(): LuaClosure {
    return this.frame.func.value as LuaClosure;
  }

  private allLocals(): Variable[] {
    const { prototype, pc, l_base: base } = this.frame;
    return localsAt(prototype, pc).map(({ name }, register) => ({ name, slot: this.thread.stack[base + register] }));
  }
}

function upvaluesOf({ p: prototype, upvals }: LuaClosure): Variable[] {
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
