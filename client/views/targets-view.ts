import * as vscode from 'vscode';
import { describeTarget } from '../../core/dialect/releases';
import { plainText } from '../display';
import { type Destination, destinationId, destinationName, explainDestination, ICONS } from '../targets/destination';
import type { InvalidServer } from '../targets/saved-server';
import type { Workbench } from '../workbench';

function invalidItem({ name, scope, problem }: InvalidServer): vscode.TreeItem {
  const command = scope === 'user' ? 'openSettingsJson' : 'openWorkspaceSettingsFile';
  return {
    label: name,
    description: problem,
    tooltip: problem,
    iconPath: new vscode.ThemeIcon('error', new vscode.ThemeColor('errorForeground')),
    command: { title: 'Open Settings', command: `workbench.action.${command}` },
  };
}

/** The embedded engine and the saved servers. A click selects one. */
export function showTargetsView({ targets, servers }: Workbench): vscode.Disposable {
  const treeDataProvider: vscode.TreeDataProvider<Destination | InvalidServer> = {
    onDidChangeTreeData: targets.changed.event,
    getChildren: () => [...targets.all(), ...servers.read().invalid],
    getTreeItem(node) {
      if ('problem' in node) return invalidItem(node);
      const selected = destinationId(node) === destinationId(targets.current);
      return {
        id: destinationId(node),
        label: destinationName(node),
        description: `${selected ? 'current: ' : ''}${explainDestination(node)}`,
        tooltip: explainDestination(node),
        iconPath: selected
          ? new vscode.ThemeIcon('pass-filled', new vscode.ThemeColor('testing.iconPassed'))
          : new vscode.ThemeIcon(ICONS[node.kind]),
        contextValue: node.kind,
        command: { title: 'Select Target', command: 'redisLua.selectTarget', arguments: [node] },
      };
    },
  };
  return vscode.window.createTreeView('redisLua.targets', { treeDataProvider });
}

/** Shows the current target, once this window has seen a Redis script or uses a server. */
export function showStatusBar({ targets, language }: Workbench): vscode.Disposable {
  const item = vscode.window.createStatusBarItem('redisLua.target', vscode.StatusBarAlignment.Left, 5);
  item.name = 'Redis Lua Target';
  item.command = 'redisLua.selectTarget';
  let isShown = false;
  const show = async (): Promise<void> => {
    isShown = true;
    const { target, cluster } = await targets.serverKind();
    const { current } = targets;
    const version = current.kind === 'embedded' ? ` (${describeTarget(target)}${cluster ? ', cluster' : ''})` : '';
    const canWrite = current.kind === 'live' && current.server.writes !== 'never';
    item.text = `$(${ICONS[current.kind]}) Redis: ${plainText(destinationName(current))}${version}`;
    item.tooltip = `Where scripts run: ${explainDestination(current)}. Click to change.`;
    item.backgroundColor = canWrite ? new vscode.ThemeColor('statusBarItem.warningBackground') : undefined;
    item.show();
  };
  const update = (): unknown => isShown && show();
  const projectFiles = vscode.workspace.createFileSystemWatcher('**/.redis-lua.json');
  const { onDidChange, onDidCreate, onDidDelete } = projectFiles;
  const updates = [onDidChange, onDidCreate, onDidDelete, vscode.window.onDidChangeActiveTextEditor];
  if (targets.current.kind !== 'embedded') show();
  const events = [targets.changed.event, targets.dataChanged.event, language.scriptSeen.event];
  return vscode.Disposable.from(
    item,
    projectFiles,
    ...updates.map((event) => event(update)),
    ...events.map((event) => event(show)),
  );
}
