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

function markOf(line: LineCost, profile: Profile, document: vscode.TextDocument): vscode.DecorationOptions {
  const { end } = document.lineAt(line.location.line - 1).range;
  const share = formatShare(line, profile);
  const [commands] = describeCommands(line);
  const contentText = [share, count(line.runs, 'run'), commands].filter((part) => part !== '').join(' · ');
  const details = [
    `Estimated time on Redis: ${formatMs(line.ns)} ms`,
    count(line.runs, 'run'),
    ...describeCommands(line),
  ];
  const hoverMessage = details.filter((part) => part !== '').join(', ');
  return { range: new vscode.Range(end, end), hoverMessage, renderOptions: { after: { contentText } } };
}

/** Disposing of the result takes the marks away. */
export function markLines(profile: Profile, script: Script): vscode.Disposable {
  const { createTextEditorDecorationType } = vscode.window;
  const margin = '0 0 0 2em';
  const usual = createTextEditorDecorationType({
    after: { margin, color: new vscode.ThemeColor('editorCodeLens.foreground') },
  });
  const color = new vscode.ThemeColor('editorWarning.foreground');
  const costly = createTextEditorDecorationType({
    after: { margin, color, fontWeight: 'bold' },
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor('editor.rangeHighlightBackground'),
    overviewRulerColor: color,
  });
  const lines = profileLines(profile.nodes, script);
  const isCostly = ({ ns }: LineCost): boolean => ns >= COSTLY_SHARE * profile.ns;
  const lineEnds = /\r\n?/g;

  function mark(editor: vscode.TextEditor): void {
    const { document } = editor;
    const file = fileOf(document.uri);
    const source = script.sources.find(({ path }) => path === file);
    const isAsRun = source?.text.replace(lineEnds, '\n') === document.getText().replace(lineEnds, '\n');
    const own = isAsRun ? lines.filter(({ location }) => location.file === file) : [];
    const marks = (chosen: LineCost[]): vscode.DecorationOptions[] =>
      chosen.map((line) => markOf(line, profile, document));
    editor.setDecorations(costly, marks(own.filter(isCostly)));
    editor.setDecorations(usual, marks(own.filter((line) => !isCostly(line))));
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
