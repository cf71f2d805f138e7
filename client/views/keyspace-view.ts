import * as vscode from 'vscode';
import { describeKey, showRowValue, showWord } from '../../core/display';
import type { Row } from '../../core/key-snapshot';
import type { KeySummary } from '../../runner/embedded/embedded-target';
import type { Workbench } from '../workbench';

/** The keys, or the rows of a key, that each click on Show More adds. */
export const PAGE_SIZE = 200;
const LABEL_BYTES = 200;

export type KeyspaceNode =
  | { kind: 'key'; key: KeySummary }
  | { kind: 'row'; key: KeySummary; row: Row }
  | { kind: 'more'; list: string; left: number };

const ALL_KEYS = '';
const idOf = ({ db, key }: KeySummary): string => `${db} ${key}`;

function itemOf(node: KeyspaceNode): vscode.TreeItem {
  if (node.kind === 'more') {
    const command = { title: 'Show More', command: 'redisLua.showMore', arguments: [node.list] };
    return {
      label: 'Show More',
      description: `${node.left} left`,
      iconPath: new vscode.ThemeIcon('ellipsis'),
      command,
    };
  }
  const { key } = node;
  if (node.kind === 'row') {
    const value = showRowValue(key, node.row, LABEL_BYTES);
    const tooltip = showRowValue(key, node.row);
    if (node.row.label === undefined) return { label: value, tooltip };
    return { label: showWord(node.row.label, LABEL_BYTES), description: value, tooltip };
  }
  return {
    id: idOf(key),
    label: showWord(key.key, LABEL_BYTES),
    description: `${key.db ? `database ${key.db}, ` : ''}${describeKey(key)}`,
    iconPath: new vscode.ThemeIcon('key'),
    contextValue: 'key',
    collapsibleState: vscode.TreeItemCollapsibleState.Collapsed,
  };
}

/** The embedded engine's keys, each with its rows. Looking does not start the engine. */
export function showKeyspaceView({ targets }: Workbench): vscode.Disposable {
  const shown = new Map<string, number>();
  const redraw = new vscode.EventEmitter<void>();
  const more = (list: string, left: number): KeyspaceNode[] => (left > 0 ? [{ kind: 'more', list, left }] : []);

  async function getChildren(parent?: KeyspaceNode): Promise<KeyspaceNode[]> {
    const engine = await targets.startedEngine;
    if (!engine) return [];
    const list = parent?.kind === 'key' ? idOf(parent.key) : ALL_KEYS;
    const limit = shown.get(list) ?? PAGE_SIZE;
    if (parent?.kind !== 'key') {
      const { total, keys } = await engine.listKeys(0, limit);
      return [...keys.map((key) => ({ kind: 'key' as const, key })), ...more(list, total - limit)];
    }
    const { key } = parent;
    const { rows = [], partial, size = 0 } = (await engine.inspect(key.db, key.key, 0, limit)) ?? {};
    return [...rows.map((row) => ({ kind: 'row' as const, key, row })), ...more(list, partial ? size - limit : 0)];
  }

  const treeDataProvider = { onDidChangeTreeData: redraw.event, getChildren, getTreeItem: itemOf };
  return vscode.Disposable.from(
    vscode.window.createTreeView('redisLua.keyspace', { treeDataProvider }),
    targets.dataChanged.event(() => redraw.fire()),
    vscode.commands.registerCommand('redisLua.showMore', (list: string) => {
      shown.set(list, (shown.get(list) ?? PAGE_SIZE) + PAGE_SIZE);
      redraw.fire();
    }),
  );
}
