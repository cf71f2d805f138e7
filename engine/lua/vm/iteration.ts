import { checkInt, checkTable } from '../arguments';
import { runtimeError } from '../errors';
import { LuaTable } from '../table';
import type { LuaValue, Results } from '../values';
import { runCall } from './calls';
import { spend } from './running';
import type { LuaThread } from './thread';

function advance(table: LuaTable, position: number): number {
  if (position < 0) throw runtimeError("invalid key to 'next'");
  const next = table.advance(position);
  // A table that was emptied keeps its size, so this may have been a long way.
  spend(1 + (((next || table.array.length + table.nodes.length) - position) >> 5));
  return next;
}

export function next(args: LuaValue[]): Results {
  const table = checkTable(args, 0);
  const position = advance(table, table.positionOf(args[1]));
  return position === 0 ? undefined : [table.keyAt(position), table.valueAt(position)];
}

/** What `pairs` gives is not the same function as `next`. */
export function pairsStep(args: LuaValue[]): Results {
  return next(args);
}

export function ipairsStep(args: LuaValue[]): Results {
  const index = (checkInt(args, 1) + 1) | 0;
  const value = checkTable(args, 0).get(index);
  return value === undefined ? [] : [index, value];
}

/** One turn of a generic `for`. The usual iterators need no call, and no search for the previous key. */
export function iterate(thread: LuaThread, at: number, wanted: number): void {
  const stack = thread.stack;
  const step = stack[at].value;
  const table = stack[at + 1].value;
  const key = stack[at + 2].value;
  if (wanted <= 2 && table instanceof LuaTable) {
    if (step === ipairsStep && typeof key === 'number' && (key | 0) === key) {
      const value = table.get(key + 1);
      stack[at].value = value === undefined ? undefined : key + 1;
      stack[at + 1].value = value;
      spend(1);
      return;
    }
    if (step === pairsStep || step === next) {
      const control = stack[at - 1];
      const isKnown = key !== undefined && control.position > 0 && table.keyAt(control.position) === key;
      const last = isKnown ? control.position : table.positionOf(key);
      if (last >= 0) {
        const position = advance(table, last);
        control.position = position;
        stack[at].value = position === 0 ? undefined : table.keyAt(position);
        if (position > 0) stack[at + 1].value = table.valueAt(position);
        return;
      }
    }
  }
  runCall(thread, at, wanted);
}
