import type { Identifier } from 'luaparse';
import { type Analysis, analyze } from '../../analysis/analyze';
import { type Variable, variablesAt } from '../../analysis/bindings';
import { pathAt, type Span } from '../../core/lua/syntax-tree';
import { toFileRange, toScriptOffset } from '../../core/script/locations';
import type { FileRange, Script } from '../../core/script/script';
import { type Token, tokenize } from '../../core/script/tokens';
import { isStandIn, mend } from './mend';

/** The tree and the types of a script, mended where it is half typed. Offsets are those of the mended script. */
export interface View {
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

const views = new WeakMap<Script, View | undefined>();
const tokenLists = new WeakMap<Script, Token[]>();

/** There is none for a script past Lua's limits. */
export function viewOf(typed: Script): View | undefined {
  if (!views.has(typed)) {
    const script = mend(typed);
    const analysis = analyze(script);
    views.set(typed, 'chunk' in analysis ? { script, typed, analysis } : undefined);
  }
  return views.get(typed);
}

export function tokensOf(script: Script): Token[] {
  const tokens = tokenLists.get(script) ?? tokenize(script.bytes);
  tokenLists.set(script, tokens);
  return tokens;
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

export function rangeIn({ script }: View, { range }: { range: Span }): FileRange {
  return toFileRange(script, ...range);
}

/** Where a byte of the script as typed is in the mended one. */
export function mendedOffset(view: View, typed: Script, byte: number): number {
  if (view.script === typed) return byte;
  const { file, start } = toFileRange(typed, byte);
  return toScriptOffset(view.script, file, start) ?? byte;
}

/** The name, or else the other token, that the cursor is in or just after. */
export function tokenAt({ script, byte }: Cursor): Token | undefined {
  const touching = tokensOf(script).filter(({ start, end }) => start <= byte && byte <= end);
  return touching.find(({ kind }) => kind === 'name') ?? touching.findLast(({ kind }) => kind !== 'symbol');
}

/** The node of a name that was typed. */
export function identifierOf(view: View, typed: Script, token: Token): Identifier | undefined {
  const node = pathAt(view.analysis.chunk, mendedOffset(view, typed, token.start) + 1).findLast(
    (candidate) => candidate.type === 'Identifier' && candidate.name === token.text,
  );
  return node?.type === 'Identifier' ? node : undefined;
}

/** The locals that can be named at a byte of the script as typed. */
export function localsAt(view: View, typed: Script, byte: number): Variable[] {
  // What mending adds at the cursor comes after it.
  const offset = byte > 0 ? mendedOffset(view, typed, byte - 1) + 1 : 0;
  return variablesAt(view.analysis.bindings, offset).filter(({ name }) => !isStandIn(name));
}
