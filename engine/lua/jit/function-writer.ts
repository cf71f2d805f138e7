import type { LuaValue } from '../values';
import { CONSTANT_BIT, makesCalls, type Prototype } from '../vm/bytecode';
import type { Flow } from './flow';
import type { CodeKind } from './generate';
import { Registers } from './registers';

/** A function with more registers than this is too large to leave out of the count of the JavaScript stack. */
const FEW_REGISTERS = 16;

/** An operand as an expression. `constant` is set if it is one. */
export interface Operand {
  text: string;
  constant?: { value: LuaValue };
}

/** What the instructions of one function share while they are written. */
export class FunctionWriter {
  readonly registers: Registers;
  /** The values that the code knows as `k0`, `k1` and so on. */
  readonly constants: unknown[] = [];
  /** Beside the registers. `t` and `h` are for use within one instruction. `open` holds the values of a call or `...`. */
  readonly variables = new Set(['t', 'h', 'open']);
  /** The code of instructions that an earlier one has written for them. */
  readonly prepared = new Map<number, string>();
  /** Whether it counts its instructions, as the interpreter does for coverage and profiles. */
  readonly counting: boolean;
  /** Whether it is a generator, which yields at its calls: see `tasks.ts`. */
  readonly isTask: boolean;
  /** Whether it takes its share of `running.stackLeft`. */
  readonly usesStack: boolean;
  private readonly constantNames = new Map<number, string>();

  constructor(
    readonly prototype: Prototype,
    readonly flow: Flow,
    readonly kind: CodeKind,
    readonly showsRegisters: boolean,
  ) {
    this.registers = new Registers(prototype);
    this.counting = kind === 'compiledCounting';
    this.isTask = kind === 'compiledTask';
    this.usesStack = !this.isTask && (makesCalls(prototype) || prototype.maxstacksize > FEW_REGISTERS);
  }

  constant(value: unknown): string {
    return `k${this.constants.push(value) - 1}`;
  }

  variable(name: string): string {
    this.variables.add(name);
    return name;
  }

  /** One of the function's own constants. */
  literal(index: number): Operand {
    const constant = this.prototype.k[index];
    const { value } = constant;
    if (typeof value === 'string') {
      const text = this.constantNames.get(index) ?? this.constant(value);
      this.constantNames.set(index, text);
      return { text, constant };
    }
    if (typeof value !== 'number') return { text: String(value), constant };
    if (!Number.isFinite(value)) return { text: `opaque(${value})`, constant };
    return { text: Object.is(value, -0) ? '(-0)' : `(${value})`, constant };
  }

  /** A register or a constant. */
  operand(operand: number, pc: number): Operand {
    return operand & CONSTANT_BIT ? this.literal(operand - CONSTANT_BIT) : { text: this.registers.at(operand, pc) };
  }

  /** The expressions for `count` registers. */
  range(first: number, count: number, pc: number): string[] {
    return Array.from({ length: count }, (_, offset) => this.registers.at(first + offset, pc));
  }

  /** Goes on at another instruction. */
  goTo(from: number, to: number): string {
    return this.registers.enterScopes(from, to) + this.flow.jump(from, to);
  }

  /** Adds 1 to a counter: see `counterOf`. */
  count(pc: number, offset = 0): string {
    return this.counting ? `counts[first + ${2 * pc + offset}]++;` : '';
  }

  /** Gives the frame back, and returns. */
  leave(results: string): string {
    return `thread.ci = caller; ${this.usesStack ? 'running.stackLeft = stackLeft; ' : ''}return ${results};`;
  }
}

/** An expression that may fail or call. It first notes the instruction in the frame, for lines and names in messages. */
export function slowly(pc: number, expression: string): string {
  return `(frame.l_savedpc = ${pc + 1}, ${expression})`;
}
