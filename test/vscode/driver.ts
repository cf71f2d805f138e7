import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium, type Locator, type Page } from 'playwright-core';
import { programPath } from '../support/programs';
import { type ServerOptions, startCodeServer } from './code-server';

/** Generous, as a busy machine is slow. A passing test never waits this long. */
const PATIENCE_MS = 45_000;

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
  /** Files to add to the workspace, which starts as a copy of examples/. */
  files?: Record<string, string>;
}

export type VsCode = Awaited<ReturnType<typeof openVsCode>>;

/** Polls until `probe` gives something truthy. */
export async function until<T>(probe: () => Promise<T> | T, describe: () => string) {
  for (const end = Date.now() + PATIENCE_MS; Date.now() < end; await sleep(100)) {
    const value = await probe();
    if (value) return value;
  }
  throw new Error(`Timed out waiting for ${describe()}`);
}

function createWorkspace(files: Record<string, string>) {
  const folder = path.join(realpathSync(mkdtempSync(path.join(tmpdir(), 'workspace-'))), 'examples');
  cpSync(path.join(__dirname, '../../examples'), folder, { recursive: true });
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    writeFileSync(path.join(folder, name), text);
  }
  return folder;
}

/** What a user does in the window. */
export function actions(page: Page, folder: string) {
  const input = page.locator('.quick-input-box input');
  const visible = (target: string | Locator) =>
    (typeof target === 'string' ? page.locator(target) : target).filter({ visible: true });
  const quickRow = (label: string | RegExp) =>
    page
      .locator('.quick-input-list .monaco-list-row', {
        has: page.locator('.label-name').getByText(label, { exact: true }),
      })
      .first();

  /** The texts of all visible matches, once one of them holds `expected`. */
  async function texts(target: string | Locator, expected: string | RegExp = '') {
    let seen: string[] = [];
    const holds = (text: string) => (typeof expected === 'string' ? text.includes(expected) : expected.test(text));
    await until(
      async () => {
        // A webview's frame may be replaced while we read it.
        const raw = await visible(target)
          .allInnerTexts()
          .catch(() => []);
        seen = raw.map((text) => text.replace(/\s+/g, ' ').trim());
        return seen.some(holds);
      },
      () => `${expected} in ${target}; saw ${JSON.stringify(seen)}`,
    );
    return seen;
  }

  /** In one step. Playwright's `fill` focuses and then types, so an editor that takes the focus between gets the text. */
  async function setInput(text: string, timeout?: number) {
    await visible(input).evaluate(
      (box: HTMLInputElement, value) => {
        box.value = value;
        box.dispatchEvent(new Event('input', { bubbles: true }));
      },
      text,
      { timeout },
    );
  }

  /** Retypes while the row is missing. It dispatches the click, as a parked pointer would raise hovers. */
  async function quickAccess(query: string, label: string | RegExp) {
    await until(
      async () => {
        await page.keyboard.press('F1');
        try {
          await setInput(query, 3000);
          await quickRow(label).dispatchEvent('click', {}, { timeout: 3000 });
          return true;
        } catch {
          // An open palette keeps the list of commands that it began with.
          await page.keyboard.press('Escape');
          return false;
        }
      },
      () => `"${label}" in the quick input`,
    );
  }

  return {
    page,
    folder,
    texts,
    quickAccess,
    /** The body of the visible webview: the inputs form or a result. */
    panel: visible('iframe.webview').contentFrame().locator('#active-frame').contentFrame().locator('body'),
    /** Runs the command with exactly this palette title, such as `Redis Lua: Run Script`. */
    command: (title: string) => quickAccess(`>${title}`, title),
    /** Picks a row of the open quick pick. */
    pick: (label: string | RegExp) => quickRow(label).dispatchEvent('click'),
    /** Waits for the input box that shows `prompt`, and answers it. */
    async answer(prompt: string | RegExp, text: string) {
      await texts(selectors.quickInput, prompt);
      await setInput(text);
      await input.press('Enter');
    },
    /** Presses a button of the open dialog or of a notification. */
    press: (label: string) =>
      visible('.monaco-dialog-box, .notifications-toasts').getByRole('button', { name: label, exact: true }).click(),
    /** Opens a file of the workspace in the first editor group, and focuses it. */
    async openFile(name: string) {
      await quickAccess('>View: Focus First Editor Group', 'View: Focus First Editor Group');
      await quickAccess(path.resolve(folder, name), path.basename(name));
      await texts(selectors.activeTab, path.basename(name));
      await page.locator('.editor-instance .monaco-editor.focused').waitFor();
    },
    /** Puts the cursor on a line of the active editor, and focuses it. */
    async goToLine(line: number, column = 1) {
      await quickAccess(`:${line}:${column}`, new RegExp(`go to line ${line}\\b`, 'i'));
      await texts(selectors.cursor, `Ln ${line},`);
    },
    /** Clicks the first code lens that starts with `title`. VS Code asks for lenses only while the editor has focus. */
    clickLens: (title: string) =>
      visible(selectors.codeLens)
        .filter({ hasText: new RegExp(`^\\W*${title}`) })
        .first()
        .click(),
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
    const { origin, settingsFile } = await starting;
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
    page.setDefaultTimeout(PATIENCE_MS);
    await page.context().route(
      (url) => url.origin !== origin,
      (route) => route.abort(),
    );
    await page.goto(`${origin}/?folder=${encodeURIComponent(folder)}`);
    await page.locator('.explorer-folders-view').waitFor({ timeout: 2 * PATIENCE_MS });
    return { ...actions(page, folder), settingsFile, close };
  } catch (error) {
    await close();
    throw error;
  }
}
