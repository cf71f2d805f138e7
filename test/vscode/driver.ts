import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium, type Locator, type Page } from 'playwright-core';
import type * as vscode from 'vscode';
import { programPath } from '../support/programs';
import { type ServerOptions, startCodeServer } from './code-server';

/** Generous, as a busy machine is slow. A passing test never waits this long. Shorten it while you write a test. */
const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 90_000);
/** How long a step that may be lost, and can be repeated with no harm, is given before it is repeated. */
const REPEAT_MS = 3000;

/** VS Code focuses a webview a second time after 50 ms, and a key that is pressed meanwhile is lost. */
const REFOCUS_MS = 400;

/** For `describe`: a test fails by a wait of its own, which says what it saw. */
export const LONG = { timeout: 4 * PATIENCE_MS };

/** Parts of the workbench. */
export const selectors = {
  error: '.squiggly-error',
  warning: '.squiggly-warning',
  problems: '.markers-panel .monaco-list-row',
  hover: '.monaco-hover:not(.hidden)',
  suggestions: '.suggest-widget .monaco-list-row',
  codeLens: '.codelens-decoration a',
  editorLines: '.editor-group-container.active .view-line',
  activeTab: '.editor-group-container.active .tab.active',
  cursor: '[id="status.editor.selection"]',
  statusBar: '.statusbar-item',
  notifications: '.notification-list-item-message',
  dialog: '.monaco-dialog-box',
  quickInput: '.quick-input-widget',
  sideBarRows: '.sidebar .monaco-list-row',
  breakpoint: '.glyph-margin-widgets .codicon-debug-breakpoint',
  stopLine: '.debug-top-stack-frame-line',
  variables: '.debug-variables .monaco-list-row',
  debugConsole: '.repl .monaco-list-row',
};

export interface VsCodeOptions extends ServerOptions {
  /** Files to add to the workspace, which starts as a copy of the scripts in examples/. */
  files?: Record<string, string>;
}

export type VsCode = Awaited<ReturnType<typeof openVsCode>>;

/** Polls until `probe` gives something truthy. */
export async function until<T>(probe: () => Promise<T> | T, describe: () => string, patienceMs = PATIENCE_MS) {
  for (const end = Date.now() + patienceMs; Date.now() < end; await sleep(50)) {
    const value = await probe();
    if (value) return value;
  }
  throw new Error(`Timed out waiting for ${describe()}`);
}

/** Runs in the webview. */
function keepsFocus(field: Element, ms: number) {
  return new Promise<boolean>((resolve) => {
    field.addEventListener('blur', () => resolve(false), { once: true });
    setTimeout(() => resolve(field.matches(':focus') && document.hasFocus()), ms);
  });
}

function createWorkspace(files: Record<string, string>) {
  const folder = path.join(realpathSync(mkdtempSync(path.join(tmpdir(), 'workspace-'))), 'examples');
  cpSync(path.join(__dirname, '../../examples'), folder, {
    recursive: true,
    filter: (source) => path.basename(source) !== 'shop',
  });
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    writeFileSync(path.join(folder, name), text);
  }
  return folder;
}

/** Calls a function in the extension host, with VS Code's API. It is sent as text, so it sees only its arguments. */
function remoteControl(socketPath: string) {
  return async <Args extends unknown[], Result>(job: (api: typeof vscode, ...args: Args) => Result, ...args: Args) => {
    const sent = request({ socketPath, method: 'POST', agent: false }).end(JSON.stringify({ source: `${job}`, args }));
    const [response] = await once(sent, 'response');
    const { value, error } = (await json(response)) as { value: Awaited<Result>; error?: string };
    if (error) throw new Error(error);
    return value;
  };
}

