import { hasUnknownStatements } from '../core/hosts/holes';
import { parseLua } from '../core/lua/parse';
import type { Project } from '../core/project/project';
import { isLuaFile } from '../core/project/project-index';
import { type DocumentedInput, readHeader } from '../core/script/header';
import { toFileRange } from '../core/script/locations';
import type { FileRange, Script } from '../core/script/script';
import { isFile, type ReadText } from '../core/script/source';
import { tokenize } from '../core/script/tokens';
import type { DeclaredInputs, Finding } from './finding';
import { lintScript } from './lint-script';

/** A finding, and the script that it was found in. */
export interface Report extends Finding {
  script: Script;
}

/** Its fixes are still offered, but never applied unseen. */
export function withUncertainFixes(report: Report): Report {
  return { ...report, fixes: report.fixes.map((fix) => ({ ...fix, certain: false })) };
}

/** Lints a script with its project's settings, against its header comment and its case file. */
export async function checkScript(script: Script, project: Project, read?: ReadText): Promise<Report[]> {
  // The YAML parser is loaded only for a script that has cases.
  const hasCases =
    isLuaFile(script.file) && ['yaml', 'yml'].some((ending) => isFile(`${script.file.slice(0, -3)}test.${ending}`));
  const cases = hasCases ? (await import('./case-inputs')).caseInputs(script.file, read) : undefined;
  const findings = lintScript(script, {
    target: project.target,
    rules: project.rules,
    inputs: { header: headerInputs(script), cases },
  });
  const problems = script.problems.map(
    (problem): Finding => ({ ...problem, rule: 'syntax', severity: 'error', fixes: [] }),
  );
  return [...problems, ...withoutGuesses(script, findings)].map((finding) => ({ script, ...finding }));
}

/** A header states a number of inputs only where it lists them: a sentence that mentions one does not. */
function headerInputs(script: Script): DeclaredInputs {
  const header = readHeader(script);
  const highest = (table: DocumentedInput['table']): number | undefined => {
    const inputs = header.filter((input) => input.table === table);
    const isList = inputs.some(({ name }) => name) && !inputs.some(({ variadic }) => variadic);
    return isList ? inputs.reduce((most, { index }) => Math.max(most, index), 0) : undefined;
  };
  return { source: 'the header comment', keys: highest('KEYS'), args: highest('ARGV') };
}

/** The rules that need to see every statement of a script. */
const NEEDS_ALL_STATEMENTS = new Set(['undefined-global', 'global-write', 'function-library']);
/** The rules that need to see every use of a name. */
const NEEDS_ALL_USES = new Set(['unused-local', 'input-mismatch']);
/** The rules that count a call's arguments, of which a hole may be several. */
const NEEDS_ALL_ARGUMENTS = new Set(['wrong-arity', 'invalid-argument']);

/** Drops what may be untrue once the host program has filled in the holes. */
function withoutGuesses(script: Script, findings: Finding[]): Finding[] {
  if (findings.length === 0 || script.segments.every(({ kind }) => kind !== 'hole')) return findings;
  const parsed = parseLua(script.bytes);
  if ('problem' in parsed) return [];
  const tokens = tokenize(script.bytes).filter(({ text }) => text.includes('__hole'));
  const unknown = tokens.map(({ start, end }) => toFileRange(script, start, end));
  const names = tokens.filter(({ kind }) => kind === 'name');
  const openCalls = parsed.calls
    .filter(({ range }) => names.some(({ start }) => range[0] <= start && start < range[1]))
    .map(({ range }) => toFileRange(script, ...range));
  const isPart = hasUnknownStatements(script);
  return findings
    .filter(({ rule, severity, range }) => {
      const holds = (outer: FileRange): boolean => outer.start <= range.start && range.end <= outer.end;
      if (isPart && NEEDS_ALL_STATEMENTS.has(rule)) return false;
      if ((isPart || names.length > 0) && NEEDS_ALL_USES.has(rule)) return false;
      if (rule === 'keys-index' && severity === 'hint') return false;
      return !unknown.some(holds) && !(NEEDS_ALL_ARGUMENTS.has(rule) && openCalls.some(holds));
    })
    .map((finding) => ({
      ...finding,
      message: finding.message.replace(/__hole\d+/g, '…'),
      fixes: finding.fixes.filter(
        ({ title, edits }) => ![title, ...edits.map(({ text }) => text)].join().includes('__hole'),
      ),
    }));
}
