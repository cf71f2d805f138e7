// Work that only a command's handler can count, such as how far a search went before it had enough.
import type { Unit } from './units';

let notes: Map<Unit, number> | undefined;

/** Does nothing unless the running command is being profiled. */
export function noteWork(unit: Unit, amount = 1): void {
  notes?.set(unit, (notes.get(unit) ?? 0) + amount);
}

export function withNotes<T>(command: () => T): [result: T, noted: Map<Unit, number>] {
  notes = new Map();
  try {
    return [command(), notes];
  } finally {
    notes = undefined;
  }
}
