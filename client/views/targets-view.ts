import * as vscode from 'vscode';
import { type Destination, destinationId, destinationName, explainDestination, ICONS } from '../targets/destination';
import type { BrokenProfile } from '../targets/saved-server';
import type { Workbench } from '../workbench';

function brokenItem({ name, scope, problem }: BrokenProfile): vscode.TreeItem {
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
export function showTargetsView({ targets, profiles }: Workbench): vscode.Disposable {
  const treeDataProvider: vscode.TreeDataProvider<Destination | BrokenProfile> = {
    onDidChangeTreeData: targets.changed.event,
    getChildren: () => [...targets.all(), ...profiles.read().broken],
    getTreeItem(node) {
      if ('problem' in node) return brokenItem(node);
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
