import { toText } from '../core/bytes';
import { spellForHost } from '../core/hosts/host-edits';
import { isHostFile } from '../core/hosts/hosts';
import { parseLua } from '../core/lua/parse';
import { applyEditsToBytes, lineEndOf } from '../core/script/edits';
import { lastPassing } from '../core/script/lines';
import { sourceOf } from '../core/script/locations';
import type { Script } from '../core/script/script';
import type { Source } from '../core/script/source';
import type { Report } from './check-script';
import type { Edit } from './finding';

/** One fix can uncover the next, as syntax errors show one at a time. */
const MAX_FIX_PASSES = 100;

/** A fix's edits as they must be typed in their files, or nothing where they cannot be made safely. */
export function spellEdits(script: Script, edits: Edit[]): Edit[] | undefined {
  // Text copied from the file has U+FFFD in place of bytes that are not UTF-8.
  if (edits.length === 0 || edits.some(({ text }) => text.includes('\ufffd'))) return undefined;
  if (isHostFile(script.file)) return spellForHost(script, edits);
  return edits.map(({ range, text }) => ({
    range,
    text: text.replace(/\r?\n/g, lineEndOf(sourceOf(script, range.file)?.text ?? '')),
  }));
}

/** The certain fixes that stay within one file and do not touch each other. */
function chooseFixes(file: string, reports: Report[]): Edit[][] {
  const chosen: Edit[][] = [];
  const taken: Edit['range'][] = [];
  const slot = (offset: number): number =>
    lastPassing(taken.length + 1, (at) => at === 0 || taken[at - 1].start <= offset);
  const isFree = ({ range }: Edit): boolean => range.file === file && !(taken[slot(range.end) - 1]?.end >= range.start);
  for (const { script, fixes } of reports) {
    const fix = fixes.find(({ certain }) => certain);
    const edits = fix?.edits.every(isFree) ? spellEdits(script, fix.edits) : undefined;
    if (!edits) continue;
    chosen.push(edits);
    for (const { range } of edits) taken.splice(slot(range.start), 0, range);
  }
  return chosen;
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
    const fixes = chooseFixes(source.path, await lint(source.text));
    const bytes = applyEditsToBytes(source, fixes.flat());
    const fixed = { ...source, bytes, text: toText(bytes) };
    if (bytes === source.bytes || (!isLua(fixed) && isLua(source))) break;
    source = fixed;
    count += fixes.length;
  }
  return { source, count };
}
