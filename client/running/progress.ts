import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { literal } from '../display';

/** A job that ends sooner would only make a notification flash. */
const QUIET_MS = 500;

/** Awaits a job, with a notification if it is slow. The notification returns after `onCancel` while the job lasts. */
export async function withProgress<Result>(
  title: string,
  job: Promise<Result>,
  onCancel?: () => Promise<unknown>,
): Promise<Result> {
  const ended = Promise.allSettled([job]).then(() => 'ended' as const);
  const options = { location: vscode.ProgressLocation.Notification, title: literal(title), cancellable: !!onCancel };
  while ((await Promise.race([ended, sleep(QUIET_MS)])) !== 'ended') {
    const outcome = await vscode.window.withProgress(options, (_, token) =>
      Promise.race([ended, new Promise((resolve) => token.onCancellationRequested(resolve))]),
    );
    if (outcome !== 'ended') await Promise.race([ended, onCancel?.()]);
  }
  return job;
}
