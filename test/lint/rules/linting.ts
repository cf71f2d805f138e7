import { expect } from 'vitest';
import { toBytes } from '../../../core/bytes';
import { splitLines } from '../../../core/script/lines';
import { scriptFromBytes } from '../../../core/script/load';
import type { Fix, LintOptions } from '../../../lint/finding';
import { lintScript } from '../../../lint/lint-script';

/** The findings in a source, each with its line. */
export function lint(source: string, options?: LintOptions) {
  return lintScript(scriptFromBytes(toBytes(source), 'script.lua'), options).map((finding) => ({
    ...finding,
    line: splitLines(source.slice(0, finding.range.start)).length,
  }));
}

/** The lines on which one rule reports. */
export function linesOf(rule: string, source: string, options?: LintOptions) {
  return [...new Set(lint(source, options).flatMap((finding) => (finding.rule === rule ? [finding.line] : [])))];
}

/** The rule reports on just these lines. With none, the script has no error or warning but those that `also` names. */
export function expectLabels({ rule, source, lines, project = {}, also = [] as string[] }) {
  expect(linesOf(rule, source, project)).toEqual(lines);
  if (lines.length > 0) return;
  const others = lint(source, project).filter(({ severity }) => severity !== 'hint');
  expect([...new Set(others.map((finding) => finding.rule))].sort()).toEqual(also);
}

export function applyFix(source: string, { edits }: Fix) {
  return edits
    .toSorted((a, b) => a.range.start - b.range.start)
    .reduceRight((text, edit) => text.slice(0, edit.range.start) + edit.text + text.slice(edit.range.end), source);
}
