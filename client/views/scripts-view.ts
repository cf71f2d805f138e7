import path from 'node:path';
import * as vscode from 'vscode';
import { isUserError, UserError } from '../../core/user-error';
import { succeeded } from '../../runner/replies';
import type { WorkspaceScript } from '../../server/protocol';
import { capitalize } from '../display';
import { cacheOwner } from '../running/cache-commands';
import type { Workbench } from '../workbench';

/** Files often change in bursts, as in a checkout. The workspace is searched once they have settled. */
const DEBOUNCE_MS = 500;

interface ScriptNode extends WorkspaceScript {
  /** Missing where the target could not say. */
  cached?: boolean;
}

/** For each SHA, whether the current target has it. */
async function cachedShas({ targets }: Workbench, shas: string[]): Promise<Set<string>> {
  const destination = cacheOwner(targets.current);
  if (shas.length === 0 || (destination.kind === 'embedded' && !targets.startedEngine)) return new Set();
  if (targets.isBusy(destination)) throw new UserError('It is running a script.');
  const target = await targets.openQuietly(destination);
  const flags = succeeded(await target.send(['SCRIPT', 'EXISTS', ...shas])) as number[];
  return new Set(shas.filter((_, at) => flags[at] === 1));
}

function stateOf({ sha, functions, cached }: ScriptNode): { kind: string; icon: string; text: string } {
  if (functions.length > 0) return { kind: 'library', icon: 'library', text: functions.join(', ') };
  if (!sha) return { kind: 'incomplete', icon: 'question', text: 'no SHA: part of its text is not known' };
  const state = cached === undefined ? '' : cached ? ', cached' : ', not cached';
  return { kind: 'script', icon: cached ? 'circle-filled' : 'circle-outline', text: sha.slice(0, 8) + state };
}

function itemOf(node: ScriptNode): vscode.TreeItem {
  const uri = vscode.Uri.parse(node.uri);
  const line = node.offset === undefined ? '' : `:${node.line + 1}`;
  const selection = new vscode.Range(node.line, 0, node.line, 0);
  const { kind, icon, text } = stateOf(node);
  return {
    label: path.posix.basename(uri.path) + (node.name ? `#${node.name}` : line),
    description: text,
    tooltip: `${vscode.workspace.asRelativePath(uri)}${line}\n${kind === 'script' ? node.sha : text}`,
    iconPath: new vscode.ThemeIcon(icon),
    contextValue: kind,
    command: { title: 'Open', command: 'vscode.open', arguments: [uri, line ? { selection } : {}] },
  };
}

/** The workspace's scripts with their SHAs. VS Code asks for them only while the view is in sight. */
export function showScriptsView(workbench: Workbench): vscode.Disposable {
  const { targets, language } = workbench;
  const redraw = new vscode.EventEmitter<void>();
  // A search reads the whole workspace, so a run or a keystroke does not repeat it.
  let found: WorkspaceScript[] | undefined;
  let watcher: vscode.Disposable | undefined;

  async function getChildren(): Promise<ScriptNode[]> {
    watcher ??= watchLuaFiles(searchSoon);
    found ??= await language.scripts();
    const scripts = found;
    try {
      const cached = await cachedShas(workbench, [...new Set(scripts.flatMap(({ sha }) => sha ?? []))]);
      view.message = undefined;
      return scripts.map((script) => ({ ...script, cached: cached.has(script.sha ?? '') }));
    } catch (error) {
      if (!isUserError(error)) throw error;
      view.message = `The target did not say what it has cached. ${capitalize(error.message)}`;
      return scripts;
    }
  }

  const treeDataProvider = { onDidChangeTreeData: redraw.event, getChildren, getTreeItem: itemOf };
  const view: vscode.TreeView<ScriptNode> = vscode.window.createTreeView('redisLua.scripts', { treeDataProvider });
  const search = (): void => {
    found = undefined;
    redraw.fire();
  };
  let timer: NodeJS.Timeout | undefined;
  const searchSoon = (): void => {
    clearTimeout(timer);
    timer = setTimeout(search, DEBOUNCE_MS);
  };
  return vscode.Disposable.from(
    view,
    ...[targets.changed, targets.dataChanged].map(({ event }) => event(() => redraw.fire())),
    vscode.workspace.onDidSaveTextDocument(searchSoon),
    vscode.workspace.onDidRenameFiles(searchSoon),
    vscode.workspace.onDidDeleteFiles(searchSoon),
    vscode.workspace.onDidChangeWorkspaceFolders(searchSoon),
    vscode.commands.registerCommand('redisLua.refreshScripts', search),
    { dispose: () => watcher?.dispose() },
  );
}

function watchLuaFiles(onChange: () => void): vscode.Disposable {
  const watcher = vscode.workspace.createFileSystemWatcher('**/*.lua');
  for (const event of [watcher.onDidCreate, watcher.onDidChange, watcher.onDidDelete]) event(onChange);
  return watcher;
}
