// Every function that fengari's VM calls outside itself, replaced by ours. The overrides are global to a thread.

import { handOver } from '../jit/tier';
import type { LuaTable } from '../table';
import { LuaClosure } from '../values';
import { power } from './arithmetic';
import { decodeSize, type Instruction, Op } from './bytecode';
import { finishCall, startCall } from './calls';
import { argTable, createTable } from './constructors';
import { ldebug, ldo, lfunc, lobject, ltable, ltm } from './fengari';
import { assign, index } from './indexing';
import { iterate } from './iteration';
import {
  arithmetic,
  concatenate,
  EVENTS_BY_OPCODE,
  equal,
  lengthOf,
  lessOrEqual,
  lessThan,
  loopNumber,
} from './operators';
import { spend } from './running';
import type { Slot } from './slot';
import type { LuaThread } from './thread';
import { traceInstruction } from './tracing';

function currentInstruction({ ci: frame }: LuaThread): Instruction {
  return frame.l_code[frame.l_savedpc - 1];
}

lobject.LClosure = LuaClosure;
lobject.setobjs2s = (thread: LuaThread, to: number, from: number): void => {
  const stack = thread.stack;
  stack[to].value = stack[from].value;
};
lobject.setobj2s = (thread: LuaThread, to: number, from: Slot): void => {
  thread.stack[to].value = from.value;
};

ldo.adjust_top = (thread: LuaThread, top: number): void => {
  thread.top = top;
};
ldo.luaD_checkstack = (thread: LuaThread, count: number): void => {
  thread.grow(thread.ci.top + count);
  spend(count >> 3);
};
ldo.luaD_precall = startCall;
ldo.luaD_poscall = finishCall;
ldo.luaD_call = iterate;

lfunc.luaF_findupval = (thread: LuaThread, index: number): Slot => thread.capture(index);
// The compiler makes each backward jump close its scope, so this is where `while` and `repeat` meet the watchdog.
lfunc.luaF_close = (thread: LuaThread, level: number): void => {
  if (thread.detour !== undefined) return;
  thread.close(level);
  spend(1);
};

ldebug.luaG_traceexec = traceInstruction;

ltable.luaH_new = (thread: LuaThread): LuaTable => {
  const { B, C } = currentInstruction(thread);
  return createTable(decodeSize(B), decodeSize(C));
};
ltable.luaH_getn = (table: LuaTable): number => table.length();
// The VM stores a constructor's items from the last to the first.
ltable.luaH_setint = (table: LuaTable, key: number, item: Slot): void => {
  table.ensureArray(key);
  table.set(key, item.value);
};

/** A stand-in metamethod. The VM calls one for each table access, for `==` on two tables, and for `#` on other values. */
class Operation implements Fengari.Metamethod {
  ttisnil(): boolean {
    return false;
  }
  ttisfunction(): boolean {
    return true;
  }
}

const [GET, SET, LENGTH, EQUAL] = [new Operation(), new Operation(), new Operation(), new Operation()];
const { TM_INDEX, TM_NEWINDEX, TM_EQ, TM_LT } = ltm.TMS;

ltm.luaT_gettmbyobj = (_thread: LuaThread, _operand: Slot, event: number): Operation => {
  if (event === TM_INDEX) return GET;
  return event === TM_NEWINDEX ? SET : LENGTH;
};
ltm.fasttm = (_thread: LuaThread, metatable: LuaTable | undefined, event: number): Operation | null =>
  event === TM_EQ && metatable !== undefined ? EQUAL : null;
ltm.luaT_callTM = (_thread: LuaThread, operation: Operation, first: Slot, second: Slot, third: Slot): void => {
  if (operation === GET) third.value = index(first.value, second.value, second.cache);
  else if (operation === SET) assign(first.value, second.value, third.value, second.cache);
  else if (operation === EQUAL) third.setbvalue(equal(first.value, second.value));
  else third.value = lengthOf(first.value);
};
ltm.luaT_callorderTM = (_thread: LuaThread, left: Slot, right: Slot, event: number): boolean =>
  event === TM_LT ? lessThan(left.value, right.value) : lessOrEqual(left.value, right.value);

ltm.luaT_trybinTM = (thread: LuaThread, left: Slot, right: Slot, result: Slot): void => {
  const { opcode, A, B, C } = currentInstruction(thread);
  const { stack, ci: frame } = thread;
  const base = frame.l_base;
  if (opcode === Op.concat) {
    let value = stack[base + C].value;
    for (let register = C - 1; register >= B; register--)
      value = concatenate(stack[base + register].value, value, register);
    result.value = value;
  } else if (opcode === Op.checkLoop) {
    for (let i = 0; i < 3; i++) stack[base + A + i].value = loopNumber(stack[base + A + i].value, i);
  } else if (opcode === Op.handOver) {
    handOver(thread);
  } else if (opcode === Op.fillArg) {
    result.value = frame.prototype.needsArgTable ? argTable(thread.extraArguments(frame)) : undefined;
  } else if (opcode === Op.power && typeof left.value === 'number' && typeof right.value === 'number') {
    result.value = power(left.value, right.value);
  } else {
    result.value = arithmetic(EVENTS_BY_OPCODE[opcode], left.value, right.value);
  }
};
