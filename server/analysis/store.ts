import { type Cell, type Fact, isProven, join, NO, proving, settle, type Value, YES } from './value';

/** The cells that a path wrote, and their last values. */
export type Changes = Map<Cell, Value>;

export function provenBy(changes: Changes): Fact[] {
  const facts: Fact[] = [];
  for (const [cell, value] of changes) if (value === YES) facts.push(cell);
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
    for (const [cell, value] of changes) this.set(cell, value);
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
    const facts = paths.map(provenBy);
    const merged: [Cell, Value][] = [];
    for (const cell of cells) {
      const value = cell.value === YES || cell.value === NO ? mergeFact(cell, paths) : mergeValue(cell, paths, facts);
      if (value !== cell.value) merged.push([cell, value]);
    }
    this.apply(merged);
  }
}

function mergeFact(fact: Fact, paths: Changes[]): Value {
  return paths.every((path) => (path.get(fact) ?? fact.value) === YES) ? YES : NO;
}

function mergeValue(cell: Cell, paths: Changes[], facts: Fact[][]): Value {
  return paths
    .map((path, at) => {
      const value = settle(path.get(cell) ?? cell.value, (fact) => (path.get(fact) ?? fact.value) === YES);
      // So that `found = true`, set where a reply was checked, stands for that check.
      return proving(value, facts[at]);
    })
    .reduce(join);
}
