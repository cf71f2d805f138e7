// The tree of branches, loops and calls that the analysis ran through. It tells which uses can follow which.
import type {
  Expression,
  ForGenericStatement,
  ForNumericStatement,
  Node,
  RepeatStatement,
  WhileStatement,
} from 'luaparse';
import { sourcesOf } from './derivation';
import type { Changes } from './store';
import type { Cell, Table, Value } from './value';

export type LoopNode = WhileStatement | RepeatStatement | ForNumericStatement | ForGenericStatement;

export interface Loop {
  node: LoopNode;
  /** It goes through a reply, or up to the size of a key, that may have any length. */
  isOverAnyLength: boolean;
  /** Its own condition, and those that guard a `break` or `return` in it. */
  exitTests: Set<Expression>;
  /** What each cell that it changes may hold at the start of a round. */
  carried: Map<Cell, Value>;
  goesRound: boolean;
  /** What a round has changed and proven when the next one starts. Kept only for a loop that scans. */
  atNextRound?: Changes;
  /** The tables in which it stores items at its own index. */
  filled: Table[];
}

export interface Block {
  /** `test` is the condition of an `elseif`, and `protected` a call through `pcall`. */
  kind: 'branch' | 'test' | 'loop' | 'call' | 'protected';
  /** The branches of one `if` share theirs. */
  node: Node;
  parent?: Block;
  depth: number;
  /** The condition that leads into a branch. For an `else`, the last one. */
  test?: Expression;
  loop?: Loop;
  /** Its own loop and those around it, innermost first. */
  loops: Loop[];
  /** The depth of the innermost block in which the script may go on after this one, or -1 if it ends. */
  resumesAt: number;
  /** The `order` at its first `return` or `break`. */
  firstJump: number;
  /** The function calls itself. */
  isRecursive: boolean;
}

/** A moment of the run. `order` is the number of commands that the analysis met before it. */
export interface Place {
  block: Block;
  order: number;
}

/** Later than any `order`. V8 would keep Infinity in an object of its own for each block. */
const NO_JUMP = 2 ** 30 - 1;

export function newBlock(kind: Block['kind'], node: Node, parent?: Block, test?: Expression): Block {
  const depth = parent ? parent.depth + 1 : 0;
  return {
    kind,
    node,
    parent,
    depth,
    test,
    loop: undefined,
    loops: parent?.loops ?? [],
    resumesAt: -1,
    firstJump: NO_JUMP,
    isRecursive: false,
  };
}

/** Notes that the script leaves `target`, and all blocks within it, from this place. */
export function jumpOut({ block: from, order }: Place, target: Block): void {
  const tests: Expression[] = [];
  for (let block: Block | undefined = from; block && block.depth >= target.depth; block = block.parent) {
    block.resumesAt = Math.max(block.resumesAt, target.depth - 1);
    block.firstJump = Math.min(block.firstJump, order);
    if (block.test) tests.push(block.test);
    if (block.loop) for (const test of tests) block.loop.exitTests.add(test);
  }
}

/** A block and those around it, innermost first. */
export function blocksAround(inner: Block): Block[] {
  const blocks: Block[] = [];
  for (let block: Block | undefined = inner; block; block = block.parent) blocks.push(block);
  return blocks;
}

function ancestorAt(inner: Block, depth: number): Block {
  let block = inner;
  while (block.depth > depth && block.parent) block = block.parent;
  return block;
}

/** The outermost block that cannot run without passing this place: a call is looked through until it may return. */
export function surestBlock({ block: inner, order }: Place): Block {
  let block = inner;
  while (block.kind === 'call' && block.parent && block.firstJump > order) block = block.parent;
  return block;
}

/** Whether every run that reaches `later` has passed `earlier`. */
export function alwaysPrecedes(earlier: Place, later: Place): boolean {
  const block = surestBlock(earlier);
  return earlier.order < later.order && ancestorAt(later.block, block.depth) === block;
}

/** Whether a run can go from `earlier` to `later`, within one round of any loop around both. */
export function mayPrecede(earlier: Place, later: Place): boolean {
  if (earlier.order >= later.order) return false;
  const depth = Math.min(earlier.block.depth, later.block.depth);
  let [a, b] = [ancestorAt(earlier.block, depth), ancestorAt(later.block, depth)];
  while (a !== b) {
    if (!a.parent || !b.parent || (a.parent === b.parent && a.kind === 'branch' && a.node === b.node)) return false;
    [a, b] = [a.parent, b.parent];
  }
  return mayGoOnIn(earlier, a);
}

/** Whether a run that passes this place can come back to a block around it, and not only leave that. */
export function mayGoOnIn(place: Place, outer: Block): boolean {
  let { block } = place;
  while (block.depth > outer.depth && block.resumesAt >= outer.depth) block = ancestorAt(block, block.resumesAt);
  return block === outer;
}

/** Like `mayPrecede`, but not where each has a condition of its own: those may exclude each other. */
export function isOnOnePath(earlier: Place, later: Place): boolean {
  if (alwaysPrecedes(earlier, later)) return true;
  let block = surestBlock(later);
  while (block.kind === 'loop' && block.parent) block = surestBlock({ block: block.parent, order: later.order });
  return ancestorAt(earlier.block, block.depth) === block && mayPrecede(earlier, later);
}

/** Whether the value may differ from one round of the loop to the next. */
export function variesIn(value: Value, loop: Loop): boolean {
  return sourcesOf(value).some(
    ({ id, derivation, origin }) =>
      id === 0 || derivation?.node === loop.node || (origin?.kind === 'reply' && origin.use.block.loops.includes(loop)),
  );
}