/** What a user does in the window. Each action waits for what it needs, and none depends on where the pointer is. */
export function actions(page: Page, folder: string, api: ReturnType<typeof remoteControl>) {
  const input = page.locator('.quick-input-box input');
  const visible = (target: string | Locator) =>
    (typeof target === 'string' ? page.locator(target) : target).filter({ visible: true });
  const panel = visible('iframe.webview[src*="extensionId=redis-lua"]')
    .contentFrame()
    .locator('#active-frame')
    .contentFrame()
    .locator('body');

  /** Runs a command by its id, and waits for it to end. */
  const execute = (id: string, ...args: unknown[]) =>
    api(async ({ commands }, name, rest) => void (await commands.executeCommand(name, ...rest)), id, args);

  /** The texts of all visible matches, once one of them holds `expected`. */
  async function texts(target: string | Locator, expected: string | RegExp = '') {
    let seen: string[] = [];
    let lastSeen = seen;
    const holds = (text: string) => (typeof expected === 'string' ? text.includes(expected) : expected.test(text));
    await until(
      async () => {
        // A webview's frame may be replaced while we read it.
        const raw = await visible(target)
          .allInnerTexts()
          .catch(() => []);
        seen = raw.map((text) => text.replace(/\s+/g, ' ').trim());
        // A notification goes away by itself, so the failure names what was last there.
        if (seen.length > 0) lastSeen = seen;
        return seen.some(holds);
      },
      () => `${expected} in ${target}; saw ${JSON.stringify(lastSeen)}`,
    );
    return seen;
  }

  /** Finds an element and clicks it in one step, so that nothing can redraw or cover it between. */
  const tryClick = (selector: string, label: string | RegExp) =>
    page.evaluate(
      ([wanted, text]) => {
        const element = [...document.querySelectorAll<HTMLElement>(wanted)].find((candidate) => {
          const shown = candidate.textContent.replace(/\s+/g, ' ').trim();
          return (
            candidate.checkVisibility({ visibilityProperty: true }) &&
            (typeof text === 'string' ? shown === text : text.test(shown))
          );
        });
        if (!element) return false;
        const { x, y, width, height } = element.getBoundingClientRect();
        const at = {
          bubbles: true,
          cancelable: true,
          view: window,
          detail: 1,
          clientX: x + width / 2,
          clientY: y + height / 2,
        };
        // An editor acts when the button comes up, and anything else on the click.
        const types = element.closest('.codelens-decoration') ? ['mousedown', 'mouseup'] : ['click'];
        for (const type of types) element.dispatchEvent(new MouseEvent(type, at));
        return true;
      },
      [selector, label] as const,
    );

  const click = (selector: string, label: string | RegExp, patienceMs?: number) =>
    until(
      () => tryClick(selector, label),
      () => `${label} in ${selector}`,
      patienceMs,
    );

  /** For what VS Code computes only once, such as a palette's list: it starts anew until `succeeded` does not throw. */
  const repeat = (start: () => Promise<unknown>, succeeded: (patienceMs: number) => Promise<unknown>) => {
    let failure: unknown;
    let patienceMs = REPEAT_MS;
    return until(
      async () => {
        await start();
        failure = await succeeded(patienceMs).then(
          () => undefined,
          (error) => error,
        );
        patienceMs *= 2;
        return !failure;
      },
      () => `a step that ended with ${failure}`,
    );
  };

  const QUICK_ROW = '.quick-input-list .label-name';

  /** Opens the quick input with a query, and picks a row. */
  const quickAccess = (query: string, label: string | RegExp) =>
    repeat(
      async () => {
        await execute('workbench.action.closeQuickOpen');
        await execute('workbench.action.quickOpen', query);
      },
      (patienceMs) => click(QUICK_ROW, label, patienceMs),
    );

  const focusEditor = () =>
    repeat(
      () => execute('workbench.action.focusActiveEditorGroup'),
      (timeout) => page.locator('.editor-instance .monaco-editor.focused').first().waitFor({ timeout }),
    );

  /** Waits until the extension host sees the state that `probe` looks for. */
  const untilApi = <Args extends unknown[], Result>(
    probe: (api: typeof vscode, ...args: Args) => Result,
    ...args: Args
  ) =>
    until(
      () => api(probe, ...args),
      () => `${probe} with ${JSON.stringify(args)}`,
    );

  return {
    page,
    folder,
    texts,
    quickAccess,
    api,
    untilApi,
    execute,
    click,
    repeat,
    /** The body of the visible webview: the inputs form or a result. */
    panel,
    /** Waits until a field of the panel's form has the focus, and keeps it. */
    focused: (id: string) =>
      until(
        () =>
          panel
            .locator(`main:not([inert]) #${id}:focus`)
            .evaluate(keepsFocus, REFOCUS_MS)
            .catch(() => false),
        () => `the focus in ${id}`,
      ),
    /** Presses a button in the panel, even where a notification covers it. */
    pressInPanel: (name: string) =>
      panel.locator('main:not([inert])').getByRole('button', { name, exact: true }).dispatchEvent('click'),
    /** Starts the command with exactly this palette title, such as `Redis Lua: Run Script`. */
    command: (title: string) => quickAccess(`>${title}`, title),
    /** Picks a row of the open quick pick. */
    pick: (label: string | RegExp) => click(QUICK_ROW, label),
    /** Waits for the input box that shows `prompt`, and answers it. */
    async answer(prompt: string | RegExp, text: string) {
      await texts(selectors.quickInput, prompt);
      // In one step. Playwright's `fill` focuses and then types, so an editor that takes the focus between gets the text.
      await visible(input).evaluate((box: HTMLInputElement, value) => {
        box.value = value;
        box.dispatchEvent(new Event('input', { bubbles: true }));
      }, text);
      await execute('workbench.action.acceptSelectedQuickOpenItem');
    },
    /** Presses a button of a notification, or of the open dialog. A dialog makes the rest of the window inert. */
    press: (label: string) =>
      until(
        async () =>
          tryClick(
            `${(await visible(selectors.dialog).count()) ? selectors.dialog : '.notifications-toasts'} .monaco-button`,
            label,
          ),
        () => `the button ${label}`,
      ),
    /** Opens a file of the workspace in the first editor group, and focuses it. */
    async openFile(name: string) {
      await api(
        async ({ window, Uri }, file) => void (await window.showTextDocument(Uri.file(file), { viewColumn: 1 })),
        path.resolve(folder, name),
      );
      await texts(selectors.activeTab, path.basename(name));
      await focusEditor();
    },
    /** Puts the cursor on a line of the active editor, and focuses it. */
    async goToLine(line: number, column = 1) {
      await focusEditor();
      await execute('_moveTo', { position: { lineNumber: line, column } });
      await texts(selectors.cursor, `Ln ${line},`);
    },
    /** The text of the active editor, once it is as expected. */
    async expectText(expected: string) {
      let seen: string | undefined;
      await until(
        async () => {
          seen = await api(({ window }) => window.activeTextEditor?.document.getText());
          return seen === expected;
        },
        () => `${JSON.stringify(expected)} in the editor; saw ${JSON.stringify(seen)}`,
      );
    },
    /** Clicks the first code lens that starts with `title`. VS Code asks for lenses only while the editor has focus. */
    clickLens: (title: string) =>
      repeat(focusEditor, (patienceMs) =>
        click(`.editor-group-container.active ${selectors.codeLens}`, new RegExp(`^\\W*${title}`), patienceMs),
      ),
    /** Waits until the language server has read the active file, and has taken it for ours. */
    recognised: () =>
      page.locator('.editor-group-container.active .editor-actions [aria-label^="Run Script"]').first().waitFor(),
    /** Applies the quick fix at the cursor whose title holds `text`. */
    async quickFix(text: string) {
      const row = page.locator('.action-widget .monaco-list-row.focused', { hasText: text });
      await repeat(
        () => execute('editor.action.quickFix'),
        (timeout) => row.waitFor({ timeout }),
      );
      await page.keyboard.press('Enter');
    },
    /** Reloads the window, and waits for its new extension host. */
    async reload() {
      const old = await api(() => process.pid);
      // This way VS Code first stores its state. The extension host may end before it answers.
      const loaded = page.waitForEvent('load');
      execute('workbench.action.reloadWindow').catch(() => {});
      await loaded;
      await until(
        async () => (await api(() => process.pid).catch(() => old)) !== old,
        () => 'the reload',
      );
    },
    screenshot: (file: string) => page.screenshot({ path: file }),
  };
}

/** Opens a copy of examples/ in real VS Code, with the packaged extension, inside headless Chromium. */
export async function openVsCode(options: VsCodeOptions = {}) {
  const folder = createWorkspace(options.files ?? {});
  const browser = await chromium.launch({ executablePath: programPath('chromium'), args: ['--disable-gpu'] });
  const starting = startCodeServer(options);
  async function close() {
    await browser.close();
    (await starting.catch(() => undefined))?.stop();
    rmSync(path.dirname(folder), { recursive: true, force: true });
  }
  try {
    const { origin, settingsFile, socketPath } = await starting;
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
    page.setDefaultTimeout(PATIENCE_MS);
    await page.context().route(
      (url) => url.origin !== origin,
      (route) => route.abort(),
    );
    await page.goto(`${origin}/?folder=${encodeURIComponent(folder)}`);
    await page.locator('.explorer-folders-view').waitFor({ timeout: 2 * PATIENCE_MS });
    const api = remoteControl(socketPath);
    await until(
      () => api(() => true).catch(() => false),
      () => 'the extension host',
    );
    return { ...actions(page, folder, api), settingsFile, close };
  } catch (error) {
    await close();
    throw error;
  }
}
