// Counts the work of scripts, and prices it as Redis's time. Nothing here reads a clock, so the figures repeat exactly.
import type { Bytes } from '../../core/bytes';
import { cached } from '../../core/cached';
import type { Command } from '../../core/catalog/catalog';
import {
  addCost,
  type Cost,
  noCost,
  type Profile,
  type ProfileNode,
  type StatementCost,
} from '../../core/profile/profile';
import type { Reply } from '../../core/reply';
import { sizeOfReply } from '../../core/reply';
import { jumpTarget } from '../lua/jit/flow';
import { Op, type Prototype } from '../lua/vm/bytecode';
import { running } from '../lua/vm/running';
import { statementAt } from '../lua/vm/statements';
import type { Frame } from '../lua/vm/thread';
import type { ScriptRun } from '../scripting/observer';
import { COSTS, type Unit } from './units';

/** Past this many chains of calls in one script, a new chain shows only its last function. */
const MAX_NODES = 2000;

const INSTRUCTION_UNITS: Partial<Record<number, Unit>> = {
  [Op.getGlobal]: 'tableRead',
  [Op.getTable]: 'tableRead',
  [Op.self]: 'tableRead',
  [Op.length]: 'tableRead',
  [Op.setGlobal]: 'tableWrite',
  [Op.setTable]: 'tableWrite',
  [Op.newTable]: 'newTable',
  [Op.closure]: 'closure',
  [Op.call]: 'call',
  [Op.tailCall]: 'call',
  [Op.iterate]: 'iterate',
  [Op.modulo]: 'modulo',
  [Op.power]: 'power',
};

/** A function, as reached by one chain of calls. */
export class CallNode {
  /** As `Hooks.counts`, for this function alone. */
  readonly counts: Float64Array;
  /** What each instruction did beside its own step, by `pc`. */
  readonly work: Cost[] = [];
  readonly callees = new Map<Prototype, CallNode>();

  /** `calledAt` is set in code from `loadstring`, whose work shows at that instruction of its caller. */
  constructor(
    readonly prototype: Prototype,
    readonly parent: CallNode | undefined,
    readonly calledAt: number | undefined,
  ) {
    this.counts = new Float64Array(2 * prototype.code.length);
  }

  workAt(pc: number): Cost {
    this.work[pc] ??= noCost();
    return this.work[pc];
  }
}

interface ScriptNodes {
  source: Bytes;
  runs: number;
  start: Cost;
  nodes: CallNode[];
  entries: Map<Prototype, CallNode>;
}

interface ScriptProfile {
  sha: string;
  /** The script, or the whole library. */
  source: Bytes;
  profile: Profile;
}

/** Give it to an engine's observer. */
export class Profiler {
  private readonly bySha = new Map<string, ScriptNodes>();
  private script?: ScriptNodes;
  private entry?: CallNode;
  private readonly commandsOfRun = new Set<Command>();
  /** How often each `return` of `entry` had run before this run. */
  private earlierReturns: [pc: number, count: number][] = [];

  /** `tally` is told of all work, for calibration. */
  constructor(private readonly tally?: (unit: Unit, amount: number) => void) {}

  startRun({ sha, source, keys, args }: ScriptRun, prototype: Prototype): void {
    this.script = cached(this.bySha, sha, () => ({ source, runs: 0, start: noCost(), nodes: [], entries: new Map() }));
    this.script.runs++;
    this.commandsOfRun.clear();
    this.entry = cached(this.script.entries, prototype, () => this.addNode(prototype, undefined, undefined));
    const { counts } = this.entry;
    this.earlierReturns = [];
    for (const [pc, { opcode }] of prototype.code.entries()) {
      if (opcode === Op.return || opcode === Op.tailCall) this.earlierReturns.push([pc, counts[2 * pc]]);
    }
    const work = this.script.start;
    this.add(work, 'run', 1);
    for (const input of [...keys, ...args]) {
      this.add(work, 'string', 1);
      this.add(work, 'stringByte', input.length);
    }
  }

  /** Making the reply is the work of the `return`. */
  endRun(reply: Reply): void {
    const entry = this.entry as CallNode;
    const [pc = 0] = this.earlierReturns.find(([at, count]) => entry.counts[2 * at] > count) ?? [];
    const { items, bytes } = sizeOfReply(reply);
    this.add(entry.workAt(pc), 'resultItem', items);
    this.add(entry.workAt(pc), 'newByte', bytes);
  }

  /** The node for a call that starts, or that compiled code takes over. */
  enter(frame: Frame): CallNode {
    const { prototype } = frame;
    const caller = luaFrameFrom(frame.previous);
    if (caller?.node === undefined) return this.withoutCaller(prototype);
    if (caller.node.prototype === prototype) return caller.node;
    return caller.node.callees.get(prototype) ?? this.addCallee(caller.node, caller.pc, prototype);
  }

