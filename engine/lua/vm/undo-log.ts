import { Abort } from '../../watchdog';
import type { LuaTable } from '../table';
import type { LuaClosure, LuaValue } from '../values';
import type { Slot } from './slot';
import type { State } from './state';

/** Thrown where code on trial would move on a coroutine or an iterator of the script, which cannot be undone. */
export const CANNOT_UNDO = new Abort("ERR only the console can move on the script's coroutines and iterators");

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

/** Follows a debugger's evaluation, to undo what it does to things that were there before. It saves only those. */
export class Trial {
  private readonly own = new WeakSet<object>();
  private readonly tables = new Map<LuaTable, () => void>();
  private readonly slots = new Map<Slot, LuaValue>();

  made(object: object): void {
    this.own.add(object);
  }

  beforeChange(table: LuaTable): void {
    if (!this.own.has(table) && !this.tables.has(table)) this.tables.set(table, table.save());
  }

  /** The VM sets an upvalue without telling, so each function's are saved when it is called. */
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
