import { localsAt, Op, type Prototype } from '../vm/bytecode';

/** A local that a closure shares, while the instructions from `start` up to `end` run. */
interface SharedLocal {
  register: number;
  start: number;
  end: number;
  /** A local function that calls itself. The instruction that makes the closure makes its slot first. */
  isRecursive: boolean;
}

/**
 * Register 3 is the JavaScript variable `r3`. While a closure shares its local, the value is in the `Slot` `s3`,
 * as closures keep it in the interpreter too.
 */
export class Registers {
  private readonly shared: SharedLocal[] = [];

  constructor(private readonly prototype: Prototype) {
    for (const [pc, { opcode, Bx }] of prototype.code.entries()) {
      if (opcode !== Op.closure) continue;
      for (const { instack, idx } of prototype.p[Bx].upvalues) if (instack) this.share(idx, pc);
    }
  }

  get slotNames(): string[] {
    return [...new Set(this.shared.map(({ register }) => `s${register}`))];
  }

  isShared(register: number, pc: number): boolean {
    return this.shared.some((local) => local.register === register && holds(local, pc));
  }

  /** The expression that reads or assigns a register. */
  at(register: number, pc: number): string {
    return this.isShared(register, pc) ? `s${register}.value` : `r${register}`;
  }

  /** The expression that reads a register wherever the function is. */
  anywhere(register: number): string {
    const ranges = this.shared.filter((local) => local.register === register);
    const tests = ranges.map(({ start, end }) => `frame.pc >= ${start} && frame.pc < ${end}`);
    return tests.length === 0 ? `r${register}` : `${tests.join(' || ')} ? s${register}?.value : r${register}`;
  }

  /** Gives a new slot to each shared local that comes into scope between two instructions. */
  enterScopes(from: number, to: number): string {
    const entered = this.shared.filter((local) => !local.isRecursive && holds(local, to) && !holds(local, from));
    return entered.map(({ register }) => `s${register} = new Slot(r${register});`).join(' ');
  }

  /** Gives a slot to the local function that is made at `pc`, if it calls itself. */
  beforeClosure(pc: number): string {
    const local = this.shared.find(({ isRecursive, start }) => isRecursive && start === pc);
    return local ? `s${local.register} = new Slot(undefined);` : '';
  }

  private share(register: number, pc: number): void {
    if (this.isShared(register, pc)) return;
    const local = localsAt(this.prototype, pc)[register];
    const end = (local ?? localsAt(this.prototype, pc + 1)[register])?.end ?? pc + 1;
    this.shared.push({ register, start: local?.start ?? pc, end, isRecursive: local === undefined });
  }
}

function holds({ start, end }: SharedLocal, pc: number): boolean {
  return start <= pc && pc < end;
}
