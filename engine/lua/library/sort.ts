// `table.sort`. It is not stable, so the order of ties, and what a bad comparison does, follow from the exact
// sequence of comparisons and swaps in Lua 5.1's quicksort.
import { checkFunction, checkTable } from '../arguments';
import { libraryError } from '../errors';
import type { LuaTable } from '../table';
import { isTruthy, type LuaValue, type Results } from '../values';
import { callWithTwo } from '../vm/calls';
import { lessThan } from '../vm/operators';
import { charge, spend } from '../vm/running';

export function sort(args: LuaValue[]): Results {
  const table = checkTable(args, 0);
  new Sorter(table, args[1] === undefined ? undefined : checkFunction(args, 1)).sort(1, table.length());
  return [];
}

class Sorter {
  constructor(
    private readonly table: LuaTable,
    private readonly comparison: LuaValue,
  ) {}

  /** Recurses into the smaller side only, so the depth stays logarithmic. */
  sort(first: number, last: number): void {
    let [low, high] = [first, last];
    while (low < high) {
      this.order(low, high);
      if (high - low === 1) return;
      const middle = (low + high) >>> 1;
      if (!this.order(low, middle)) this.order(middle, high);
      if (high - low === 2) return;
      const split = this.partition(low, middle, high);
      if (split - low < high - split) {
        this.sort(low, split - 1);
        low = split + 1;
      } else {
        this.sort(split + 1, high);
        high = split - 1;
      }
    }
  }

  /** Gives the final index of the pivot, which starts at `middle`. */
  private partition(low: number, middle: number, high: number): number {
    const table = this.table;
    const pivot = table.get(middle);
    this.store(middle, table.get(high - 1), high - 1, pivot);
    let [up, down] = [low, high - 1];
    for (;;) {
      let rising = table.get(++up);
      for (; this.precedes(rising, pivot); rising = table.get(++up)) if (up > high) throw invalidOrder();
      let falling = table.get(--down);
      for (; this.precedes(pivot, falling); falling = table.get(--down)) if (down < low) throw invalidOrder();
      if (down < up) break;
      this.store(up, falling, down, rising);
    }
    this.store(high - 1, table.get(up), up, table.get(high - 1));
    return up;
  }

  /** Swaps two items if they are out of order, and says whether they were. */
  private order(first: number, second: number): boolean {
    const earlier = this.table.get(first);
    const later = this.table.get(second);
    if (!this.precedes(later, earlier)) return false;
    this.store(first, later, second, earlier);
    return true;
  }

  private precedes(left: LuaValue, right: LuaValue): boolean {
    charge('sortComparison');
    if (this.comparison !== undefined) return isTruthy(callWithTwo(this.comparison, left, right));
    spend(1);
    return lessThan(left, right);
  }

  private store(index: number, value: LuaValue, otherIndex: number, otherValue: LuaValue): void {
    this.table.checkWritable();
    this.table.set(index, value);
    this.table.set(otherIndex, otherValue);
  }
}

function invalidOrder(): unknown {
  return libraryError('invalid order function for sorting');
}
