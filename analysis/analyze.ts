import type { Node } from 'luaparse';
import type { Bytes } from '../core/bytes';
import { type ParsedLua, parseLua, TOO_DEEP } from '../core/lua/parse';
import type { SyntaxProblem } from '../core/lua/syntax-errors';
import { touchesHole } from '../core/script/locations';
import type { Script } from '../core/script/script';
import { isLibrary, parseShebang } from '../core/script/shebang';
import { bind } from './bind';
import type { Bindings } from './bindings';
import { newBlock } from './blocks';
import { type Flow, newFrame } from './flow';
import { runCallbacks, runUncalled } from './registration';
import { runBlock } from './statements';
import { Store } from './store';
import { inputTable, tableValue } from './tables';
import { noUses, type Uses } from './uses';
import { constant, listOf, newCell, type Table, type Value } from './value';

/**
 * These keep time linear in a script's size: the bytes of function bodies followed, and the changes copied at
 * branches, for each byte of source. Past them, values are not known, and so nothing is said of them.
 */
const CALL_BUDGET_PER_BYTE = 4;
const MERGE_BUDGET_PER_BYTE = 8;
const BASE_BUDGET = 200_000;

export interface Analysis extends ParsedLua {
  bytes: Bytes;
  bindings: Bindings;
  uses: Uses;
  isLibrary: boolean;
  inputs: Flow['inputs'];
  /** The tables of inputs that are used other than by constant index. */
  ranged: ReadonlySet<Table>;
  /** Whether a node holds text that a host program fills in. */
  isHole(node: Node): boolean;
  /** What an expression or a declared name may be. Nothing for code that cannot be reached. */
  valueOf(node: Node): Value | undefined;
}

/**
 * Parses, binds and follows the flow of a script. `keepValues` is for `valueOf`, which linting does not need. With
 * `functionName`, only that function of a library runs.
 */
export function analyze(
  script: Script,
  keepValues = true,
  functionName?: Bytes,
): Analysis | { problem: SyntaxProblem } {
  const { bytes } = script;
  const parsed = parseLua(bytes);
  if ('problem' in parsed) return parsed;
  const { chunk } = parsed;
  const bindings = bind(chunk, bytes);
  if (bindings.problem) return { problem: bindings.problem };
  const hasHoles = script.segments.some(({ kind }) => kind === 'hole');
  const library = isLibrary(bytes);
  const inputs = { KEYS: inputTable('keys', chunk), ARGV: inputTable('argv', chunk) };
  const block = newBlock('call', chunk);
  const flow: Flow = {
    bytes,
    bindings,
    calls: parsed.calls,
    store: new Store(BASE_BUDGET + MERGE_BUDGET_PER_BYTE * bytes.length),
    uses: noUses(),
    isHole: hasHoles ? ({ range }) => touchesHole(script, range[0], range[1]) : () => false,
    values: keepValues ? new Map() : undefined,
    inputs,
    inputValues: { KEYS: tableValue(inputs.KEYS), ARGV: tableValue(inputs.ARGV) },
    ranged: new Set(),
    fieldNames: new Map(),
    keyFacts: new Map(),
    hashWrites: undefined,
    protocol: newCell(constant(2)),
    functions: new Map(),
    callBudget: BASE_BUDGET + CALL_BUDGET_PER_BYTE * bytes.length,
    frame: newFrame(chunk, undefined, listOf([]), 0, block, { replies: !library }),
    block,
    scans: 0,
    unknownWrites: 0,
    phase: library ? 'load' : 'script',
    readOnly: parseShebang(bytes)?.flags.includes('no-writes') ?? false,
    reachable: true,
    isFirstPass: false,
  };
  try {
    runBlock(flow, chunk.body);
    flow.frame.running = false;
    runCallbacks(flow, functionName);
    if (functionName === undefined) runUncalled(flow);
  } catch (error) {
    // Each limit is safe alone, but deep expressions within deep calls can still fill the stack.
    if (error instanceof RangeError) return { problem: { span: [0, 0], message: TOO_DEEP } };
    throw error;
  }
  const { uses, ranged, isHole, values } = flow;
  return {
    chunk,
    comments: parsed.comments,
    strings: parsed.strings,
    calls: parsed.calls,
    bytes,
    bindings,
    uses,
    isLibrary: library,
    inputs,
    ranged,
    isHole,
    valueOf: (node) => values?.get(node),
  };
}
