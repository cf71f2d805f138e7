import type { Bytes } from '../../../core/bytes';
import type { Task } from '../jit/tasks';
import type { HotFunction } from '../jit/tier';
import type { LuaClosure, LuaValue, Results } from '../values';
import type { Slot } from './slot';
import type { Branch, Statement } from './statements';

/** The opcodes of fengari's VM that this layer emits or reads. */
export const Op = {
  move: 0,
  loadConstant: 1,
  loadBoolean: 3,
  loadNil: 4,
  getUpvalue: 5,
  getGlobal: 6,
  getTable: 7,
  setGlobal: 8,
  setUpvalue: 9,
  setTable: 10,
  newTable: 11,
  self: 12,
  add: 13,
  subtract: 14,
  multiply: 15,
  modulo: 16,
  power53: 17,
  divide: 18,
  negate53: 25,
  not: 27,
  length: 28,
  // No value is an integer here, so the VM hands each bitwise opcode to `overrides.ts`. They stand for what 5.1
  // does differently from 5.3.
  power: 20,
  checkLoop: 21,
  fillArg: 22,
  concat: 26,
  negate: 24,
  /** Hands the call to compiled code. It is in no prototype's code: see `jit/tier.ts`. */
  handOver: 23,

  concat53: 29,
  jump: 30,
  equal: 31,
  lessThan: 32,
  lessOrEqual: 33,
  test: 34,
  testSet: 35,
  call: 36,
  tailCall: 37,
  return: 38,
  forLoop: 39,
  forPrepare: 40,
  iterate: 41,
  iterateLoop: 42,
  setList: 43,
  closure: 44,
  vararg: 45,
  extraArgument: 46,
} as const;

/** Set in an operand that is the index of a constant, not of a register. */
export const CONSTANT_BIT = 256;

/** How many list items of a constructor wait in registers, at most. */
export const ITEMS_PER_BATCH = 50;

export interface Instruction {
  opcode: number;
  A: number;
  B: number;
  C: number;
  Bx: number;
  sBx: number;
}

export interface LocalVariable {
  name: Bytes;
  /** It is in scope from the instruction `start` up to, but not at, `end`. */
  start: number;
  end: number;
}

export interface UpvalueSource {
  name: Bytes;
  /** Whether `idx` is a register of the enclosing function, or one of its upvalues. */
  instack: boolean;
  idx: number;
}

/** A function as JavaScript. `tailCalls` is how many callers have given up its frame. */
export type CompiledFunction<T = Results> = (tailCalls: number, closure: LuaClosure, ...args: LuaValue[]) => T;

/** A function as bytecode. The terse names are those that fengari's code generator and VM use. */
export class Prototype {
  readonly code: Instruction[] = [];
  readonly lineinfo: number[] = [];
  k: Slot[] = [];
  readonly p: Prototype[] = [];
  readonly upvalues: UpvalueSource[] = [];
  readonly locals: LocalVariable[] = [];
  /** In the order of their code. */
  readonly statements: Statement[] = [];
  /** The statement of each instruction. It is made once a debugger needs it. */
  statementsByPc: Statement[] | undefined = undefined;
  readonly branches: Branch[] = [];
  /** See `counterOf`. */
  firstCounter = 0;
  numparams = 0;
  maxstacksize = 2;
  isVararg = false;
  /** A vararg function that never says `...` gets its extra arguments as the table `arg`. */
  needsArgTable = false;
  /** The name that it was declared with, such as `queue.push`. */
  name: Bytes | undefined = undefined;
  /** The offset of its parameters in the source. */
  start = 0;
  /** How much it has been interpreted: its calls in the run `lastRun`, and what polls have seen. See `jit/tier.ts`. */
  calls = 0;
  lastRun = 0;
  samples = 0;
  hot: HotFunction | undefined = undefined;
  compiled: CompiledFunction | undefined = undefined;
  /** The same, but it counts its instructions. */
  compiledCounting: CompiledFunction | undefined = undefined;
  /** The same, but it only starts the call. */
  compiledTask: CompiledFunction<Task> | undefined = undefined;

  /** `line` is 0 for a whole chunk. */
  constructor(
    readonly source: Bytes,
    readonly line: number,
    readonly outer: Prototype | undefined,
  ) {}

  /** Lua 5.3 reuses closures, where 5.1 always makes a new one. */
  get cache(): null {
    return null;
  }

  set cache(_closure: unknown) {}
}

/** A jump follows each test. The VM takes it, or passes over it, as part of the test. */
export function isTest({ opcode }: Instruction): boolean {
  return opcode >= Op.equal && opcode <= Op.testSet;
}

export function makesCalls({ code }: Prototype): boolean {
  return code.some(({ opcode }) => opcode === Op.call || opcode === Op.tailCall);
}

/** The locals in scope at an instruction. Each one's index is its register. */
export function localsAt(prototype: Prototype, pc: number): LocalVariable[] {
  return prototype.locals.filter(({ start, end }) => start <= pc && pc < end);
}

/** Decodes a constructor's size hint, which is a tiny float: five bits of exponent, three of mantissa. */
export function decodeSize(hint: number): number {
  return hint < 8 ? hint : ((hint & 7) + 8) << ((hint >> 3) - 1);
}
