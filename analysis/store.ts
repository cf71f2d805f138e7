import { join } from './join';
import { type Cell, FALSY, type Fact, isOnly, NEVER, NO, proving, refine, type Value, YES } from './value';
import { NO_FAILURE } from './value-facts';

/** The cells that a path wrote, and their last values. */
export type Changes = ReadonlyMap<Cell, Value>;

/** What cells hold on one side of a test. Later entries win. */
export type Narrowing = readonly { cell: Cell; value: Value }[];

export const NO_CHANGES: Changes = new Map();

const isEmpty = (changes: Changes): boolean => changes.size === 0;

export function provenBy(changes: Changes): Fact[] {
  const facts: Fact[] = [];
  changes.forEach((value, cell) => {
    if (value === YES) facts.push(cell);
  });
  return facts;
}

/** The changes, and then the narrowing. */
export function withNarrowing(changes: Changes, narrowing: Narrowing): Changes {
  if (narrowing.length === 0) return changes;
  const all = new Map(changes);
  for (const { cell, value } of narrowing) all.set(cell, value);
  return all;
}

/**
 * Writes to cells, with an undo log. A branch is run, its changes are taken and undone, and then merged with the
 * other branches', so a branch costs what it writes, however many variables there are.
 */
export class Store {
  /** Goes up at each call that is not followed, which may have written any variable that functions share. */
  epoch = 0;
  /** Past the budget, nothing that a cell holds can be trusted. */
  exhausted = false;
  private readonly cells: Cell[] = [];
  private readonly earlier: Value[] = [];

  /** `budget` is how many changes may be copied in all. */
  constructor(private budget: number) {}

  private spend(changes: number): void {
    this.budget -= changes;
    this.exhausted = this.budget < 0;
  }

  set(cell: Cell, value: Value): void {
    this.cells.push(cell);
    this.earlier.push(cell.value);
    cell.value = value;
    cell.epoch = this.epoch;
  }

  proveOne(fact: Fact): void {
    if (fact.value !== YES) this.set(fact, YES);
  }

  prove(facts: readonly Fact[]): void {
    for (let at = 0; at < facts.length; at++) this.proveOne(facts[at]);
  }

  apply(narrowing: Narrowing | undefined): void {
    for (let at = 0; narrowing && at < narrowing.length; at++) this.set(narrowing[at].cell, narrowing[at].value);
  }

  mark(): number {
    return this.cells.length;
  }

  changesSince(mark: number): Changes {
    const { cells } = this;
    if (cells.length === mark) return NO_CHANGES;
    this.spend(cells.length - mark);
    if (this.exhausted) return NO_CHANGES;
    const changes = new Map<Cell, Value>();
    for (let at = mark; at < cells.length; at++) changes.set(cells[at], cells[at].value);
    return changes;
  }

  undo(mark: number): void {
    while (this.cells.length > mark) (this.cells.pop() as Cell).value = this.earlier.pop() as Value;
  }

  /** Moves to what holds after any one of these paths from here. */
  merge(paths: Changes[]): void {
    if (paths.length === 1) {
      paths[0].forEach((value, cell) => {
        this.set(cell, value);
      });
      return;
    }
    if (paths.every(isEmpty)) return;
    const cells = new Set<Cell>();
    const add = (_value: Value, cell: Cell): unknown => cells.add(cell);
    for (let at = 0; at < paths.length; at++) paths[at].forEach(add);
    this.spend(cells.size * paths.length);
    if (this.exhausted) return;
    const merged: Narrowing[number][] = [];
    const proofs: Fact[][] = [];
    cells.forEach((cell) => {
      const value = cell.value === YES || cell.value === NO ? mergeFact(cell, paths) : mergeValue(cell, paths, proofs);
      if (value !== cell.value) merged.push({ cell, value });
    });
    this.apply(merged);
  }
}

/** What a cell holds at the end of a path, given what is proven there. */
export function valueAfter(path: Changes, cell: Cell): Value {
  const value = path.get(cell) ?? cell.value;
  return value.failure !== NO_FAILURE ? refine(value, (fact) => (path.get(fact) ?? fact.value) === YES) : value;
}

function mergeFact(fact: Fact, paths: Changes[]): Value {
  for (let at = 0; at < paths.length; at++) if ((paths[at].get(fact) ?? fact.value) !== YES) return NO;
  return YES;
}

/** `proofs` keeps what each path proves, once that has been needed. */
function mergeValue(cell: Cell, paths: Changes[], proofs: Fact[][]): Value {
  const before = cell.value;
  let kinds = 0;
  let isOnlyNarrowed = true;
  let tellsPaths = false;
  for (let at = 0; at < paths.length; at++) {
    const value = paths[at].get(cell) ?? before;
    kinds |= value.kinds;
    isOnlyNarrowed &&= value === before || value.narrowedFrom === (before.narrowedFrom ?? before);
    tellsPaths ||= isOnly(value, FALSY);
  }
  if (isOnlyNarrowed && kinds === before.kinds) return before;
  let merged = NEVER;
  for (let at = 0; at < paths.length; at++) {
    const value = valueAfter(paths[at], cell);
    if (tellsPaths) proofs[at] ??= provenBy(paths[at]);
    // A flag such as `found = true`, set where a reply was checked, then proves what that check did.
    merged = join(merged, tellsPaths ? proving(value, proofs[at]) : value);
  }
  return merged;
}
