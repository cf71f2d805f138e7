import type { Bytes } from '../../../core/bytes';
import { MAX_LOCALS, MAX_UPVALUES } from '../../../core/lua/syntax-errors';
import { intern } from '../strings';
import type { LuaValue } from '../values';
import { type LocalVariable, Op, Prototype } from '../vm/bytecode';
import { lcode, lparser, ltable } from '../vm/fengari';
import { FieldCache, LONGEST_NAME } from '../vm/field-cache';
import { Slot } from '../vm/slot';
import { counterCount } from '../vm/statements';
import type { Parser } from './parser';
import { Positions } from './positions';

export type Expression = Fengari.Expression;
export const Kind = lparser.expkind;

/** An empty list of jumps. */
export const NO_JUMPS = -1;

// The limits of Lua 5.1, for one function.
const MAX_CONSTANTS = 2 ** 18 - 1;

/** Upvalue 0 of each function. No script can spell this name. */
const ENVIRONMENT = '(environment)';

interface Block {
  /** How many locals are in scope outside it. */
  level: number;
  hasCaptures: boolean;
  /** The jumps of its `break` statements, if it is a loop. */
  breaks: number | undefined;
}

/** fengari's own class starts its fields as NaN, which would make V8 keep every register number as a double. */
export function expression(kind: number, info = 0): Expression {
  return { k: kind, u: { nval: 0, info, ind: { t: 0, idx: 0, vt: 0 } }, t: NO_JUMPS, f: NO_JUMPS, to: become };
}

function become(this: Expression, other: Expression): void {
  Object.assign(this, other);
}

export function numberExpression(value: number): Expression {
  const made = expression(Kind.VKFLT);
  made.u.nval = value;
  return made;
}

/** Whether it is a call or `...`, which may give any number of values. */
export function isOpen({ k }: Expression): boolean {
  return k === Kind.VCALL || k === Kind.VVARARG;
}

function constantSlot(value: LuaValue): Slot {
  const slot = new Slot(value);
  if (typeof value === 'string' && value.length <= LONGEST_NAME) slot.cache = new FieldCache(value);
  return slot;
}

/** The scopes of a function that is being compiled. The terse fields belong to fengari's code generator. */
export class FunctionState {
  readonly f: Prototype;
  pc = 0;
  lasttarget = 0;
  jpc = NO_JUMPS;
  nk = 0;
  nactvar = 0;
  freereg = 0;
  /** For the code generator. 5.1 has one for each function, which decides whether a zero is 0 or -0. */
  readonly constantIndexes = new ltable.Table({ l_G: { id_counter: 0 } });
  readonly positions: Positions = new Positions(this);
  /** By register. Those from `nactvar` on are declared, but not yet in scope. */
  private readonly locals: LocalVariable[] = [];
  private readonly blocks: Block[] = [];

  constructor(
    readonly ls: Parser,
    readonly outer: FunctionState | undefined,
    line: number,
  ) {
    this.f = new Prototype(ls.scanner.chunkName, line, outer?.f);
    this.f.upvalues.push({ name: ENVIRONMENT, instack: false, idx: 0 });
  }

  checkLimit(count: number, limit: number, what: string): void {
    if (count <= limit) return;
    const owner = this.f.line === 0 ? 'main function' : `function at line ${this.f.line}`;
    throw this.ls.scanner.error(`${owner} has more than ${limit} ${what}`);
  }

  stringConstant(text: Bytes): Expression {
    return expression(Kind.VK, lcode.luaK_stringK(this, intern(text)));
  }

  declare(name: Bytes): void {
    this.checkLimit(this.locals.length + 1, MAX_LOCALS, 'local variables');
    const local = { name, start: 0, end: 0 };
    this.locals.push(local);
    this.f.locals.push(local);
  }

  /** Brings the next `count` declared locals into scope. */
  activate(count: number): void {
    for (let i = 0; i < count; i++) this.locals[this.nactvar++].start = this.pc;
  }

  /** Stands for a paused function, whose locals and upvalues together may be more than the limit. */
  assumeLocals(names: Bytes[]): void {
    this.nactvar = this.locals.push(...names.map((name) => ({ name, start: 0, end: 0 })));
  }

