import { Abort } from '../../watchdog';
import type { LuaTable } from '../table';
import type { LuaClosure, LuaValue } from '../values';
import type { Slot } from './slot';
import type { State } from './state';

/** Thrown where an evaluation would advance a coroutine or an iterator of the script, as that cannot be undone. */
export const CANNOT_UNDO = new Abort("ERR only the console can advance the script's coroutines and iterators");

/** Notes the addresses that are handed out from now on, so that they can be taken back. Marks nest. */
export class AddressMark {
  private readonly outer: object[] | undefined;
  private readonly addressed: object[] = [];

  constructor(private readonly state: State) {
    this.outer = state.addressed;
    state.addressed = this.addressed;
  }

  takeBack(): void {
    for (const object of this.addressed) this.state.addresses.delete(object);
    this.state.addressCount -= this.addressed.length;
    this.addressed.length = 0;
  }

  release(): void {
    this.state.addressed = this.outer;
  }
}

/** Saves the script's tables and variables before a debugger's evaluation changes them, to put them back afterwards. */
export class UndoLog {
  private readonly own = new WeakSet<object>();
  private readonly tables = new Map<LuaTable, () => void>();
  private readonly slots = new Map<Slot, LuaValue>();

  made(object: object): void {
    this.own.add(object);
  }

  beforeChange(table: LuaTable): void {
    if (!this.own.has(table) && !this.tables.has(table)) this.tables.set(table, table.save());
  }

  /** The VM has no hook for setting an upvalue, so a function's upvalues are all saved when it is called. */
  beforeCall({ upvals }: LuaClosure): void {
    for (const slot of upvals) if (!this.slots.has(slot)) this.slots.set(slot, slot.value);
  }

  beforeAdvance(object: object): void {
    if (!this.own.has(object)) throw CANNOT_UNDO;
  }

  /** Gives whether there was anything to undo. */
  undo(): boolean {
    const changed = this.tables.size > 0 || [...this.slots].some(([slot, value]) => !Object.is(slot.value, value));
    for (const restore of this.tables.values()) restore();
    for (const [slot, value] of this.slots) slot.value = value;
    return changed;
  }
}
