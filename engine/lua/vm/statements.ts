// Where the statements and branches of a compiled function are: for stops, error positions, coverage and profiles.
import { lastPassing } from '../../../core/binary-search';
import type { Prototype } from './bytecode';

/** Offsets in the source of a chunk. */
export interface SourceRange {
  start: number;
  end: number;
}

/**
 * The instructions from `pc` up to the next statement. Of a statement with a block, the range is only the head, such
 * as `if a > b`. Each `elseif` and `until` is a statement too. One that compiles to nothing, such as `do`, is left out.
 */
export interface Statement extends SourceRange {
  pc: number;
  /** `loop` is the test of a `for`, which comes after its body. `end` is where a function ends with no `return`. */
  kind: 'plain' | 'loop' | 'end';
}

/** The condition of an `if` or `elseif`, or the left side of an `and` or `or`. */
export interface Branch extends SourceRange {
  /** The counters whose sum is how often it was true, and those for false. */
  whenTrue: number[];
  whenFalse: number[];
}

export function statementAt({ statements, statementsByPc }: Prototype, pc: number): Statement {
  return statementsByPc?.[pc] ?? statements[lastPassing(statements, (statement) => statement.pc <= pc)];
}

/** For a debugger, which asks at each instruction. */
export function listStatementsByPc(prototype: Prototype): Statement[] {
  prototype.statementsByPc = prototype.code.map((_, pc) => statementAt(prototype, pc));
  return prototype.statementsByPc;
}

/**
 * The index of an instruction's counter, among those of its chunk. After a test's own counter comes one for how often
 * it went on without jumping. The jump that follows a test has a counter as any instruction has.
 */
export function counterOf({ firstCounter }: Prototype, pc: number): number {
  return firstCounter + 2 * pc;
}

/** The chunk itself is compiled last, so its counters are the last. */
export function counterCount(chunk: Prototype): number {
  return counterOf(chunk, chunk.code.length);
}

/** The chunk and each function in it. */
export function functionsOf(chunk: Prototype): Prototype[] {
  const functions = [chunk];
  for (const prototype of functions) for (const inner of prototype.p) functions.push(inner);
  return functions;
}
