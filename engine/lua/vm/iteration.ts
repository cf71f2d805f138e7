import { checkInt, checkTable } from '../arguments';
import { runtimeError } from '../errors';
import { LuaTable } from '../table';
import type { LuaValue, Results } from '../values';
import { runCall } from './calls';
import { charge, spend } from './running';
import type { LuaThread } from './thread';

export function next(args: LuaValue[]): Results {
  const table = checkTable(args, 0);
  const position = positionAfter(table, args[1], 0);
  if (position < 0) throw runtimeError("invalid key to 'next'");
  // Emptying a table by its first key passes all the emptied slots each time.
  if (args[1] === undefined) charge('emptySlot', position || table.array.length + table.nodeCount);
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

/**
 * The position that follows a key in a table's order: 0 after the last, and -1 if the table lacks the key.
 * `guess` may be the key's own position.
 */
export function positionAfter(table: LuaTable, key: LuaValue, guess: number): number {
  const position = key !== undefined && guess > 0 && table.keyAt(guess) === key ? guess : table.positionOf(key);
  if (position < 0) return position;
  const following = table.advance(position);
  // A table that was emptied keeps its size, so this may have been a long way.
  spend(1 + (((following || table.array.length + table.nodeCount) - position) >> 5));
  return following;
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
      const position = positionAfter(table, key, control.position);
      if (position >= 0) {
        control.position = position;
        stack[at].value = position === 0 ? undefined : table.keyAt(position);
        if (position > 0) stack[at + 1].value = table.valueAt(position);
        return;
      }
    }
  }
  runCall(thread, at, wanted);
}
