import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import { currentEditor } from '../documents';
import { reportErrors } from '../messages';
import type { Action, Markup } from './markup';

export interface Page {
  title: string;
  body: Markup;
  onAction(action: Action): unknown;
}

export interface Form<Answer> {
  title: string;
  render(): Markup;
  /** Handles each button but `cancel`. An answer ends the form; with none it is rendered again. */
  onAction(action: Action): Answer | undefined | Promise<Answer | undefined>;
}

interface OpenForm {
  form: Form<unknown>;
  resolve(answer: unknown): void;
  /** An answered form stays in view, and takes no input, until a page takes its place. */
  answered: boolean;
}

type Message = { ready: true } | (Action & { version: number });

/** The one webview beside the editor. It shows a page, such as a result, or a form that covers the page. */
export class Panel implements vscode.Disposable {
  private webviewPanel?: vscode.WebviewPanel;
  private page?: Page;
  private open?: OpenForm;
  /** Counts renderings, so that a click on one that has just been replaced does nothing. */
  private version = 0;

  constructor(private readonly media: vscode.Uri) {}

  /** Whether the focus is in a page, and not in a form that covers it. */
  get isPageActive(): boolean {
    return !this.open && !!this.webviewPanel?.active;
  }

  /** Leaves the focus where it is. A form that the user is filling in stays on top. */
  show(page: Page): void {
    this.page = page;
    if (this.open?.answered) this.open = undefined;
    if (!this.open) this.reveal(false);
  }

  /** Shows a form, with the focus in it. It gives nothing where the user cancels. */
  ask<Answer>(form: Form<Answer>): Promise<Answer | undefined> {
    this.open?.resolve(undefined);
    return new Promise<unknown>((resolve) => {
      this.open = { form, resolve, answered: false };
      this.reveal(true);
    }) as Promise<Answer | undefined>;
  }

  /** Gives up a form that was left open, so that it does not hide what the user has asked for since. */
  cancelForm(): void {
    if (this.open && !this.open.answered) {
      this.open.answered = true;
      this.open.resolve(undefined);
    }
  }

  /** Takes an answered form away, for the page that it covered. With no page, the panel closes. */
  dropForm(): void {
    if (!this.open?.answered) return;
    this.open = undefined;
    if (this.page) this.render();
    else this.dispose();
  }

  dispose(): void {
    this.webviewPanel?.dispose();
  }

  private reveal(focus: boolean): void {
    // The panel must not cover the script, which need not be in the active group.
    const scriptColumn = currentEditor()?.viewColumn;
    const beside = scriptColumn ? scriptColumn + 1 : vscode.ViewColumn.Beside;
    const { webviewPanel: shown } = this;
    if (!shown) this.webviewPanel = this.create(beside, focus);
    else if (focus || !shown.visible)
      shown.reveal(shown.viewColumn === scriptColumn ? beside : shown.viewColumn, !focus);
    this.render();
  }

  private render(): void {
    const { webviewPanel, open, page } = this;
    if (!webviewPanel) return;
    webviewPanel.title = (open?.form ?? page)?.title ?? '';
    webviewPanel.webview.postMessage({ version: ++this.version, body: open ? open.form.render() : page?.body });
  }

  private async act(action: Action): Promise<void> {
    const { open } = this;
    if (!open) return void (await this.page?.onAction(action));
    if (open.answered) return;
    const cancelled = action.name === 'cancel';
    const answer = cancelled ? undefined : await open.form.onAction(action);
    if (open !== this.open || open.answered) return;
    if (answer === undefined && !cancelled) return this.render();
    open.answered = true;
    this.webviewPanel?.webview.postMessage({ answered: true });
    // Back in the editor, the next run is one key away, and the next file does not open over the panel.
    const editor = currentEditor();
    if (editor?.viewColumn) await vscode.window.showTextDocument(editor.document, editor.viewColumn);
    open.resolve(answer);
    if (cancelled) this.dropForm();
  }

  private create(viewColumn: vscode.ViewColumn, focus: boolean): vscode.WebviewPanel {
    const panel = vscode.window.createWebviewPanel(
      'redisLua.panel',
      'Redis Lua',
      { viewColumn, preserveFocus: !focus },
      // The context holds what has been typed into a form.
      { enableScripts: true, enableFindWidget: true, retainContextWhenHidden: true, localResourceRoots: [this.media] },
    );
    panel.iconPath = vscode.Uri.joinPath(this.media, 'icon.png');
    panel.webview.html = shell(panel.webview, this.media);
    panel.webview.onDidReceiveMessage((message: Message) => {
      if ('ready' in message) this.render();
      else if (message.version === this.version) reportErrors(() => this.act(message));
    });
    panel.onDidDispose(() => {
      this.open?.resolve(undefined);
      this.webviewPanel = this.page = this.open = undefined;
    });
    return panel;
  }
}

function shell(webview: vscode.Webview, media: vscode.Uri): string {
  const nonce = randomUUID();
  const link = (name: string): vscode.Uri => webview.asWebviewUri(vscode.Uri.joinPath(media, name));
  const policy = `default-src 'none'; base-uri 'none'; form-action 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'`;
  return `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="UTF-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<link rel="stylesheet" href="${link('panel.css')}">
<title>Redis Lua</title>
</head>
<body><main></main><script nonce="${nonce}" src="${link('panel.js')}"></script></body>
</html>`;
}
