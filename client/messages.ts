import path from 'node:path';
import * as vscode from 'vscode';
import { isUserError, type Location } from '../core/user-error';
import { literal, sentence } from './display';
import { showLocation } from './documents';

export function inform(message: string): void {
  vscode.window.showInformationMessage(literal(message));
}

export function showPlace({ file, line }: Location): string {
  return `${path.basename(file)}:${line}`;
}

/** An error in a notification, with a button that leads to its place. */
export async function showProblem(message: string, location?: Location): Promise<void> {
  const text = literal(location ? `${showPlace(location)}: ${message}` : sentence(message));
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

/** Whether to do what cannot be undone. VS Code never makes Cancel the default button, so a refusal stands first. */
export async function confirm(question: string, detail: string, verb: string): Promise<boolean> {
  return (await ask(question, detail, `Don't ${verb}`, verb)) === verb;
}