  /** Counts work of the instruction that is running. */
  charge(unit: Unit, amount: number): void {
    this.add(this.currentWork(), unit, amount);
  }

  countCommand(command: Command, elements: number): void {
    const work = this.currentWork();
    if (!this.commandsOfRun.has(command)) this.add(work, 'firstUse', 1);
    this.commandsOfRun.add(command);
    work.commands++;
    work.elements += elements;
  }

  /** The profile of each script that has run since the last time. Call it between scripts. */
  take(): ScriptProfile[] {
    const profiles = [...this.bySha].map(([sha, script]) => ({
      sha,
      source: script.source,
      profile: this.summarize(script),
    }));
    this.bySha.clear();
    return profiles;
  }

  private add(work: Cost, unit: Unit, amount: number): void {
    work.ns += (COSTS.get(unit) as number) * amount;
    this.tally?.(unit, amount);
  }

  private currentWork(): Cost {
    const frame = luaFrameFrom(running.thread?.ci);
    return frame?.node ? frame.node.workAt(frame.pc) : (this.entry as CallNode).workAt(0);
  }

  private isLoaded({ source }: Prototype): boolean {
    return source !== this.entry?.prototype.source;
  }

  /** For the function that the host calls, one that has taken its place by a tail call, and any past `MAX_NODES`. */
  private withoutCaller(prototype: Prototype): CallNode {
    const entry = this.entry as CallNode;
    if (prototype === entry.prototype) return entry;
    return cached(entry.callees, prototype, () =>
      this.addNode(prototype, entry, this.isLoaded(prototype) ? 0 : undefined),
    );
  }

  private addCallee(caller: CallNode, pc: number, prototype: Prototype): CallNode {
    let node: CallNode | undefined = caller;
    while (node && node.prototype !== prototype) node = node.parent;
    if ((this.script as ScriptNodes).nodes.length >= MAX_NODES) node ??= this.withoutCaller(prototype);
    node ??= this.addNode(prototype, caller, this.isLoaded(prototype) ? pc : undefined);
    caller.callees.set(prototype, node);
    return node;
  }

  private addNode(prototype: Prototype, parent: CallNode | undefined, calledAt: number | undefined): CallNode {
    const node = new CallNode(prototype, parent, calledAt);
    this.script?.nodes.push(node);
    return node;
  }

  private summarize({ nodes, runs, start }: ScriptNodes): Profile {
    // Callees come after their callers, so loaded code has passed its work on before the caller's is added up.
    for (const node of nodes.toReversed()) {
      for (const [pc, { opcode }] of node.prototype.code.entries()) {
        const count = node.counts[2 * pc];
        if (count > 0) this.add(node.workAt(pc), INSTRUCTION_UNITS[opcode] ?? 'step', count);
      }
      const { parent, calledAt } = node;
      if (parent && calledAt !== undefined) node.work.forEach((work) => void addCost(parent.workAt(calledAt), work));
    }
    const own = nodes.filter(({ calledAt }) => calledAt === undefined);
    const indexes = new Map(own.map((node, index) => [node, index]));
    const profile: Profile = {
      ...start,
      startNs: start.ns,
      runs,
      nodes: own.map((node) => describeNode(node, indexes)),
    };
    for (const { statements } of profile.nodes) for (const statement of statements) addCost(profile, statement);
    return profile;
  }
}

/** The innermost call of Lua code from a frame on, through the coroutines that resumed the running one. */
function luaFrameFrom(first: Frame | undefined): Frame | undefined {
  let thread = running.thread;
  for (let frame = first; thread; thread = thread.resumer, frame = thread?.ci) {
    for (; frame; frame = frame.previous) if (frame.isLua) return frame;
  }
  return undefined;
}

function describeNode({ prototype, parent, counts, work }: CallNode, indexes: Map<CallNode, number>): ProfileNode {
  const { code, lineinfo, name, line } = prototype;
  const costs = new Map<number, StatementCost>();
  // The test of a `for` starts where its head does, and so counts with that.
  work.forEach((cost, pc) => {
    const { start, pc: first } = statementAt(prototype, pc);
    const sum = cached(costs, start, () => ({ ...noCost(), offset: start, line: lineinfo[first], runs: 0 }));
    sum.runs = Math.max(sum.runs, counts[2 * first]);
    addCost(sum, cost);
  });
  let caller = parent;
  while (caller && !indexes.has(caller)) caller = caller.parent;
  // A loop at the very start also runs the first instruction.
  const turns = code.reduce(
    (sum, { opcode }, pc) => (opcode === Op.jump && jumpTarget(code, pc) === 0 ? sum + counts[2 * pc] : sum),
    0,
  );
  return {
    parent: caller ? (indexes.get(caller) as number) : -1,
    name,
    offset: prototype.start,
    line,
    calls: counts[0] - turns,
    statements: [...costs.values()],
  };
}
