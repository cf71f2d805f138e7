// The JavaScript for each instruction. Only the usual case is written out. Any other goes to the interpreter's operators.
import { type Instruction, isTest, Op } from '../vm/bytecode';
import { EVENTS_BY_OPCODE } from '../vm/operators';
import { writeCall, writeIteratorCall, writeReturn, writeTailCall, writeVararg } from './call-instructions';
import { jumpTarget, successors } from './flow';
import { type FunctionWriter, type Operand, slowly } from './function-writer';
import { writeGet, writeNewTable, writeSet, writeSetList } from './table-instructions';

export function writeInstruction(writer: FunctionWriter, pc: number): string {
  return writer.count(pc) + (writeControl(writer, pc) ?? writeStep(writer, pc));
}

/** The instructions that decide where to go on. */
function writeControl(writer: FunctionWriter, pc: number): string | undefined {
  const instruction = writer.prototype.code[pc];
  const { opcode, A } = instruction;
  if (isTest(instruction)) return writeTest(writer, pc, instruction);
  switch (opcode) {
    case Op.return:
      return writeReturn(writer, pc, instruction);
    case Op.tailCall:
      return writeTailCall(writer, pc, instruction);
    case Op.forLoop:
      return `r${A} += r${A + 2}; r${A + 3} = r${A};
        ${branch(writer, pc, `r${A + 2} > 0 ? r${A} <= r${A + 1} : r${A + 1} <= r${A}`)}`;
    case Op.iterate:
      return `${writeIterate(writer, pc, instruction)} ${branch(writer, pc, `r${A + 3} !== undefined`, `r${A + 2} = r${A + 3};`)}`;
    default:
      return undefined;
  }
}

function branch(writer: FunctionWriter, pc: number, jumps: string, onJump = '', onNoJump = ''): string {
  const [target, following] = successors(writer.prototype.code, pc);
  return `if (${jumps}) { ${onJump} ${writer.goTo(pc, target)} } else { ${onNoJump} ${writer.goTo(pc, following)} }`;
}

function isFalse(value: string): string {
  return `(${value} === undefined || ${value} === false)`;
}

function writeTest(writer: FunctionWriter, pc: number, { opcode, A, B, C }: Instruction): string {
  const { registers } = writer;
  // The interpreter cannot tell a jump to the next instruction from no jump.
  const onJump = writer.count(pc, jumpTarget(writer.prototype.code, pc + 1) === pc + 2 ? 1 : 2);
  const onNoJump = writer.count(pc, 1);
  if (opcode === Op.test || opcode === Op.testSet) {
    const value = registers.at(opcode === Op.test ? A : B, pc);
    const copy = opcode === Op.test ? '' : `${registers.at(A, pc)} = ${value};`;
    return branch(writer, pc, `${C ? '!' : ''}${isFalse(value)}`, copy + onJump, onNoJump);
  }
  const comparison = compare(opcode, writer.operand(B, pc), writer.operand(C, pc), pc);
  return branch(writer, pc, `${A ? '' : '!'}(${comparison})`, onJump, onNoJump);
}

function compare(opcode: number, left: Operand, right: Operand, pc: number): string {
  const [a, b] = [left.text, right.text];
  if (opcode === Op.equal) {
    if (left.constant || right.constant) return `${a} === ${b}`;
    return `typeof ${a} === 'number' ? ${a} === ${b} : ${slowly(pc, `equal(${a}, ${b})`)}`;
  }
  const [sign, name] = opcode === Op.lessThan ? ['<', 'lessThan'] : ['<=', 'lessOrEqual'];
  return `${areNumbers(left, right)} ? ${a} ${sign} ${b} : ${slowly(pc, `${name}(${a}, ${b})`)}`;
}

function areNumbers(...operands: Operand[]): string {
  const unknown = operands.filter(({ constant }) => typeof constant?.value !== 'number');
  return unknown.map(({ text }) => `typeof ${text} === 'number'`).join(' && ') || 'true';
}

/** `ipairs` and `pairs` need no call. `position` is where the table had the last key. */
function writeIterate(writer: FunctionWriter, pc: number, instruction: Instruction): string {
  const { A, C } = instruction;
  const [step, table, control, key, value] = [0, 1, 2, 3, 4].map((offset) => `r${A + offset}`);
  const byCall = `{ ${writeIteratorCall(writer, pc, instruction)} }`;
  if (C > 2) return byCall;
  const position = writer.variable(`position${A}`);
  const keep = (expression: string): string => (C === 2 ? `${value} = ${expression};` : '');
  return `if (${step} === ipairsStep && ${table}?.array !== undefined && typeof ${control} === 'number' && (${control} | 0) === ${control}) {
      t = ${table}.get(${control} + 1); ${key} = t === undefined ? t : ${control} + 1; ${keep('t')}
    } else if ((${step} === pairsStep || ${step} === next) && ${table}?.array !== undefined &&
        (${position} = ${slowly(pc, `positionAfter(${table}, ${control}, ${position} | 0)`)}) >= 0) {
      if (${position} === 0) ${key} = undefined; else { ${key} = ${table}.keyAt(${position}); ${keep(`${table}.valueAt(${position})`)} }
    } else ${byCall}`;
}

