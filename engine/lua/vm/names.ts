import type { Bytes } from '../../../core/bytes';
import { cString, type LuaError, runtimeError } from '../errors';
import { type LuaValue, typeName } from '../values';
import { CONSTANT_BIT, type Instruction, localsAt, Op, type Prototype } from './bytecode';
import { currentThread, spend } from './running';
import type { Frame } from './thread';

interface VariableName {
  kind: 'local' | 'global' | 'field' | 'upvalue' | 'method';
  name: Bytes;
}

/** Such as `attempt to index local 't' (a nil value)`. `operand` is where the value came from, if known. */
export function operandError(action: string, value: LuaValue, operand?: number): LuaError {
  const frame = currentThread().ci;
  const isRegister = operand !== undefined && operand < CONSTANT_BIT;
  const variable = isRegister ? nameRegister(frame.prototype, frame.pc, operand) : undefined;
  const type = `a ${typeName(value)} value`;
  return runtimeError(`attempt to ${action} ${variable ? `${variable.kind} '${variable.name}' (${type})` : type}`);
}

/** The instruction that is running, unless a native function is. */
export function currentInstruction(): Instruction | undefined {
  const frame = currentThread().ci;
  return frame.isLua ? frame.instruction : undefined;
}

/** The name by which a frame's function was called. */
export function calledName(frame: Frame): VariableName | undefined {
  const caller = frame.previous;
  if (!caller?.isLua || frame.tailCalls > 0) return undefined;
  const { opcode, A } = caller.instruction;
  const isCall = opcode === Op.call || opcode === Op.tailCall || opcode === Op.iterate;
  return isCall ? nameRegister(caller.prototype, caller.pc, A) : undefined;
}

function nameRegister(prototype: Prototype, pc: number, register: number): VariableName | undefined {
  const local = localsAt(prototype, pc)[register];
  if (local) return { kind: 'local', name: local.name };
  const writer = lastWriter(prototype.code, pc, register);
  switch (writer?.opcode) {
    case Op.move:
      return writer.B < writer.A ? nameRegister(prototype, pc, writer.B) : undefined;
    case Op.getUpvalue:
      return { kind: 'upvalue', name: prototype.upvalues[writer.B].name };
    case Op.getGlobal:
      return { kind: 'global', name: globalName(prototype, writer) };
    case Op.getTable:
      return { kind: 'field', name: constantName(prototype, writer.C) };
    case Op.self:
      return { kind: 'method', name: constantName(prototype, writer.C) };
    default:
      return undefined;
  }
}

function constantName(prototype: Prototype, operand: number): Bytes {
  const key = operand & CONSTANT_BIT ? prototype.k[operand - CONSTANT_BIT].value : undefined;
  return typeof key === 'string' ? cString(key) : '?';
}

/** Past 256 constants, the name is loaded into a register just before. */
function globalName(prototype: Prototype, access: Instruction): Bytes {
  if (access.C & CONSTANT_BIT) return constantName(prototype, access.C);
  return prototype.k[prototype.code[prototype.code.indexOf(access) - 1].Bx].value as Bytes;
}

/** The last instruction before `end` to write a register, on the path that takes every forward jump. */
function lastWriter(code: Instruction[], end: number, register: number): Instruction | undefined {
  let writer: Instruction | undefined;
  spend(end >> 3);
  for (let pc = 0; pc < end; pc++) {
    const instruction = code[pc];
    if (writes(instruction, register)) writer = instruction;
    const { opcode, sBx } = instruction;
    if ((opcode === Op.jump || opcode === Op.forPrepare) && sBx > 0 && pc + sBx < end) pc += sBx;
  }
  return writer;
}

function writes({ opcode, A, B }: Instruction, register: number): boolean {
  switch (opcode) {
    case Op.loadNil:
      return register >= A && register <= A + B;
    case Op.self:
      return register === A || register === A + 1;
    case Op.call:
    case Op.tailCall:
      return register >= A;
    case Op.iterate:
      return register >= A + 2;
    case Op.setGlobal:
    case Op.setUpvalue:
    case Op.setTable:
    case Op.jump:
    case Op.equal:
    case Op.lessThan:
    case Op.lessOrEqual:
    case Op.return:
    case Op.setList:
    case Op.checkLoop:
    case Op.extraArgument:
      return false;
    default:
      return register === A;
  }
}
