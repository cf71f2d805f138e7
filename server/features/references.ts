import path from 'node:path';
import type { Identifier } from 'luaparse';
import { type Variable, variablesAt } from '../../analysis/bindings';
import { toBytes } from '../../core/bytes';
import { hasUnknownStatements } from '../../core/hosts/holes';
import { findIncludes, resolveFragment } from '../../core/script/includes';
import { lineStarts, positionIn } from '../../core/script/lines';
import { sourceLines } from '../../core/script/locations';
import type { FileRange, Script, SourceFile } from '../../core/script/script';
import { isFile } from '../../core/script/source';
import { KEYWORDS } from '../../core/script/tokens';
import { UserError } from '../../core/user-error';
import {
  type AnalyzedScript,
  analyzedScript,
  type Cursor,
  identifierOf,
  rangeIn,
  tokenAt,
  tokensOf,
} from '../editing/analyzed-script';

/** A local, in one of the scripts that hold its text. */
export interface Binding {
  analyzed: AnalyzedScript;
  variable: Variable;
}

export interface Occurrence {
  analyzed: AnalyzedScript;
  range: FileRange;
  isDeclaration: boolean;
}

function nodesOf({ declaration, reads, writes }: Variable): Identifier[] {
  return [...(declaration ? [declaration] : []), ...writes, ...reads];
}

export function bindingAt(cursor: Cursor): Binding | undefined {
  const token = tokenAt(cursor);
  const analyzed = token?.kind === 'name' ? analyzedScript(cursor.script) : undefined;
  const identifier = token && analyzed && identifierOf(analyzed, cursor.script, token);
  const variable = identifier?.binding;
  return variable?.declaration && analyzed ? { analyzed, variable } : undefined;
}

/** The file that the include line at an offset names. */
export function includeAt(source: SourceFile, offset: number): string | undefined {
  const bytes = toBytes(source.text);
  const starts = lineStarts(bytes);
  const { line } = positionIn(sourceLines(source), offset);
  const request = findIncludes(bytes).find(({ start }) => positionIn(starts, start).line === line)?.request;
  const file = request && resolveFragment(path.dirname(source.path), request);
  return file && isFile(file) ? file : undefined;
}

const keyOf = ({ file, start }: FileRange): string => `${start} ${file}`;

/**
 * A name in a fragment means a local in each script that uses the fragment, and each of those may be named in
 * further fragments. This gathers them all, so that a rename leaves every script working.
 */
export function linkedBindings(first: Binding, scriptsOf: (file: string) => Script[]): Binding[] {
  const bindings = [first];
  const seen = new Set([first.variable]);
  const places = new Set<string>();
  const candidates = new Map<string, Binding[]>();
  const searched = new Set<string>();
  const named = (analyzed: AnalyzedScript | undefined): Binding[] =>
    analyzed?.analysis.bindings.variables
      .filter(({ name }) => name === first.variable.name)
      .map((variable) => ({ analyzed, variable })) ?? [];
  candidates.set(first.analyzed.script.file, named(first.analyzed));
  for (const binding of bindings) {
    for (const { range } of occurrencesOf([binding])) {
      places.add(keyOf(range));
      if (range.file === binding.analyzed.script.file || searched.has(range.file)) continue;
      searched.add(range.file);
      for (const script of scriptsOf(range.file)) {
        if (!candidates.has(script.file)) candidates.set(script.file, named(analyzedScript(script)));
      }
    }
    for (const other of [...candidates.values()].flat()) {
      if (seen.has(other.variable) || !occurrencesOf([other]).some(({ range }) => places.has(keyOf(range)))) continue;
      seen.add(other.variable);
      bindings.push(other);
    }
  }
  return bindings;
}

/** Each place once, though several scripts hold it. */
export function occurrencesOf(bindings: Binding[]): Occurrence[] {
  const occurrences = bindings.flatMap(({ analyzed, variable }) =>
    nodesOf(variable).map((node) => ({
      analyzed,
      range: rangeIn(analyzed, node),
      isDeclaration: node === variable.declaration,
    })),
  );
  return [...new Map(occurrences.map((occurrence) => [keyOf(occurrence.range), occurrence])).values()];
}

/** Throws a `UserError` where the new name would change what a script means. */
export function checkRename(bindings: Binding[], name: string): void {
  if (!/^[A-Za-z_]\w*$/.test(name) || KEYWORDS.has(name))
    throw new UserError(`"${name}" cannot be the name of a Lua variable.`);
  for (const { analyzed, variable } of bindings) {
    if (name === variable.name) return;
    if (hasUnknownStatements(analyzed.script)) {
      throw new UserError(`Part of this script is put together elsewhere, and may use "${variable.name}" too.`);
    }
    const count = (script: Script): number => tokensOf(script).filter(({ text }) => text === variable.name).length;
    if (count(analyzed.script) !== count(analyzed.typed)) {
      throw new UserError(
        `Fix the syntax errors in ${path.basename(analyzed.script.file)} first: they hide a use of "${variable.name}".`,
      );
    }
    const all = analyzed.analysis.bindings;
    const [from, to] = variable.scope;
    const outer = all.variables.filter((other) => other.name === name && other.scope[0] <= from).flatMap(nodesOf);
    const globals = all.globals.map(({ node }) => node).filter((node) => node.name === name);
    const hidesOther = [...outer, ...globals].some(({ range }) => from <= range[0] && range[0] <= to);
    const isHidden = nodesOf(variable).some(({ range }) =>
      variablesAt(all, range[0]).some((other) => other.name === name && other.scope[0] >= from),
    );
    if (hidesOther || isHidden)
      throw new UserError(`"${name}" is already in use there, in ${path.basename(analyzed.script.file)}.`);
  }
}
