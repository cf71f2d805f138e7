import type { Case, CaseFile } from '../../core/cases/case';
import { printable } from '../../core/display';
import type { CaseResult } from '../../runner/cases/judge';
import { reportedPath } from '../report-files';
import { explain } from './explain';

const ELEMENTS = { passed: undefined, failed: 'failure', error: 'error', skipped: 'skipped', unchecked: 'skipped' };

interface Entry {
  name: string;
  line: number;
  result: CaseResult;
}

function escapeXml(text: string): string {
  return printable(text)
    .replace(/[\p{Cs}\ufffe\uffff]/gu, '\ufffd')
    .replace(/[<>&"]/g, (mark) => `&#${mark.charCodeAt(0)};`);
}

function attributes(values: Record<string, string | number>): string {
  return Object.entries(values)
    .map(([name, value]) => ` ${name}="${escapeXml(`${value}`)}"`)
    .join('');
}

function totals(entries: Entry[]): Record<string, string | number> {
  const having = (element: string): number =>
    entries.filter(({ result }) => ELEMENTS[result.status] === element).length;
  const time = seconds(entries.reduce((sum, { result }) => sum + result.elapsedMs, 0));
  return {
    tests: entries.length,
    failures: having('failure'),
    errors: having('error'),
    skipped: having('skipped'),
    time,
  };
}

function seconds(ms: number): string {
  return (ms / 1000).toFixed(3);
}

function testCaseElement({ name, line, result }: Entry, file: string): string {
  const head = `    <testcase${attributes({ name, classname: file, file, line, time: seconds(result.elapsedMs) })}`;
  const element = ELEMENTS[result.status];
  if (!element) return `${head}/>\n`;
  const message = result.status === 'unchecked' ? 'not checked: the case expects nothing' : (result.message ?? '');
  const text = element === 'skipped' ? '' : explain(result).map(escapeXml).join('\n');
  return `${head}>\n      <${element}${attributes({ message })}>${text}</${element}>\n    </testcase>\n`;
}

/** One suite for each file. A mistake in a file is a test with an error, so that CI shows it. */
export function junit(files: CaseFile[], results: ReadonlyMap<Case, CaseResult>): string {
  const suites = files.map(({ file, cases, problems }) => ({
    name: reportedPath(file),
    entries: [
      ...problems.map((problem): Entry => {
        const { line } = problem.location;
        return { name: `line ${line}`, line, result: { status: 'error', elapsedMs: 0, ...problem } };
      }),
      ...cases.flatMap((testCase) => {
        const result = results.get(testCase);
        return result ? { name: testCase.name, line: testCase.line, result } : [];
      }),
    ],
  }));
  const body = suites
    .filter(({ entries }) => entries.length > 0)
    .map(({ name, entries }) => {
      const tests = entries.map((entry) => testCaseElement(entry, name)).join('');
      return `  <testsuite${attributes({ name, ...totals(entries) })}>\n${tests}  </testsuite>\n`;
    });
  const all = attributes({ name: 'redis-lua', ...totals(suites.flatMap(({ entries }) => entries)) });
  return `<?xml version="1.0" encoding="UTF-8"?>\n<testsuites${all}>\n${body.join('')}</testsuites>\n`;
}
