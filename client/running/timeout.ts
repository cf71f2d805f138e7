import * as vscode from 'vscode';
import { DEFAULT_TIMEOUT_MS } from '../../runner/target';

/** The time limit of a run on the embedded engine. */
export function configuredTimeout(): number {
  const limit = Number(vscode.workspace.getConfiguration('redisLua').get('timeoutMs'));
  return limit > 0 ? limit : DEFAULT_TIMEOUT_MS;
}
