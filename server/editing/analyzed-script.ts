import type { Identifier, Node } from 'luaparse';
import { type Analysis, analyze } from '../../analysis/analyze';
import { type Variable, variablesAt } from '../../analysis/bindings';
import { cached } from '../../core/cached';
import { pathAt, type Span } from '../../core/lua/syntax-tree';
import { toFileRange, toScriptOffset, touchesHole } from '../../core/script/locations';
import type { FileRange, Script } from '../../core/script/script';
import { type Token, tokenize } from '../../core/script/tokens';
import { GAP, makeParsable } from './parsable';

/** The tree and the types of a script, made parsable where it is half typed. Offsets are those of the parsable script. */
export interface AnalyzedScript {
  script: Script;
  typed: Script;
  analysis: Analysis;
}

/** A place in a script as it is typed. */
export interface Cursor {
  script: Script;
  file: string;
  /** In the file's text. */
  offset: number;
  /** In the script's bytes. */
  byte: number;
}

const analyzedScripts = new WeakMap<Script, AnalyzedScript | undefined>();
const tokenLists = new WeakMap<Script, Token[]>();

/** There is none for a script past Lua's limits. */
export function analyzedScript(typed: Script): AnalyzedScript | undefined {
  if (!analyzedScripts.has(typed)) {
    const script = makeParsable(typed);
    const analysis = analyze(script);
    analyzedScripts.set(typed, 'chunk' in analysis ? { script, typed, analysis } : undefined);
  }
  return analyzedScripts.get(typed);
}

export function tokensOf(script: Script): Token[] {
  return cached(tokenLists, script, () => tokenize(script.bytes));
}

/** The first of the scripts that holds an offset of a file. */
export function cursorIn(scripts: Script[], file: string, offset: number): Cursor | undefined {
  for (const script of scripts) {
    const byte = toScriptOffset(script, file, offset);
    const inHole = script.segments.some(
      ({ kind, source }) => kind === 'hole' && source.start < offset && offset < source.end,
    );
    if (byte !== undefined && !inHole) return { script, file, offset, byte };
  }
  return undefined;
}

export function rangeIn({ script }: AnalyzedScript, { range }: { range: Span }): FileRange {
  return toFileRange(script, ...range);
}

/** Where a byte of the script as typed is in the parsable one. */
export function parsableOffset(analyzed: AnalyzedScript, typed: Script, byte: number): number {
  if (analyzed.script === typed) return byte;
  const { file, start } = toFileRange(typed, byte);
  return toScriptOffset(analyzed.script, file, start) ?? byte;
}

/** Whether a name was not typed: it fills a gap, or a hole in a host string. */
export function isStandIn({ analysis }: AnalyzedScript, node: Node): boolean {
  return analysis.isHole(node) || (node.type === 'Identifier' && node.name === GAP);
}

/** The name, or else the other token, that the cursor is in or just after. A name with a hole in it is none. */
export function tokenAt({ script, byte }: Cursor): Token | undefined {
  const touching = tokensOf(script).filter(
    ({ kind, start, end }) => start <= byte && byte <= end && !(kind === 'name' && touchesHole(script, start, end)),
  );
  return touching.find(({ kind }) => kind === 'name') ?? touching.findLast(({ kind }) => kind !== 'symbol');
}

/** The node of a name that was typed. */
export function identifierOf(analyzed: AnalyzedScript, typed: Script, token: Token): Identifier | undefined {
  const node = pathAt(analyzed.analysis.chunk, parsableOffset(analyzed, typed, token.start) + 1).findLast(
    (candidate) => candidate.type === 'Identifier' && candidate.name === token.text,
  );
  return node?.type === 'Identifier' ? node : undefined;
}

/** The locals that can be named at a byte of the script as typed. */
export function localsAt(analyzed: AnalyzedScript, typed: Script, byte: number): Variable[] {
  // What is added at the cursor comes after it.
  const offset = byte > 0 ? parsableOffset(analyzed, typed, byte - 1) + 1 : 0;
  return variablesAt(analyzed.analysis.bindings, offset).filter(
    ({ declaration }) => !declaration || !isStandIn(analyzed, declaration),
  );
}