  /** A local function is in scope in its own body, but has no value until now. */
  markAssigned(register: number): void {
    this.locals[register].start = this.pc;
  }

  variable(name: Bytes): Expression {
    const found = this.resolve(name, false);
    if (found) return found;
    const global = expression(Kind.VUPVAL, 0);
    lcode.luaK_indexed(this, global, this.stringConstant(name));
    return global;
  }

  private resolve(name: Bytes, capture: boolean): Expression | undefined {
    for (let register = this.nactvar - 1; register >= 0; register--) {
      if (this.locals[register].name !== name) continue;
      const block = capture ? this.blocks.findLast(({ level }) => level <= register) : undefined;
      if (block) block.hasCaptures = true;
      return expression(Kind.VLOCAL, register);
    }
    const upvalues = this.f.upvalues;
    const known = upvalues.findIndex((upvalue) => upvalue.name === name);
    if (known >= 0) return expression(Kind.VUPVAL, known);
    const source = this.outer?.resolve(name, true);
    if (!source) return undefined;
    this.checkLimit(upvalues.length, MAX_UPVALUES, 'upvalues');
    upvalues.push({ name, instack: source.k === Kind.VLOCAL, idx: source.u.info });
    return expression(Kind.VUPVAL, upvalues.length - 1);
  }

  enterBlock(kind: 'loop' | 'plain'): void {
    this.blocks.push({ level: this.nactvar, hasCaptures: false, breaks: kind === 'loop' ? NO_JUMPS : undefined });
  }

  leaveBlock(): void {
    const { level, hasCaptures, breaks } = this.blocks.pop() as Block;
    this.endScope(level);
    if (hasCaptures) lcode.luaK_patchtohere(this, this.closingJump(level));
    if (breaks !== undefined) lcode.luaK_patchtohere(this, breaks);
  }

  breakLoop(): void {
    const loop = this.blocks.findLast(({ breaks }) => breaks !== undefined);
    if (!loop) throw this.ls.error('no loop to break');
    // With `luaK_jump`, jumps to this statement would go straight on, and no hook or counter would see it run.
    const jump = lcode.luaK_codeAsBx(this, Op.jump, loop.level + 1, NO_JUMPS);
    loop.breaks = lcode.luaK_concat(this, loop.breaks as number, jump);
  }

  /** A jump that leaves the locals from `level` up to the closures that captured them. */
  closingJump(level: number): number {
    const jump = lcode.luaK_jump(this);
    lcode.luaK_patchclose(this, jump, level);
    return jump;
  }

  private endScope(level: number): void {
    for (const local of this.locals.splice(level)) local.end = this.pc;
    this.nactvar = level;
    this.freereg = level;
  }

  finish(): Prototype {
    const prototype = this.f;
    const { lastStart, lastEnd } = this.ls.scanner;
    // A chunk has no `end` to stop at, but even an empty one needs a statement.
    if (prototype.line > 0 || prototype.statements.length === 0) this.positions.begin(lastStart, 'end', lastEnd);
    lcode.luaK_ret(this, 0, 0);
    this.endScope(0);
    if (Math.max(this.nk, prototype.p.length) > MAX_CONSTANTS) throw this.ls.scanner.error('constant table overflow');
    prototype.k = prototype.k.map(({ value }) => constantSlot((value ?? undefined) as LuaValue));
    for (const instruction of prototype.code) {
      if (instruction.opcode === Op.concat53) instruction.opcode = Op.concat;
      else if (instruction.opcode === Op.power53) instruction.opcode = Op.power;
      else if (instruction.opcode === Op.negate53) Object.assign(instruction, { opcode: Op.negate, C: instruction.B });
    }
    // Filling `arg` is no step of its own for a debugger.
    if (prototype.code[0].opcode === Op.fillArg) prototype.lineinfo[0] = prototype.lineinfo[1];
    prototype.firstCounter = this.ls.counterCount;
    this.ls.counterCount = counterCount(prototype);
    this.positions.finish(prototype);
    return prototype;
  }
}
