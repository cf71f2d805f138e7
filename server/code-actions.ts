import { type CodeAction, CodeActionKind, type CodeActionParams, type WorkspaceEdit } from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { toBytes } from '../core/bytes';
import { findHostUses } from '../core/hosts/calls/find-calls';
import { findHostScripts } from '../core/hosts/hosts';
import { withFileParameters } from '../core/hosts/parameters';
import { assembleScript } from '../core/script/assemble';
import type { Script } from '../core/script/script';
import { type ReadText, readSource, sourceFromBytes } from '../core/script/source';
import type { Edit, Report } from '../lint/finding';
import { hasCertainFix } from '../lint/finding';
import { fixAll, spellEdits } from '../lint/fixes';
import { lintScripts } from '../lint/pipeline';
import { toDiagnostic } from './diagnostics';
import { settingAction } from './features/project-setting';
import { suppressionFixes } from './features/suppression';
import type { Workspace } from './workspace';

export const FIX_ALL = `${CodeActionKind.SourceFixAll}.redisLua`;

/** A selection may hold thousands of findings, and no one picks from a longer menu. */
const MAX_REPORTS_WITH_ACTIONS = 20;

export function toWorkspaceEdit(workspace: Workspace, edits: (Edit & { script: Script })[]): WorkspaceEdit {
  const changes: WorkspaceEdit['changes'] = {};
  for (const { script, range, text } of edits) {
    const uri = workspace.uriOf(range.file);
    changes[uri] ??= [];
    changes[uri].push({ range: workspace.toRange(script, range), newText: text });
  }
  return { changes };
}

export async function codeActions(
  workspace: Workspace,
  document: TextDocument,
  { range, context }: CodeActionParams,
  allReports: Report[],
): Promise<CodeAction[]> {
  const file = workspace.fileOf(document);
  const isWanted = (kind: string): boolean =>
    context?.only?.some((wanted) => `${kind}.`.startsWith(`${wanted}.`)) ?? kind !== FIX_ALL;

  const [start, end] = [range.start, range.end].map((position) => workspace.offsetIn(document, position));
  const reports = allReports.filter((report) => report.range.file === file);
  const here = reports
    .filter((report) => report.range.start <= end && start <= report.range.end)
    .slice(0, MAX_REPORTS_WITH_ACTIONS);

  const actionsOf = (report: Report, fixes: Report['fixes']): CodeAction[] =>
    fixes.flatMap(({ title, certain, edits }) => {
      const spelled = spellEdits(report.script, edits)?.map((edit) => ({ ...edit, script: report.script }));
      if (!spelled) return [];
      const diagnostics = [toDiagnostic(workspace, report)];
      return {
        title,
        kind: CodeActionKind.QuickFix,
        diagnostics,
        isPreferred: certain,
        edit: toWorkspaceEdit(workspace, spelled),
      };
    });
  const fixAllAs = async (kind: string): Promise<CodeAction[]> => {
    const edit = await fixAllEdit(workspace, file);
    return edit ? [{ title: 'Fix all certain problems in this file', kind, edit }] : [];
  };

  const actions: CodeAction[] = [];
  if (isWanted(CodeActionKind.QuickFix)) {
    actions.push(...here.flatMap((report) => actionsOf(report, report.fixes)));
    for (const report of here) {
      if (report.setting) actions.push(settingAction(workspace, report.setting, toDiagnostic(workspace, report)));
    }
    if (here.some(hasCertainFix) && reports.filter(hasCertainFix).length > 1)
      actions.push(...(await fixAllAs(CodeActionKind.QuickFix)));
    // A menu cannot tell two actions of the same title apart.
    const firstOfRule = here.filter((report) => here.find(({ rule }) => rule === report.rule) === report);
    actions.push(...firstOfRule.flatMap((report) => actionsOf(report, suppressionFixes(report))));
  }
  if (isWanted(FIX_ALL) && reports.some(hasCertainFix)) actions.push(...(await fixAllAs(FIX_ALL)));
  return actions;
}

async function fixAllEdit(workspace: Workspace, file: string): Promise<WorkspaceEdit | undefined> {
  const { scripts, uses, project } = workspace.contentsOf(file);
  const original = sourceFromBytes(toBytes(workspace.read(file) ?? ''), file);
  const { source, count } = await fixAll(original, async (text) => {
    const read: ReadText = (other) => (other === file ? text : workspace.read(other));
    const edited = uses
      ? findHostScripts(file, text, read)
      : scripts.map((script) => withFileParameters(assembleScript(readSource(script.file, read), project, read)));
    const hostUses = uses && [findHostUses({ path: file, text }, edited, workspace.callIndex)];
    return lintScripts(edited, workspace.index, (other) => other === file, { hostUses });
  });
  if (count === 0) return undefined;
  // Whole lines, from the first that changed to the last, so that the cursor stays where it can.
  const [before, after] = [original.text, source.text].map((text) => text.split(/(?<=\n)/));
  const same = before.findIndex((line, at) => line !== after[at]);
  const first = same < 0 ? before.length : same;
  let kept = 0;
  while (kept < Math.min(before.length, after.length) - first && before.at(-1 - kept) === after.at(-1 - kept)) kept++;
  const start = before.slice(0, first).join('').length;
  const end = start + before.slice(first, before.length - kept).join('').length;
  const text = after.slice(first, after.length - kept).join('');
  return toWorkspaceEdit(workspace, [{ script: scripts[0], range: { file, start, end }, text }]);
}
