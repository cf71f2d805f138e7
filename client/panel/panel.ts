import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import { currentEditor } from '../documents';
import { reportErrors } from '../messages';
import type { Action, Fields, Markup } from './markup';

export interface Page {
  title: string;
  body: Markup;
  onAction(action: Action): unknown;
}

export interface Form<Answer> {
  title: string;
  /** For an inputs form: the id of the script that it is for. */
  scriptId?: string;
  render(): Markup;
  /** Handles each action but `cancel`. An answer ends the form. With no answer, the form is rendered again. */
  onAction(action: Action): Answer | undefined | Promise<Answer | undefined>;
}

interface OpenForm {
  form: Form<unknown>;
  resolve(answer: unknown): void;
  /** An answered form stays in view, and takes no input, until a page takes its place. */
  state: 'editing' | 'submitting' | 'answered';
  /** The values in the last action. A new rendering keeps all that the user has changed since. */
  sent?: Fields;
}

type Message = { ready: true } | (Action & { screen: number });

const PANEL_TYPE = 'redisLua.panel';
/**
 * VS Code passes the focus on to a webview's content after 50 ms. It fails to where the webview has only just lost the
 * focus, as it polls for that every 250 ms. So after this time, a form that still waits for the focus takes it.
 */
const FOCUS_WAIT_MS = 350;

/** The one webview beside the editor. It shows a page, such as a result, or a form that covers the page. */
export class Panel implements vscode.Disposable {
  private webviewPanel?: vscode.WebviewPanel;
  private page?: Page;
  private open?: OpenForm;
  /** Counts the pages and forms shown, so that a click on one that has just been replaced does nothing. */
  private screen = 0;

  constructor(private readonly media: vscode.Uri) {}

  /** Whether the focus is in a page, and not in a form that covers it. */
  get isPageActive(): boolean {
    return !this.open && !!this.webviewPanel?.active;
  }

  get hasPage(): boolean {
    return this.page !== undefined;
  }

  /** The form that waits for an answer, and whether the focus is in it. */
  get waitingForm(): { scriptId?: string; isActive: boolean } | undefined {
    const { open, webviewPanel } = this;
    if (!open || open.state === 'answered') return undefined;
    return { scriptId: open.form.scriptId, isActive: !!webviewPanel?.active };
  }

  /** Leaves the focus where it is. A form that the user is filling in stays on top. */
  show(page: Page): void {
    this.page = page;
    if (this.open?.state === 'answered') this.open = undefined;
    if (!this.open) this.reveal(false);
  }

  /** Shows a form, with the focus in it. It gives nothing where the user cancels. */
  ask<Answer>(form: Form<Answer>): Promise<Answer | undefined> {
    this.open?.resolve(undefined);
    return new Promise<unknown>((resolve) => {
      this.open = { form, resolve, state: 'editing' };
      this.reveal(true);
      setTimeout(() => {
        if (this.waitingForm?.isActive) this.webviewPanel?.webview.postMessage({ kind: 'focus' });
      }, FOCUS_WAIT_MS);
    }) as Promise<Answer | undefined>;
  }

  /** Submits the open form with what is typed in it now. */
  submitForm(): void {
    this.webviewPanel?.webview.postMessage({ kind: 'submit' });
  }

  /** Cancels an open form, so that it does not hide the next result. */
  cancelForm(): void {
    if (!this.open) return;
    this.open.state = 'answered';
    this.open.resolve(undefined);
  }

  /** Removes an answered form, and shows the page that it covered. With no page, the panel closes. */
  dropForm(): void {
    if (this.open?.state !== 'answered') return;
    this.open = undefined;
    this.screen++;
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
    this.screen++;
    this.render();
  }

  private render(): void {
    const { webviewPanel, open, page } = this;
    if (!webviewPanel) return;
    webviewPanel.title = (open?.form ?? page)?.title ?? '';
    const body = open ? open.form.render() : page?.body;
    webviewPanel.webview.postMessage({ kind: 'render', screen: this.screen, body, sent: open?.sent });
  }

  private async act(action: Action): Promise<void> {
    const { open } = this;
    if (!open) return void (await this.page?.onAction(action));
    if (open.state !== 'editing') return;
    const cancelled = action.name === 'cancel';
    const answer = cancelled ? undefined : await answerOf(open, action);
    if (open !== this.open || !this.waitingForm) return;
    if (answer === undefined && !cancelled) return this.render();
    open.state = 'answered';
    this.webviewPanel?.webview.postMessage({ kind: 'answered' });
    // With the focus back in the editor, the next file does not open over the panel.
    const editor = currentEditor();
    if (editor?.viewColumn) await vscode.window.showTextDocument(editor.document, editor.viewColumn);
    open.resolve(answer);
    if (cancelled) this.dropForm();
  }

  private create(viewColumn: vscode.ViewColumn, focus: boolean): vscode.WebviewPanel {
    const panel = vscode.window.createWebviewPanel(
      PANEL_TYPE,
      'Redis Lua',
      { viewColumn, preserveFocus: !focus },
      // A hidden webview must keep what is typed in its form.
      { enableScripts: true, enableFindWidget: true, retainContextWhenHidden: true, localResourceRoots: [this.media] },
    );
    panel.iconPath = vscode.Uri.joinPath(this.media, 'icon.png');
    panel.webview.html = shell(panel.webview, this.media);
    panel.webview.onDidReceiveMessage((message: Message) => {
      if ('ready' in message) this.render();
      else if (message.screen === this.screen) reportErrors(() => this.act(message));
    });
    panel.onDidDispose(() => {
      this.open?.resolve(undefined);
      this.webviewPanel = this.page = this.open = undefined;
    });
    return panel;
  }
}

/** A second Enter must not submit the form again while the first is being handled. */
async function answerOf(open: OpenForm, action: Action): Promise<unknown> {
  const submits = action.name === 'submit';
  open.sent = action.fields;
  if (submits) open.state = 'submitting';
  try {
    return await open.form.onAction(action);
  } finally {
    if (submits && open.state === 'submitting') open.state = 'editing';
  }
}

/** A reload loses the result. Unless we close its tab, VS Code leaves an empty editor group in its place. */
export function closeRestoredPanels(): vscode.Disposable {
  return vscode.window.registerWebviewPanelSerializer(PANEL_TYPE, {
    deserializeWebviewPanel: async (panel) => panel.dispose(),
  });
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
