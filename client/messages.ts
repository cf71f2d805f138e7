import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { isUserError, type Location } from '../core/user-error';
import { capitalize, plainText } from './display';
import { showLocation } from './documents';

export function inform(message: string): void {
  vscode.window.showInformationMessage(plainText(message));
}

export function showPlace({ file, line }: Location): string {
  return `${path.basename(file)}:${line}`;
}

/** An error in a notification, with a button that leads to its place. */
async function showProblem(message: string, location?: Location): Promise<void> {
  const text = plainText(location ? `${showPlace(location)}: ${message}` : capitalize(message));
  const choice = await vscode.window.showErrorMessage(text, ...(location ? ['Go to Line'] : []));
  if (choice && location) await showLocation(location);
}

/** Does what the user asked for, and tells them if it cannot be done. */
export async function reportErrors(job: () => unknown): Promise<void> {
  try {
    await job();
  } catch (error) {
    if (isUserError(error)) {
      showProblem(error.message, error.location);
    } else {
      console.error(error);
      showProblem(`Redis Lua failed: ${error instanceof Error ? error.message : error}`);
    }
  }
}

/** A modal question. Enter gives the first answer, so that one must do no harm. */
export async function ask<Answer extends string>(
  question: string,
  detail: string,
  ...answers: Answer[]
): Promise<Answer | undefined> {
  return vscode.window.showWarningMessage(question, { modal: true, detail }, ...answers);
}

/** Asks before a step that cannot be undone. VS Code never makes Cancel the default button, so we put "Don't" first. */
export async function confirm(question: string, detail: string, verb: string): Promise<boolean> {
  return (await ask(question, detail, `Don't ${verb}`, verb)) === verb;
}

/** A job that ends sooner would only make a notification flash. */
const QUIET_MS = 500;

/** Awaits a job, with a notification if it is slow. The notification returns after `onCancel` while the job lasts. */
export async function withProgress<Result>(
  title: string,
  job: Promise<Result>,
  onCancel?: () => Promise<unknown>,
): Promise<Result> {
  const ended = Promise.allSettled([job]).then(() => 'ended' as const);
  const options = { location: vscode.ProgressLocation.Notification, title: plainText(title), cancellable: !!onCancel };
  while ((await Promise.race([ended, sleep(QUIET_MS)])) !== 'ended') {
    const first = await vscode.window.withProgress(options, (_, token) =>
      Promise.race([ended, new Promise((resolve) => token.onCancellationRequested(resolve))]),
    );
    if (first !== 'ended') await Promise.race([ended, onCancel?.()]);
  }
  return job;
}
