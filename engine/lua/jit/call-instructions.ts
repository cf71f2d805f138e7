// The JavaScript for calls, returns and `...`. An operand of 0 means that the instruction before left values in `open`.
import type { Instruction } from '../vm/bytecode';
import type { FunctionWriter } from './function-writer';

/** Of this many tail calls in a row, all but one are plain JavaScript calls. The last goes back to the caller. */
const TAIL_CALLS_PER_RETURN = 8;

/** Native functions have shortcuts for up to this many arguments. */
const MOST_SHORTCUT_ARGUMENTS = 3;

/** The registers from `first` up to the open values, or else `operand - 1` of them. */
export function fixedValues(writer: FunctionWriter, pc: number, first: number, operand: number): string[] {
  return writer.range(first, operand === 0 ? writer.prototype.code[pc - 1].A - first : operand - 1, pc);
}

function compiledCode({ kind }: FunctionWriter, callee: string): string {
  return `${callee}?.p?.${kind}`;
}

/** Code that counts takes no shortcuts, so that a profile sees each call. */
function shortcut({ counting }: FunctionWriter, callee: string, args: string[]): string {
  if (counting || args.length === 0 || args.length > MOST_SHORTCUT_ARGUMENTS) return '';
  return `${callee}?.with${args.length}?.(${args}) ?? `;
}

export function writeCall(writer: FunctionWriter, pc: number, { A, B, C }: Instruction): string {
  const { isTask } = writer;
  const callee = writer.registers.at(A, pc);
  const fixed = fixedValues(writer, pc, A + 1, B);
  const callWith = (args: string[]): string =>
    shortcut(writer, callee, args) + (isTask ? callFromTask : callAtOnce)(writer, callee, args);
  const withList = `${isTask ? 'deferCall' : 'callWithList'}(0, ${callee}, joinLists(list(${fixed}), open))`;
  const call = B > 0 ? callWith(fixed) : `isArray(open) ? ${withList} : ${callWith([...fixed, 'open'])}`;
  const wait = isTask ? 'if (t === PENDING) t = yield t;' : '';
  return `frame.l_savedpc = ${pc + 1}; t = ${call}; ${wait} ${takeResults(writer, pc, A, C)}`;
}

function callAtOnce({ counting }: FunctionWriter, callee: string, args: string[]): string {
  return `(${callee}?.p?.${counting ? 'compiledCounting' : 'compiled'} ?? callValue)(${['0', callee, ...args]})`;
}

function callFromTask(writer: FunctionWriter, callee: string, args: string[]): string {
  return `((h = ${compiledCode(writer, callee)}) ? yield h(${['0', callee, ...args]}) : deferCall(0, ${callee}, list(${args})))`;
}

/** The call of an iterator counts as nested in native code, so it cannot yield. */
export function writeIteratorCall(writer: FunctionWriter, pc: number, { A, C }: Instruction): string {
  const results = takeResults(writer, pc, A + 3, C + 1);
  return `frame.l_savedpc = ${pc + 1}; nest(thread.state); t = ${callAtOnce(writer, `r${A}`, [`r${A + 1}`, `r${A + 2}`])};
    ${results} thread.state.nativeDepth--;`;
}

function takeResults(writer: FunctionWriter, pc: number, first: number, operand: number): string {
  if (operand === 0) return 'open = t === PENDING ? finalResults(t) : t;';
  const [target, ...others] = writer.range(first, operand - 1, pc);
  if (target === undefined) return 'if (t === PENDING) finalResults(t);';
  if (others.length === 0) return `${target} = isArray(t) ? firstResult(t) : t;`;
  const fromList = [target, ...others].map((register, at) => `${register} = t[${at}];`);
  return `if (t === PENDING) t = finalResults(t);
    if (isArray(t)) { ${fromList.join(' ')} } else { ${target} = t; ${others.join(' = ')} = undefined; }`;
}

export function writeTailCall(writer: FunctionWriter, pc: number, { A, B }: Instruction): string {
  const callee = writer.registers.at(A, pc);
  const fixed = fixedValues(writer, pc, A + 1, B);
  const args = B > 0 ? fixed : [...fixed, 'open'];
  const isDirect = `(tailCalls + 1) % ${TAIL_CALLS_PER_RETURN} !== 0 && (h = ${compiledCode(writer, callee)}) !== undefined`;
  const direct = `if (${isDirect}) { thread.ci = caller; t = h(${['tailCalls + 1', callee, ...args]}); } else`;
  const indirect = (list: string): string => `deferCall(tailCalls + 1, ${callee}, ${list})`;
  // After a native function, the interpreter goes on to a `return`, and counts that.
  const countReturn = writer.counting ? `if (t !== PENDING) ${writer.count(pc + 1)}` : '';
  const withList = `if (isArray(open)) { t = ${indirect(`joinLists(list(${fixed}), open)`)}; ${countReturn} } else`;
  return `frame.l_savedpc = ${pc + 1}; ${B > 0 ? '' : withList} ${writer.isTask ? '' : direct}
    { t = ${shortcut(writer, callee, args)}${indirect(`list(${args})`)}; ${countReturn} }
    ${writer.leave('t')}`;
}

export function writeReturn(writer: FunctionWriter, pc: number, { A, B }: Instruction): string {
  const fixed = fixedValues(writer, pc, A, B);
  if (B === 0)
    return fixed.length === 0 ? writer.leave('open') : `t = joinLists(list(${fixed}), open); ${writer.leave('t')}`;
  if (fixed.length === 0) return writer.leave('NO_RESULTS');
  return writer.leave(fixed.length === 1 ? fixed[0] : `list(${fixed})`);
}

export function writeVararg(writer: FunctionWriter, pc: number, { A, B }: Instruction): string {
  if (B === 0) return 'open = varargs;';
  return writer
    .range(A, B - 1, pc)
    .map((register, at) => `${register} = varargs[${at}];`)
    .join(' ');
}
