import { isTest, type Prototype } from '../vm/bytecode';
import { lcode } from '../vm/fengari';
import { counterOf, type SourceRange, type Statement } from '../vm/statements';
import { type Expression, type FunctionState, NO_JUMPS } from './function-state';

/** A branch by its jumps, as counters are numbered only when the function is complete. */
interface PendingBranch extends SourceRange {
  /** The way that goes on with the next instruction. */
  goesOnWhen: boolean;
  /** The jumps to that instruction, and those that leave. The last test goes on where it does not take `lastJump`. */
  jumpsOn: number[];
  jumpsAway: number[];
  lastJump: number;
}

/** Notes the statements and branches of a function while it is compiled. */
export class Positions {
  private readonly branches: PendingBranch[] = [];

  constructor(private readonly fs: FunctionState) {}

  /** The code from here on belongs to a statement that starts at the offset `start`. */
  begin(start: number, kind: Statement['kind'] = 'plain', end = start): Statement {
    const { statements } = this.fs.f;
    // The label keeps the code generator from merging this statement's first instruction into the one before.
    const statement = { pc: lcode.luaK_getlabel(this.fs), start, end, kind };
    if (statements.at(-1)?.pc === statement.pc) statements.pop();
    statements.push(statement);
    return statement;
  }

  /** The statement, or its head, ends with the last token that was read. */
  end(statement: Statement): void {
    statement.end = this.fs.ls.scanner.lastEnd;
    const { statements } = this.fs.f;
    if (statement.pc === this.fs.pc && statements.at(-1) === statement) statements.pop();
  }

  /** Calls `emitTest`, which makes the code go on only where `condition` is `goesOnWhen`, and notes the branch. */
  branch(condition: Expression, goesOnWhen: boolean, { start, end }: SourceRange, emitTest: () => void): void {
    const jumpsOn = this.jumpsIn(goesOnWhen ? condition.t : condition.f);
    emitTest();
    const jumpsAway = this.jumpsIn(goesOnWhen ? condition.f : condition.t);
    const lastJump = this.fs.pc - 1;
    // A constant has no test.
    if (jumpsAway.includes(lastJump)) this.branches.push({ start, end, goesOnWhen, jumpsOn, jumpsAway, lastJump });
  }

  finish(prototype: Prototype): void {
    const { code } = prototype;
    const counters = (jumps: number[]): number[] => jumps.map((pc) => counterOf(prototype, pc));
    // Where a jump passes over nothing, as in `if x then end`, both ways are the same.
    const isChoice = (jump: number): boolean => isTest(code[jump - 1]) && code[jump].sBx !== 0;
    for (const { start, end, goesOnWhen, jumpsOn, jumpsAway, lastJump } of this.branches) {
      if (!jumpsOn.every(isChoice) || !jumpsAway.every(isChoice)) continue;
      const on = [...counters(jumpsOn), counterOf(prototype, lastJump - 1) + 1];
      const away = counters(jumpsAway);
      prototype.branches.push({ start, end, whenTrue: goesOnWhen ? on : away, whenFalse: goesOnWhen ? away : on });
    }
  }

  /** Until they get their target, the jumps of a list point each to the next. */
  private jumpsIn(list: number): number[] {
    const { code } = this.fs.f;
    const jumps: number[] = [];
    for (let pc = list; pc !== NO_JUMPS; pc = code[pc].sBx === NO_JUMPS ? NO_JUMPS : pc + 1 + code[pc].sBx) {
      jumps.push(pc);
    }
    return jumps;
  }
}
