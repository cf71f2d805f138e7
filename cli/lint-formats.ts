import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { count } from '../core/display';
import { positionIn } from '../core/script/lines';
import { sourceLines, sourceOf } from '../core/script/locations';
import { readSource } from '../core/script/source';
import type { Report, Severity } from '../lint/finding';
import { hasCertainFix } from '../lint/finding';
import { ruleSection } from '../lint/rule-links';
import { RULES } from '../lint/rules/rules';
import { version } from '../package.json';

/** A longer line is shown only around the finding. */
const MAX_EXCERPT = 160;
/** GitHub takes 1,024 characters, and escapes add some. */
const MAX_SARIF_DESCRIPTION = 950;

/** Lines and columns count from 1, and the end is just past the last character. */
interface Row {
  file: string;
  line: number;
  column: number;
  endLine: number;
  endColumn: number;
  rule: string;
  severity: Severity;
  message: string;
  lineText: string;
  fixable: boolean;
}

interface Totals {
  scripts: number;
  fixed: number;
  inBaseline: number;
}

export function toRow(report: Report, file: string): Row {
  const { script, range, rule, severity, message } = report;
  const source = sourceOf(script, range.file) ?? readSource(range.file);
  const lines = sourceLines(source);
  const { line, column } = positionIn(lines, range.start);
  const { line: endLine, column: endColumn } = positionIn(lines, range.end);
  const lineText = source.text.slice(lines[line - 1], lines[line]);

  return { file, line, column, endLine, endColumn, rule, severity, message, lineText, fixable: hasCertainFix(report) };
}

/** A file's control characters must not drive the terminal. */
const withoutControls = (text: string): string => text.replace(/(?!\t)\p{Cc}/gu, '?');

function excerpt({ line, column, endLine, endColumn, lineText }: Row): string {
  const from = lineText.length > MAX_EXCERPT ? Math.max(0, column - 1 - MAX_EXCERPT / 2) : 0;
  const shown = withoutControls(lineText.slice(from, from + MAX_EXCERPT).trimEnd());
  // Tabs stay tabs, and wide characters take two cells, so that the marks line up.
  const cells = (text: string): string =>
    /^[ -~]*$/.test(text)
      ? ' '.repeat(text.length)
      : text
          .replace(/\p{M}/gu, '')
          .replace(/\p{Emoji_Presentation}|[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}]/gu, '  ')
          .replace(/[^\t]/gu, ' ');
  const marked = shown.slice(column - 1 - from, endLine === line ? endColumn - 1 - from : undefined);
  const marks = cells(shown.slice(0, column - 1 - from)) + '^'.repeat(Math.max(1, cells(marked).length));
  const gutter = String(line).padStart(4);
  return `${gutter} | ${shown}\n${' '.repeat(gutter.length)} | ${marks}\n`;
}

function text(rows: Row[], { scripts, fixed, inBaseline }: Totals): string {
  const findings = rows.map(
    (row) =>
      `${withoutControls(`${row.file}:${row.line}:${row.column}: ${row.severity}: ${row.message} [${row.rule}]`)}\n${excerpt(row)}\n`,
  );
  const counts = (['error', 'warning', 'hint'] as const).flatMap((severity) => {
    const { length } = rows.filter((row) => row.severity === severity);
    return length > 0 ? count(length, severity) : [];
  });
  const fixable = rows.filter((row) => row.fixable).length;
  const summary = [
    fixed > 0 && `Fixed ${count(fixed, 'problem')}.`,
    scripts === 0 ? 'No Redis scripts found.' : `${counts.join(', ') || 'No problems'} in ${count(scripts, 'script')}.`,
    fixable > 0 && fixed === 0 && `${fixable} can be fixed with --fix.`,
    inBaseline > 0 && `${count(inBaseline, 'finding')} in the baseline.`,
  ];
  return `${findings.join('')}${summary.filter(Boolean).join(' ')}\n`;
}

function json(rows: Row[]): string {
  return `${JSON.stringify(
    rows.map(({ lineText, fixable, ...row }) => row),
    null,
    2,
  )}\n`;
}

/** Workflow commands, which GitHub Actions shows as annotations. */
function github(rows: Row[]): string {
  const data = (value: string): string => value.replace(/[%\r\n]/g, encodeURIComponent);
  const property = (value: string): string => data(value).replace(/[:,]/g, encodeURIComponent);
  const lines = rows.map(({ file, line, column, endLine, endColumn, rule, severity, message }) => {
    // GitHub takes columns only for a finding on one line.
    const columns = endLine === line ? `,col=${column},endColumn=${endColumn}` : '';
    const place = `file=${property(file.replaceAll(path.sep, '/'))},line=${line}${columns},endLine=${endLine}`;
    return `::${severity === 'hint' ? 'notice' : severity} ${place},title=${rule}::${data(message)}\n`;
  });
  return lines.join('');
}

function sarif(rows: Row[]): string {
  const level = (severity: Severity): string => (severity === 'hint' ? 'note' : severity);
  const uri = (file: string): string =>
    path.isAbsolute(file) ? pathToFileURL(file).href : file.split(path.sep).map(encodeURIComponent).join('/');
  // In SARIF's text, `{0}` is a placeholder and `[a](b)` is a link.
  const plain = (words: string): object => ({ text: words.replace(/[{}]/g, '$&$&').replaceAll('](', '\\](') });
  const rules = RULES.map(({ id, severity, summary }) => {
    const markdown = ruleSection(id) ?? summary;
    const description = markdown.split('\n\n')[0].replace(/^(Error|Warning|Hint)\. /, '');
    return {
      id,
      shortDescription: plain(summary),
      fullDescription: plain(description.replaceAll('\n', ' ').slice(0, MAX_SARIF_DESCRIPTION)),
      help: { text: markdown.replace(/^```.*\n?/gm, ''), markdown },
      defaultConfiguration: { level: level(severity) },
    };
  });
  const results = rows.map(({ file, line, column, endLine, endColumn, rule, severity, message }) => {
    const region = { startLine: line, startColumn: column, endLine, endColumn };
    const locations = [{ physicalLocation: { artifactLocation: { uri: uri(file) }, region } }];
    return { ruleId: rule, level: level(severity), message: plain(message), locations };
  });
  const run = { tool: { driver: { name: 'redis-lua', version, rules } }, columnKind: 'utf16CodeUnits', results };
  const log = { $schema: 'https://json.schemastore.org/sarif-2.1.0.json', version: '2.1.0', runs: [run] };
  return `${JSON.stringify(log, null, 2)}\n`;
}

export const FORMATS = { text, json, sarif, github };

export type LintFormat = keyof typeof FORMATS;
