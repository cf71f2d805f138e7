// Writes a Lua function as a JavaScript function. No text of the script goes into it: it gets constants as values.
import { LuaTable } from '../table';
import { LuaClosure, type LuaValue, NO_RESULTS } from '../values';
import { modulo, power } from '../vm/arithmetic';
import { makesCalls, Op, type Prototype } from '../vm/bytecode';
import { nest } from '../vm/calls';
import { argTable, createTable, setItems } from '../vm/constructors';
import { assign, index } from '../vm/indexing';
import { ipairsStep, next, pairsStep, positionAfter } from '../vm/iteration';
import { arithmetic, concatenate, equal, lengthOf, lessOrEqual, lessThan, loopNumber } from '../vm/operators';
import { poll, running } from '../vm/running';
import { Slot } from '../vm/slot';
import { functionsOf } from '../vm/statements';
import { DEEPEST_START } from '../vm/thread';
import { countersOf } from '../vm/tracing';
import * as calls from './calls';
import { Flow } from './flow';
import { FunctionWriter } from './function-writer';
import { writeInstruction } from './instructions';

/** The field of a `Prototype` that holds such code. */
export type CodeKind = 'compiled' | 'compiledCounting' | 'compiledTask';

export interface Variant {
  kind: CodeKind;
  /** The chunk that the host called. Any other came from `loadstring`. */
  userSource: string;
  /** The top of the loop at which it takes a call over from the interpreter. */
  loop?: number;
}

/** What a function takes of the JavaScript stack, in bytes. Its arguments for calls count as a copy of each variable. */
const FRAME_BYTES = 130;
const VARIABLE_BYTES = 16;

/** The globals by which a script can get at the collector, which must then see its registers. */
const WAYS_TO_COLLECTOR = new Set<LuaValue>(['collectgarbage', 'gcinfo', '_G', 'getfenv', 'load', 'loadstring']);
const reachesCollector = new WeakMap<Prototype, boolean>();

const scratch = new Float64Array(1);

/** V8 works out what it can ahead of time, and gets the sign of a NaN wrong. It cannot see through this. */
function opaque(value: number): number {
  scratch[0] = value;
  return scratch[0];
}

/** All that generated code may call. Each operator is the interpreter's own. */
function support(): Record<string, unknown> {
  return {
    ...{
      LuaTable,
      LuaClosure,
      Slot,
      NO_RESULTS,
      running,
      poll,
      countersOf,
      opaque,
      isArray: Array.isArray,
      floor: Math.floor,
    },
    ...{ argTable, createTable, setItems, assign, index, ipairsStep, nest, next, pairsStep, positionAfter },
    ...{ arithmetic, concatenate, equal, lengthOf, lessOrEqual, lessThan, loopNumber, modulo, power },
    ...calls,
  };
}

function showsRegisters(prototype: Prototype, { userSource }: Variant): boolean {
  let chunk = prototype;
  while (chunk.outer) chunk = chunk.outer;
  if (chunk.source !== userSource) return true;
  const reaches =
    reachesCollector.get(chunk) ??
    functionsOf(chunk).some(({ k }) => k.some(({ value }) => WAYS_TO_COLLECTOR.has(value)));
  reachesCollector.set(chunk, reaches);
  return reaches;
}

/** Makes each source differ. V8 would otherwise share what it learns among functions that only look alike. */
let generated = 0;

/** Gives nothing if the jumps fit no loops and blocks. */
export function generate<Code>(prototype: Prototype, variant: Variant): Code | undefined {
  const flow = new Flow(prototype.code, variant.loop ?? 0);
  if (!flow.isStructured) return undefined;
  const writer = new FunctionWriter(prototype, flow, variant.kind, showsRegisters(prototype, variant));
  const body = flow.write(
    (pc) => writeInstruction(writer, pc),
    (pc) => loopTop(writer, pc, variant),
  );
  const start = prologue(writer, variant);
  const helpers = support();
  const constants = writer.constants.map((_, at) => `const k${at} = constants[${at}];`);
  const source = `'use strict'; const { ${Object.keys(helpers)} } = helpers; ${constants.join(' ')}
    return (function${writer.isTask ? '*' : ''} lua${generated++}${start}\n${body}\n});`;
  return new Function('helpers', 'constants', source)(helpers, writer.constants);
}

function loopTop({ flow, prototype }: FunctionWriter, pc: number, { loop }: Variant): string {
  const inward = flow.entryJumps.get(pc);
  const { opcode } = prototype.code[pc];
  // The interpreter polls in the test of a `for`, and in the jump back of other loops.
  const polledAt = opcode === Op.forLoop || opcode === Op.iterate ? pc : (flow.loops.get(pc) as number);
  const onward = `${inward === loop ? 'entering = false; ' : ''}${flow.entryJump(inward ?? pc)}`;
  return `${inward === undefined ? '' : `if (entering) { ${onward} }`} ${pollAt(polledAt)}`;
}

function pollAt(pc: number): string {
  return `if (--running.stepsLeft < 0) { frame.l_savedpc = ${pc + 1}; poll(); }`;
}

/** The parameters, and the code that takes a frame and fills the registers. */
function prologue(writer: FunctionWriter, { loop }: Variant): string {
  const { prototype, registers, counting } = writer;
  const all = Array.from({ length: prototype.maxstacksize }, (_, register) => register);
  const named = loop === undefined ? all.slice(0, prototype.numparams).map((register) => `r${register}`) : [];
  const given = loop === undefined ? [...named, ...(prototype.isVararg ? ['...varargs'] : [])] : ['slots', 'varargs'];
  const variables = [
    ...all.slice(named.length).map((register) => `r${register}`),
    ...registers.slotNames,
    ...writer.variables,
  ];
  const bytes = FRAME_BYTES + VARIABLE_BYTES * (named.length + variables.length);
  const lines = [`(${['tailCalls', 'closure', ...given]}) {`];
  if (writer.isTask && loop === undefined)
    lines.push(
      `if (running.thread.ci.depth >= ${DEEPEST_START}) return deferCall(tailCalls, closure, list(${given}));`,
    );
  if (writer.usesStack) {
    lines.push('const stackLeft = running.stackLeft;');
    if (loop === undefined)
      lines.push(`if (stackLeft < ${bytes}) return callWithList(tailCalls, closure, list(${given}));`);
    lines.push(`running.stackLeft = stackLeft - ${bytes};`);
  }
  lines.push(
    'const thread = running.thread, caller = thread.ci, frame = caller.inner ?? caller.addInner(), upvalues = closure.upvals;',
    `frame.compiled = ${writer.constant(prototype)}; frame.tailCalls = tailCalls; thread.ci = frame;`,
    `var ${variables}, entering = true;`,
  );
  if (loop === undefined) lines.push(registers.enterScopes(-1, 0));
  else
    lines.push(
      ...all.map((at) => (registers.isShared(at, loop) ? `s${at} = slots[${at}];` : `r${at} = slots[${at}].value;`)),
    );
  if (counting) lines.push('const counts = countersOf(frame), first = frame.firstCounter;');
  if (writer.showsRegisters) {
    const values = `[${all.map((register) => registers.anywhere(register))}].slice(0, count)`;
    lines.push(`frame.readRegisters = (count) => [closure, ${prototype.isVararg ? '...varargs, ' : ''}...${values}];`);
  }
  if (makesCalls(prototype)) lines.push(pollAt(loop ?? 0));
  return lines.join('\n');
}
