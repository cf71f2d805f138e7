import * as vscode from 'vscode';
import { sha1 } from '../../core/bytes';
import { describeKey, showRowValue, showWord } from '../../core/display';
import type { Row } from '../../core/key-snapshot';
import type { KeySummary } from '../../runner/embedded/embedded-target';
import { oneLineJson } from '../result/json';
import type { Workbench } from '../workbench';

/** The keys, or the rows of a key, that each click on Show More adds. */
const PAGE_SIZE = 200;
const LABEL_BYTES = 200;
/** How often the times to live are counted down. */
const TICK_MS = 1000;

interface KeyNode {
  kind: 'key';
  key: KeySummary;
  /** In Unix milliseconds. */
  expiresAt: number;
}

export type KeyspaceNode =
  | KeyNode
  | { kind: 'row'; parent: KeyNode; index: number; row: Row }
  | { kind: 'more'; parent?: KeyNode; shown: number; left: number };

/** With ids, VS Code keeps the focus and the open keys through a refresh. */
function idOf(node?: KeyspaceNode): string {
  if (!node) return '';
  if (node.kind === 'key') return `key ${node.key.db} ${sha1(node.key.key)}`;
  return `${idOf(node.parent)} ${node.kind === 'row' ? node.index : 'more'}`;
}

function describe({ key, expiresAt }: KeyNode): string {
  const ttl = key.ttl === undefined ? undefined : Math.max(1, Math.ceil((expiresAt - Date.now()) / 1000)) * 1000;
  return `${key.db ? `database ${key.db}, ` : ''}${describeKey({ ...key, ttl })}`;
}

function itemOf(node: KeyspaceNode): vscode.TreeItem {
  if (node.kind === 'more') {
    const command = { title: 'Show More', command: 'redisLua.showMore', arguments: [node] };
    return {
      label: 'Show More',
      description: `${node.left} left`,
      iconPath: new vscode.ThemeIcon('ellipsis'),
      command,
    };
  }
  if (node.kind === 'row') {
    const { parent, row } = node;
    const value =
      (row.expiresAt ? undefined : oneLineJson(row.value, LABEL_BYTES)) ?? showRowValue(parent.key, row, LABEL_BYTES);
    const texts =
      row.label === undefined ? { label: value } : { label: showWord(row.label, LABEL_BYTES), description: value };
    return { ...texts, tooltip: showRowValue(parent.key, row), contextValue: 'row' };
  }
  return {
    label: showWord(node.key.key, LABEL_BYTES),
    description: describe(node),
    iconPath: new vscode.ThemeIcon('key'),
    contextValue: 'key',
    collapsibleState: vscode.TreeItemCollapsibleState.Collapsed,
  };
}

/** The embedded engine's keys, each with its rows. Looking does not start the engine. */
export function showKeyspaceView({ targets }: Workbench): vscode.Disposable {
  /** For each list that Show More has made longer, by the id of its parent. */
  const limits = new Map<string, number>();
  const redraw = new vscode.EventEmitter<KeyspaceNode[] | undefined>();
  /** The keys that expire, each with the text that it shows. */
  const countdowns = new Map<KeyNode, string>();
  /** When the first of the shown keys or hash fields expires. */
  let nextExpiry = Infinity;

  async function readChildren(parent?: KeyNode): Promise<KeyspaceNode[]> {
    const engine = await targets.startedEngine;
    if (!engine) return [];
    const shown = limits.get(idOf(parent)) ?? PAGE_SIZE;
    const more = (left: number): KeyspaceNode[] => (left > 0 ? [{ kind: 'more', parent, shown, left }] : []);
    if (!parent) {
      const { total, keys } = await engine.listKeys(0, shown);
      const nodes = keys.map((key): KeyNode => ({ kind: 'key', key, expiresAt: Date.now() + (key.ttl ?? Infinity) }));
      return [...nodes, ...more(total - shown)];
    }
    const { rows = [], partial, size = 0 } = (await engine.inspect(parent.key.db, parent.key.key, 0, shown)) ?? {};
    const nodes = rows.map((row, index): KeyspaceNode => ({ kind: 'row', parent, index, row }));
    return [...nodes, ...more(partial ? size - shown : 0)];
  }

  async function getChildren(parent?: KeyNode): Promise<KeyspaceNode[]> {
    const children = await readChildren(parent);
    if (!parent) countdowns.clear();
    for (const child of children) {
      const expiresAt = child.kind === 'key' ? child.expiresAt : child.kind === 'row' && child.row.expiresAt;
      nextExpiry = Math.min(nextExpiry, expiresAt || Infinity);
      if (child.kind === 'key' && child.key.ttl !== undefined) countdowns.set(child, describe(child));
    }
    return children;
  }

  function tick(): void {
    if (Date.now() >= nextExpiry) {
      nextExpiry = Infinity;
      redraw.fire(undefined);
      return;
    }
    const changed = [...countdowns].filter(([node, text]) => describe(node) !== text).map(([node]) => node);
    for (const node of changed) countdowns.set(node, describe(node));
    if (changed.length > 0) redraw.fire(changed);
  }

  /** The first new item takes the place of Show More, and so it gets the focus. */
  async function showMore({ parent, shown }: { parent?: KeyNode; shown: number }): Promise<void> {
    limits.set(idOf(parent), shown + PAGE_SIZE);
    redraw.fire(undefined);
    const first = (await readChildren(parent))[shown];
    if (first) await view.reveal(first, { focus: true, select: true });
  }

  const view = vscode.window.createTreeView<KeyspaceNode>('redisLua.keyspace', {
    treeDataProvider: {
      onDidChangeTreeData: redraw.event,
      getChildren,
      getParent: (node) => (node.kind === 'key' ? undefined : node.parent),
      getTreeItem: (node) => ({ ...itemOf(node), id: idOf(node) }),
    },
  });
  let timer: NodeJS.Timeout | undefined;
  const tickWhileVisible = (): void => {
    clearInterval(timer);
    if (view.visible) timer = setInterval(tick, TICK_MS);
  };
  tickWhileVisible();
  return vscode.Disposable.from(
    view,
    view.onDidChangeVisibility(tickWhileVisible),
    targets.dataChanged.event(() => redraw.fire(undefined)),
    vscode.commands.registerCommand('redisLua.showMore', showMore),
    { dispose: () => clearInterval(timer) },
  );
}
