import type { Variable } from '../analysis/bindings';
import { leadingRun } from '../core/binary-search';
import { type Bytes, toText } from '../core/bytes';
import { cached } from '../core/cached';
import { spellForHost } from '../core/hosts/host-edits';
import { isHostFile } from '../core/hosts/hosts';
import { parseLua } from '../core/lua/parse';
import { contains, type Span } from '../core/lua/syntax-tree';
import { applyEditsToBytes } from '../core/script/edits';
import { lineEndOf } from '../core/script/lines';
import { segmentAt, sourceOf, toFileRange } from '../core/script/locations';
import type { Script } from '../core/script/script';
import type { Source } from '../core/script/source';
import type { Edit, Fix, Report } from './finding';
import type { RuleFix } from './rules/rule';

/** One fix can uncover the next, as syntax errors show one at a time. */
const MAX_FIX_PASSES = 100;

/** The sandbox's names that fixes write. */
const SANDBOX_NAMES = new Set(['tonumber', 'tostring', 'unpack', 'redis', 'string', 'math', 'cjson', 'KEYS']);
const SANDBOX_NAME = new RegExp(`(?<![\\w.])(?:${[...SANDBOX_NAMES].join('|')})\\b`, 'g');

/** Whether a local has one of those names and holds something else, unlike `local unpack = unpack`. */
function hidesSandboxName({ name, statement, declaration, writes }: Variable): boolean {
  if (!SANDBOX_NAMES.has(name)) return false;
  const init =
    statement.type === 'LocalStatement' && declaration && statement.init[statement.variables.indexOf(declaration)];
  return !(init && init.type === 'Identifier' && init.name === name && !init.binding && writes.length === 0);
}

/** Keeps new text from running into a neighbouring word, as in `~= 0then`. */
function spaced(bytes: Bytes, [start, end]: Span, text: Bytes): Bytes {
  const gap = (pair: string): string => (/^\w\w$/.test(pair) ? ' ' : '');
  return gap(bytes.charAt(start - 1) + text.charAt(0)) + text + gap(text.slice(-1) + bytes.charAt(end));
}

/**
 * Gives the function that turns a rule's fix into edits of files. There are none where the text does not stand in
 * its file just as Lua reads it, or where a local hides a name that the fix writes.
 */
export function fixPlacer(script: Script, variables: Variable[]): (fix: RuleFix) => Fix | undefined {
  let hiding: Variable[] | undefined;
  return ({ title, certain, edits, inString }) => {
    hiding ??= variables.filter(hidesSandboxName);
    const placed: Edit[] = [];
    for (const [span, text] of edits) {
      const [start, end] = span;
      const names: string[] = text.match(SANDBOX_NAME) ?? [];
      if (hiding.some(({ name, scope }) => names.includes(name) && contains(scope, span))) return undefined;
      const segment = segmentAt(script, start);
      const before = start === end && segment?.kind !== 'copy' ? segmentAt(script, start - 1) : segment;
      if (before?.kind !== 'copy' || end > before.end) return undefined;
      const { file, end: last } = before.source;
      placed.push({
        range: start === before.end ? { file, start: last, end: last } : toFileRange(script, start, end),
        text: toText(inString ? text : spaced(script.bytes, span, text)),
      });
    }
    return { title, certain, edits: placed };
  };
}

/** Edits as they must be typed in their files, or nothing where they cannot be made safely. */
export function spellEdits(script: Script, edits: Edit[]): Edit[] | undefined {
  // Text copied from the file has U+FFFD in place of bytes that are not UTF-8.
  if (edits.length === 0 || edits.some(({ text }) => text.includes('\ufffd'))) return undefined;
  if (script.host) return spellForHost(script, edits);
  return edits.map(({ range, text }) => ({
    range,
    text: text.replace(/\r?\n/g, () => lineEndOf(sourceOf(script, range.file)?.text ?? '')),
  }));
}

/** The certain fixes that stay within one file and do not touch each other, by script. */
function chooseFixes(file: string, reports: Report[]): Map<Script, Edit[][]> {
  const chosen = new Map<Script, Edit[][]>();
  const taken: Edit['range'][] = [];
  const slot = (offset: number): number => leadingRun(taken, ({ start }) => start <= offset);
  const isFree = ({ range }: Edit): boolean => range.file === file && !(taken[slot(range.end) - 1]?.end >= range.start);
  for (const { script, fixes } of reports) {
    const edits = fixes.find(({ certain }) => certain)?.edits;
    if (!edits?.length || !edits.every(isFree)) continue;
    cached(chosen, script, () => []).push(edits);
    for (const { range } of edits) taken.splice(slot(range.start), 0, range);
  }
  return chosen;
}

/** Spelling for a host reads its whole file again, so fixes are spelt together, and in halves only where that fails. */
function spellFixes(script: Script, fixes: Edit[][]): { edits: Edit[]; count: number }[] {
  const edits = spellEdits(script, fixes.flat());
  if (edits) return [{ edits, count: fixes.length }];
  const half = fixes.length >> 1;
  return half === 0 ? [] : [fixes.slice(0, half), fixes.slice(half)].flatMap((part) => spellFixes(script, part));
}

/** Applies certain fixes until none is left. `lint` gives the reports for the file with a given text. */
export async function fixAll(
  original: Source,
  lint: (text: string) => Promise<Report[]>,
): Promise<{ source: Source; count: number }> {
  const isLua = ({ path, bytes }: Source): boolean => !isHostFile(path) && !('problem' in parseLua(bytes));
  let source = original;
  let count = 0;
  for (let pass = 0; pass < MAX_FIX_PASSES; pass++) {
    const chosen = chooseFixes(source.path, await lint(source.text));
    const batches = [...chosen].flatMap(([script, fixes]) => spellFixes(script, fixes));
    const bytes = applyEditsToBytes(
      source,
      batches.flatMap(({ edits }) => edits),
    );
    const fixed = { ...source, bytes, text: toText(bytes) };
    if (bytes === source.bytes || (!isLua(fixed) && isLua(source))) break;
    source = fixed;
    for (const batch of batches) count += batch.count;
  }
  return { source, count };
}
