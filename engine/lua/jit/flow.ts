// Turns the jumps of a function into JavaScript's loops and labelled blocks. Lua 5.1 has no `goto`, so they fit.
import { type Instruction, isTest, Op } from '../vm/bytecode';

/** V8 parses nested statements by recursion. */
const MAX_NESTING = 200;

/** The instructions from `start` up to `end`, by their place in `Flow.order`. */
interface Region {
  kind: 'loop' | 'block';
  start: number;
  end: number;
}

/** Where the instruction at `pc` jumps to. */
export function jumpTarget(code: Instruction[], pc: number): number {
  return pc + 1 + code[pc].sBx;
}

/** The instructions that may run next. A jump that belongs to a test or to a generic `for` counts as part of that. */
export function successors(code: Instruction[], pc: number): number[] {
  const { opcode, C } = code[pc];
  if (isTest(code[pc]) || opcode === Op.iterate) return [jumpTarget(code, pc + 1), pc + 2];
  if (opcode === Op.forLoop) return [jumpTarget(code, pc), pc + 1];
  if (opcode === Op.jump || opcode === Op.forPrepare) return [jumpTarget(code, pc)];
  if (opcode === Op.return || opcode === Op.tailCall) return [];
  return [opcode === Op.loadBoolean && C !== 0 ? pc + 2 : pc + 1];
}

export function reachableFrom(code: Instruction[], entry: number): Set<number> {
  const reached = new Set([entry]);
  for (const pc of reached) for (const next of successors(code, pc)) reached.add(next);
  return reached;
}

/** The test of a `for` stands after its body. Here it goes before, so that each loop is entered at its top. */
function withTestsFirst(code: Instruction[], reached: Set<number>): number[] {
  const rank = (pc: number): number => {
    const { opcode } = code[pc];
    return opcode === Op.forLoop || opcode === Op.iterate ? successors(code, pc)[0] - 0.5 : pc;
  };
  return [...reached].sort((first, second) => rank(first) - rank(second));
}

/** The layout of the code that can run after `entry`. */
export class Flow {
  readonly order: number[];
  /** For the top of each loop, the last instruction that goes back to it. */
  readonly loops = new Map<number, number>();
  /** To start inside loops, the top of each jumps to that of the next one in, and the last to the entry. */
  readonly entryJumps = new Map<number, number>();
  private readonly places: number[] = [];
  private readonly opening: Region[][];
  private readonly closing: Region[][];
  /** A few odd loops, such as one that starts with `if true then else`, can be entered in the middle. */
  readonly isStructured: boolean;

  constructor(code: Instruction[], entry: number) {
    this.order = withTestsFirst(code, reachableFrom(code, entry));
    for (const [place, pc] of this.order.entries()) this.places[pc] = place;
    this.opening = this.order.map(() => []);
    this.closing = this.order.map(() => []);
    this.isStructured = this.nest(this.findRegions(code, entry));
  }

  /** The statement that goes from one instruction to another. It is empty where the other comes next. */
  jump(from: number, to: number): string {
    const [here, there] = [this.places[from], this.places[to]];
    if (there <= here) return `continue loop${there};`;
    return there === here + 1 ? '' : `break block${there};`;
  }

  entryJump(to: number): string {
    return `break block${this.places[to]};`;
  }

  /** Puts the code of each instruction in its loops and blocks. `loopTop` gives what each turn of a loop starts with. */
  write(instruction: (pc: number) => string, loopTop: (pc: number) => string): string {
    const lines: string[] = [];
    for (const [place, pc] of this.order.entries()) {
      for (const { kind, start, end } of this.opening[place].toReversed()) {
        lines.push(kind === 'loop' ? `loop${start}: for (;;) {` : `block${end}: {`);
      }
      if (this.loops.has(pc)) lines.push(loopTop(pc));
      lines.push(instruction(pc));
      for (const { kind } of this.closing[place]) lines.push(kind === 'loop' ? 'break; }' : '}');
    }
    return lines.join('\n');
  }

  private findRegions(code: Instruction[], entry: number): Region[] {
    const { places } = this;
    const blockStarts = new Map<number, number>();
    const addBlock = (start: number, end: number): void => {
      blockStarts.set(end, Math.min(start, blockStarts.get(end) ?? start));
    };
    for (const [place, pc] of this.order.entries()) {
      for (const next of successors(code, pc)) {
        if (places[next] <= place) this.loops.set(next, pc);
        else if (places[next] > place + 1) addBlock(place, places[next]);
      }
    }
    const loops = this.loopRegions();
    const around = loops.filter(({ start, end }) => start < places[entry] && places[entry] < end);
    const tops = around.map(({ start }) => start).sort((first, second) => first - second);
    for (const [index, top] of tops.entries()) {
      const next = tops[index + 1] ?? places[entry];
      this.entryJumps.set(this.order[top], this.order[next]);
      addBlock(top, next);
    }
    return [...loops, ...[...blockStarts].map(([end, start]): Region => ({ kind: 'block', start, end }))];
  }

  /** A loop that ends the body of another goes back to that one from its own top. The outer must still hold all of it. */
  private loopRegions(): Region[] {
    const regions: Region[] = [];
    for (const [start, pc] of [...this.order.entries()].reverse()) {
      const last = this.loops.get(pc);
      if (last === undefined) continue;
      let end = this.places[last] + 1;
      for (let at = regions.length - 1; at >= 0 && regions[at].start < end; at--) end = Math.max(end, regions[at].end);
      regions.push({ kind: 'loop', start, end });
    }
    return regions;
  }

  /** Makes blocks start earlier where they would overlap. A loop cannot. */
  private nest(regions: Region[]): boolean {
    const innerFirst = (first: Region, second: Region): number =>
      first.end - second.end ||
      Number(first.kind === 'block') - Number(second.kind === 'block') ||
      second.start - first.start;
    const outermost: { region: Region; depth: number }[] = [];
    for (const region of regions.sort(innerFirst)) {
      let depth = 1;
      for (let inner = outermost.at(-1); inner && inner.region.end > region.start; inner = outermost.at(-1)) {
        if (inner.region.start < region.start && region.kind === 'loop') return false;
        region.start = Math.min(region.start, inner.region.start);
        depth = Math.max(depth, inner.depth + 1);
        outermost.pop();
      }
      if (depth > MAX_NESTING) return false;
      outermost.push({ region, depth });
      this.opening[region.start].push(region);
      this.closing[region.end - 1].push(region);
    }
    return true;
  }
}
