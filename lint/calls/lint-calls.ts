// Runs the rules that are about a host program's own code: its calls of scripts, and what it pastes into them.
import type { HostUses } from '../../core/hosts/calls/call';
import { emptyScript } from '../../core/script/assemble';
import type { FileRange, Script, SourceFile } from '../../core/script/script';
import type { LintOptions, Report } from '../finding';
import type { HostContext } from '../rules/rule';
import { RULES } from '../rules/rules';
import { readSuppressions } from '../suppression';
import { contractOf } from './contract';

export function lintCalls(uses: HostUses, options: LintOptions): Report[] {
  const { source } = uses;
  const reports = new Map<string, Report>();
  for (const rule of RULES) {
    const level = options.rules?.[rule.id];
    if (level === 'off') continue;
    const report: HostContext['report'] = (range: FileRange, message, { script, offset, severity, fixes = [] }) => {
      const places = [range.start, ...(offset !== undefined && script.host ? [script.host.statementStart] : [])];
      if (isSilencedInHost(source, rule.id, places) || readSuppressions(script)(rule.id, script.file, offset)) return;
      // The finding is in no script's text, so its fixes are spelt as they are.
      const host: Script = { ...emptyScript(source.path), sources: [source] };
      const finding = { rule: rule.id, severity: level ?? severity ?? rule.severity, message, range, fixes };
      reports.set(`${rule.id} ${range.start} ${range.end} ${message}`, { ...finding, script: host });
    };
    rule.checkHost?.({ ...uses, options, contractOf, report });
  }
  return [...reports.values()];
}

const DIRECTIVE = /(?:\/\/|\/\*|#|--)[ \t]*redis-lua-ignore(-file)?(?![\w-])([^\r\n]*)/g;

/** Whether a comment silences a rule in the file, at the end of the line of one of these offsets, or above that line. */
function isSilencedInHost({ text }: SourceFile, rule: string, offsets: number[]): boolean {
  if (!text.includes('redis-lua-ignore')) return false;
  const lineStart = (offset: number): number => text.lastIndexOf('\n', offset - 1) + 1;
  const lines = offsets.map(lineStart);
  return [...text.matchAll(DIRECTIVE)].some(({ 0: comment, 1: wholeFile, 2: rest, index }) => {
    // A Lua comment is about its own script.
    if (
      comment.startsWith('--') ||
      !(
        rest
          .split(/\s--\s/)[0]
          .match(/[\w-]+/g)
          ?.includes(rule) ?? true
      )
    )
      return false;
    if (wholeFile) return true;
    const standsAlone = text.slice(lineStart(index), index).trim() === '';
    const end = index + comment.length;
    const next = /^(?:\s*(?:\/\/|#).*)*\s*/.exec(text.slice(end, end + 2000))?.[0].length ?? 0;
    return lines.includes(lineStart(standsAlone ? end + next : index));
  });
}
