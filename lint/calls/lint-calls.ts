// Runs the rules that are about a host program's own code: its calls of scripts, and what it pastes into them.
import type { HostUses } from '../../core/hosts/calls/call';
import { emptyScript } from '../../core/script/assemble';
import type { FileRange, Script } from '../../core/script/script';
import type { LintOptions, Report } from '../finding';
import type { HostContext } from '../rules/rule';
import { RULES } from '../rules/rules';
import { isSilencedInHost, readSuppressions } from '../suppression';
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
