import { join } from './join';
import { type Cell, FALSY, type Fact, isOnly, isProven, NEVER, NO, proving, settle, type Value, YES } from './value';

/** The cells that a path wrote, and their last values. */
export type Changes = Map<Cell, Value>;

const proofs = new WeakMap<Changes, Fact[]>();

export function provenBy(changes: Changes): Fact[] {
  const known = proofs.get(changes);
  if (known) return known;
  const facts: Fact[] = [];
  changes.forEach((value, cell) => {
    if (value === YES) facts.push(cell);
  });
  proofs.set(changes, facts);
  return facts;
}

/**
 * Writes to cells, with an undo log. A branch is run, its changes are taken and undone, and then merged with the
 * other branches', so a branch costs what it writes, however many variables there are.
 */
export class Store {
  /** Goes up at each call that is not followed, which may have written any variable that functions share. */
  epoch = 0;
  private readonly cells: Cell[] = [];
  private readonly earlier: Value[] = [];

  /** `budget` is how many changes may be copied in all. */
  constructor(private budget: number) {}

  /** Past the budget, nothing that a cell holds can be trusted. */
  get exhausted(): boolean {
    return this.budget < 0;
  }

  set(cell: Cell, value: Value): void {
    this.cells.push(cell);
    this.earlier.push(cell.value);
    cell.value = value;
    cell.epoch = this.epoch;
  }

  prove(facts: readonly Fact[]): void {
    for (const fact of facts) if (!isProven(fact)) this.set(fact, YES);
  }

  apply(changes: Iterable<readonly [Cell, Value]>): void {
    for (const change of changes) this.set(change[0], change[1]);
  }

  mark(): number {
    return this.cells.length;
  }

  changesSince(mark: number): Changes {
    const changes: Changes = new Map();
    this.budget -= this.cells.length - mark;
    if (this.exhausted) return changes;
    for (let at = mark; at < this.cells.length; at++) changes.set(this.cells[at], this.cells[at].value);
    return changes;
  }

  undo(mark: number): void {
    while (this.cells.length > mark) (this.cells.pop() as Cell).value = this.earlier.pop() as Value;
  }

  /** Moves to what holds after any one of these paths from here. */
  merge(paths: Changes[]): void {
    if (paths.length === 1) {
      this.apply(paths[0]);
      return;
    }
    const cells = new Set<Cell>();
    for (const path of paths) for (const cell of path.keys()) cells.add(cell);
    this.budget -= cells.size * paths.length;
    if (cells.size === 0 || this.exhausted) return;
    const merged: [Cell, Value][] = [];
    for (const cell of cells) {
      const value = cell.value === YES || cell.value === NO ? mergeFact(cell, paths) : mergeValue(cell, paths);
      if (value !== cell.value) merged.push([cell, value]);
    }
    this.apply(merged);
  }
}

function mergeFact(fact: Fact, paths: Changes[]): Value {
  return paths.every((path) => (path.get(fact) ?? fact.value) === YES) ? YES : NO;
}

function mergeValue(cell: Cell, paths: Changes[]): Value {
  const before = cell.value;
  const values = paths.map((path) => path.get(cell) ?? before);
  let kinds = 0;
  let isOnlyNarrowed = true;
  let tellsPaths = false;
  for (const value of values) {
    kinds |= value.kinds;
    isOnlyNarrowed &&= value === before || value.narrowedFrom === (before.narrowedFrom ?? before);
    tellsPaths ||= isOnly(value, FALSY);
  }
  if (isOnlyNarrowed && kinds === before.kinds) return before;
  let merged = NEVER;
  for (let at = 0; at < paths.length; at++) {
    const value = settle(values[at], (fact) => (paths[at].get(fact) ?? fact.value) === YES);
    // So that `found = true`, set where a reply was checked, stands for that check.
    merged = join(merged, tellsPaths ? proving(value, provenBy(paths[at])) : value);
  }
  return merged;
}
