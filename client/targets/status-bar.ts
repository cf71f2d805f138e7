import * as vscode from 'vscode';
import { literal } from '../display';
import type { Workbench } from '../workbench';
import { destinationName, explainDestination, ICONS } from './destination';

/** Shows the current target from the moment that this window has to do with Redis scripts. */
export function showStatusBar({ targets, language }: Workbench): vscode.Disposable {
  const item = vscode.window.createStatusBarItem('redisLua.target', vscode.StatusBarAlignment.Left, 5);
  item.name = 'Redis Lua Target';
  item.command = 'redisLua.selectTarget';
  const update = (): void => {
    const { current } = targets;
    const canWrite = current.kind === 'live' && current.profile.writes !== 'never';
    item.text = `$(${ICONS[current.kind]}) Redis: ${literal(destinationName(current))}`;
    item.tooltip = `Where scripts run: ${explainDestination(current)}. Click to change.`;
    item.backgroundColor = canWrite ? new vscode.ThemeColor('statusBarItem.warningBackground') : undefined;
  };
  const show = (): void => {
    update();
    item.show();
  };
  if (targets.current.kind !== 'embedded') show();
  const events = [targets.changed.event, targets.dataChanged.event, language.scriptSeen.event];
  return vscode.Disposable.from(item, ...events.map((event) => event(show)));
}