/** The instructions that have one successor. */
function writeStep(writer: FunctionWriter, pc: number): string {
  const { code } = writer.prototype;
  return (writer.prepared.get(pc) ?? writeEffect(writer, pc, code[pc])) + writer.goTo(pc, successors(code, pc)[0]);
}

function writeEffect(writer: FunctionWriter, pc: number, instruction: Instruction): string {
  const { opcode, A, B, C, Bx } = instruction;
  const at = (register: number): string => writer.registers.at(register, pc);
  switch (opcode) {
    case Op.jump:
      return '';
    case Op.move:
      return `${at(A)} = ${at(B)};`;
    case Op.loadConstant:
      return `${at(A)} = ${writer.literal(Bx).text};`;
    case Op.loadBoolean:
      return `${at(A)} = ${B !== 0};`;
    case Op.loadNil:
      return `${writer.range(A, B + 1, pc).join(' = ')} = undefined;`;
    case Op.getUpvalue:
      return `${at(A)} = upvalues[${B}].value;`;
    case Op.setUpvalue:
      return `upvalues[${B}].value = ${at(A)};`;
    case Op.getGlobal:
    case Op.getTable:
    case Op.self:
      return writeGet(writer, pc, instruction);
    case Op.setGlobal:
    case Op.setTable:
      return writeSet(writer, pc, instruction);
    case Op.newTable:
      return writeNewTable(writer, pc, instruction);
    case Op.setList:
      return writeSetList(writer, pc, instruction);
    case Op.not:
      return `${at(A)} = ${isFalse(at(B))};`;
    case Op.length:
      return `${at(A)} = typeof ${at(B)} === 'string' ? ${at(B)}.length : ${slowly(pc, `lengthOf(${at(B)})`)};`;
    case Op.concat: {
      const steps = writer.range(B, C - B, pc).map((left, offset) => `t = concatenate(${left}, t, ${B + offset});`);
      return `t = ${slowly(pc, at(C))}; ${steps.reverse().join(' ')} ${at(A)} = t;`;
    }
    case Op.checkLoop:
      return writer
        .range(A, 3, pc)
        .map(
          (value, which) =>
            `if (typeof ${value} !== 'number') ${value} = ${slowly(pc, `loopNumber(${value}, ${which})`)};`,
        )
        .join(' ');
    case Op.forPrepare:
      return `r${A} -= r${A + 2};`;
    case Op.call:
      return writeCall(writer, pc, instruction);
    case Op.vararg:
      return writeVararg(writer, pc, instruction);
    case Op.fillArg:
      return `${at(A)} = ${writer.prototype.needsArgTable ? slowly(pc, 'argTable(varargs.slice())') : 'undefined'};`;
    case Op.closure:
      return writeClosure(writer, pc, instruction);
    default:
      return `${at(A)} = ${calculate(writer, pc, instruction)};`;
  }
}

function writeClosure(writer: FunctionWriter, pc: number, { A, Bx }: Instruction): string {
  const inner = writer.prototype.p[Bx];
  const slots = inner.upvalues.map(({ instack, idx }) => (instack ? `s${idx}` : `upvalues[${idx}]`));
  return `${writer.registers.beforeClosure(pc)} t = new LuaClosure(); t.p = ${writer.constant(inner)}; t.upvals = [${slots}];
    ${writer.registers.at(A, pc)} = t;`;
}

function calculate(writer: FunctionWriter, pc: number, { opcode, B, C }: Instruction): string {
  const left = writer.operand(B, pc);
  const right = writer.operand(C, pc);
  const [a, b] = [left.text, right.text];
  const otherwise = slowly(pc, `arithmetic('${EVENTS_BY_OPCODE[opcode]}', ${a}, ${b})`);
  // V8 negates by a product, which leaves the sign of a NaN as it is.
  if (opcode === Op.negate) return `${areNumbers(left)} && ${a} === ${a} ? -${a} : ${otherwise}`;
  return `${areNumbers(left, right)} ? ${onNumbers(opcode, a, right)} : ${otherwise}`;
}

function onNumbers(opcode: number, a: string, { text: b, constant }: Operand): string {
  const mayBeInvalid = !constant?.value || !Number.isFinite(constant.value);
  const checked = (usual: string, again: string): string =>
    mayBeInvalid ? `((t = ${usual}) - t === 0 ? t : ${again})` : usual;
  switch (opcode) {
    case Op.add:
      return `${a} + ${b}`;
    case Op.subtract:
      return `${a} - ${b}`;
    case Op.multiply:
      return `${a} * ${b}`;
    case Op.divide:
      return checked(`${a} / ${b}`, `opaque(${a}) / ${b}`);
    case Op.modulo: {
      const areCounts = `(${a} | 0) === ${a} && (${b} | 0) === ${b} && ${a} >= 0 && ${b} > 0`;
      const byFormula = checked(`${a} - floor(${a} / ${b}) * ${b}`, `modulo(opaque(${a}), ${b})`);
      return `(${areCounts} ? (${a} | 0) % (${b} | 0) : ${byFormula})`;
    }
    default:
      return `power(${a}, ${b})`;
  }
}
