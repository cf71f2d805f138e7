// Shows each line's share of a profile beside the code, until the code changes or another run ends.
import * as vscode from 'vscode';
import { count } from '../../core/display';
import { describeCommands } from '../../core/profile/format-profile';
import { formatMs, type Profile } from '../../core/profile/profile';
import { formatShare, type LineCost, profileLines } from '../../core/profile/report';
import type { Script } from '../../core/script/script';
import { fileOf } from '../documents';

/** A line with this share of the time stands out. */
const COSTLY_SHARE = 0.2;

const SHARE_WIDTH = '100%'.length;
const NO_BREAK_SPACE = '\u00a0';

/** The share goes before the line, where a narrow editor cannot cut it off. Other lines get as much room, to stay aligned. */
function markOf({ range }: vscode.TextLine, cost: LineCost | undefined, profile: Profile): vscode.DecorationOptions {
  const before = { contentText: (cost ? formatShare(cost, profile) : '').padStart(SHARE_WIDTH, NO_BREAK_SPACE) };
  if (!cost) return { range, renderOptions: { before } };
  const parts = [`${formatMs(cost.ns)} ms`, count(cost.runs, 'run'), ...describeCommands(cost)];
  return { range, renderOptions: { before, after: { contentText: parts.filter((part) => part !== '').join(' · ') } } };
}

/** Disposing of the result takes the marks away. */
export function markLines(profile: Profile, script: Script): vscode.Disposable {
  const { createTextEditorDecorationType } = vscode.window;
  const inColor = (color: vscode.ThemeColor): vscode.DecorationRenderOptions => ({
    before: { color, margin: '0 1em 0 0' },
    after: { color, margin: '0 0 0 2em' },
  });
  const warning = new vscode.ThemeColor('editorWarning.foreground');
  const usual = createTextEditorDecorationType(inColor(new vscode.ThemeColor('editorCodeLens.foreground')));
  const costly = createTextEditorDecorationType({ ...inColor(warning), overviewRulerColor: warning });
  const lines = profileLines(profile.nodes, script);
  const lineEnds = /\r\n?/g;

  function mark(editor: vscode.TextEditor): void {
    const { document } = editor;
    const file = fileOf(document.uri);
    const source = script.sources.find(({ path }) => path === file);
    const isAsRun = source?.text.replace(lineEnds, '\n') === document.getText().replace(lineEnds, '\n');
    const own = isAsRun ? lines.filter(({ location }) => location.file === file) : [];
    const byLine = new Map(own.map((cost) => [cost.location.line - 1, cost]));
    const marks: Record<'costly' | 'usual', vscode.DecorationOptions[]> = { costly: [], usual: [] };
    for (let line = 0; own.length > 0 && line < document.lineCount; line++) {
      const cost = byLine.get(line);
      marks[cost && cost.ns >= COSTLY_SHARE * profile.ns ? 'costly' : 'usual'].push(
        markOf(document.lineAt(line), cost, profile),
      );
    }
    editor.setDecorations(costly, marks.costly);
    editor.setDecorations(usual, marks.usual);
  }

  vscode.window.visibleTextEditors.forEach(mark);
  return vscode.Disposable.from(
    usual,
    costly,
    vscode.window.onDidChangeVisibleTextEditors((editors) => editors.forEach(mark)),
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      if (!script.sources.some(({ path }) => path === fileOf(document.uri))) return;
      vscode.window.visibleTextEditors.filter((editor) => editor.document === document).forEach(mark);
    }),
  );
}
