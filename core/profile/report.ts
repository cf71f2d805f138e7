// A profile by the lines and functions of the files that a script was written in.
import { toText } from '../bytes';
import { cached } from '../cached';
import { locateSpan, sourceLines, sourceOf } from '../script/locations';
import type { Script } from '../script/script';
import type { Location } from '../user-error';
import { addCost, type Cost, noCost, type Profile, type ProfileNode } from './profile';

export interface LineCost extends Cost {
  location: Location;
  /** Of its statement that ran most often. */
  runs: number;
  /** The start of the line's text, or nothing where the source is not known. */
  code: string;
}

/** Its cost includes that of the functions that it calls. */
interface FunctionCost extends Cost {
  name: string;
  location: Location;
  calls: number;
  ownNs: number;
}

const SHOWN_CODE = 80;

/** Without its script, as when it ran by SHA1, a place is a line of the bytes. */
export function locateCode(script: Script | undefined, { offset, line }: { offset: number; line: number }): Location {
  if (!script) return { file: 'user_script', line };
  const span = locateSpan(script, offset, offset);
  return { file: span.file, line: span.line };
}

function codeAt(script: Script | undefined, { file, line }: Location): string {
  const source = script && sourceOf(script, file);
  if (!source) return '';
  const starts = sourceLines(source);
  const code = source.text
    .slice(starts[line - 1], starts[line])
    .trim()
    .replaceAll('\t', ' ');
  return code.length > SHOWN_CODE ? `${code.slice(0, SHOWN_CODE)}…` : code;
}

export function functionName({ name, line }: ProfileNode): string {
  if (name !== undefined) return toText(name);
  return line === 0 ? '(script)' : '(anonymous)';
}

function costliestFirst(first: Cost & { location: Location }, second: Cost & { location: Location }): number {
  return second.ns - first.ns || first.location.line - second.location.line;
}

/** The lines that ran, costliest first. The work of a function is on its own lines, not on the line that calls it. */
export function profileLines(nodes: ProfileNode[], script: Script | undefined): LineCost[] {
  const lines = new Map<string, LineCost>();
  const runs = new Map<number, number>();
  for (const statement of nodes.flatMap(({ statements }) => statements)) {
    const location = locateCode(script, statement);
    const line = cached(lines, `${location.line} ${location.file}`, () => ({
      ...noCost(),
      location,
      runs: 0,
      code: codeAt(script, location),
    }));
    runs.set(statement.offset, (runs.get(statement.offset) ?? 0) + statement.runs);
    line.runs = Math.max(line.runs, runs.get(statement.offset) as number);
    addCost(line, statement);
  }
  return [...lines.values()].sort(costliestFirst);
}

/** The functions that ran, costliest first, without the script itself. */
export function profileFunctions({ nodes }: Profile, script: Script | undefined): FunctionCost[] {
  const functions = new Map<number, FunctionCost>();
  const totals = nodes.map(noCost);
  // Callees come after their callers, and no function is twice in one chain.
  for (const [index, node] of [...nodes.entries()].reverse()) {
    const own = noCost();
    for (const statement of node.statements) addCost(own, statement);
    addCost(totals[index], own);
    if (node.parent >= 0) addCost(totals[node.parent], totals[index]);
    if (node.line === 0) continue;
    const blank = (): FunctionCost => ({
      ...noCost(),
      name: functionName(node),
      location: locateCode(script, node),
      calls: 0,
      ownNs: 0,
    });
    const entry = cached(functions, node.offset, blank);
    addCost(entry, totals[index]);
    entry.calls += node.calls;
    entry.ownNs += own.ns;
  }
  return [...functions.values()].sort(costliestFirst);
}

/** Such as `42%`. */
export function formatShare(part: Cost, whole: Cost): string {
  const percent = (100 * part.ns) / whole.ns;
  return percent < 1 ? '<1%' : `${Math.round(percent)}%`;
}
