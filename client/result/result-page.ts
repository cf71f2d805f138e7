import * as vscode from 'vscode';
import { readableReply } from '../../core/format-reply';
import { isLuaFile } from '../../core/script/source';
import { isUserError } from '../../core/user-error';
import { debugRun } from '../debug/debugging';
import { capitalize } from '../display';
import { showLocation, showText } from '../documents';
import { type Action, button, element } from '../panel/markup';
import type { Run } from '../running/run';
import { completeStep } from '../walkthrough';
import type { Workbench } from '../workbench';
import { markLines } from './profile-marks';
import { renderResult } from './render-result';
import { resultText } from './result-text';

interface ResultButton {
  label: string;
  /** Whether the button is there. It is by default. */
  applies?(run: Run): boolean;
  press(run: Run, workbench: Workbench): unknown;
}

const command = vscode.commands.executeCommand;

/** The row of buttons above a result. */
const BUTTONS: ResultButton[] = [
  { label: 'Run Again', press: () => command('redisLua.runAgain') },
  { label: 'Change Inputs', press: () => command('redisLua.runAgain', { changeInputs: true }) },
  {
    label: 'Debug',
    applies: ({ entryPoint }) => entryPoint.callee.script !== undefined,
    press: (run, workbench) => debugRun(workbench, run),
  },
  {
    label: 'Save as Case',
    applies: ({ entryPoint: { callee }, result, savedCase }) =>
      !savedCase && !!result.start && (!!callee.script?.host || isLuaFile(callee.script?.file ?? '')),
    press: () => command('redisLua.saveAsCase', { fromResult: true }),
  },
  {
    label: 'Show Profile',
    applies: ({ result, showsProfile }) => result.profile !== undefined && !showsProfile,
    press: (run, workbench) => drawResult(workbench, { ...run, showsProfile: true }),
  },
  {
    label: 'Hide Profile',
    applies: ({ result, showsProfile }) => result.profile !== undefined && showsProfile === true,
    press: (run, workbench) => drawResult(workbench, { ...run, showsProfile: false }),
  },
  { label: 'Copy Reply', press: ({ result }) => vscode.env.clipboard.writeText(readableReply(result.reply)) },
  { label: 'Open as Text', press: (run) => showText(resultText(run)) },
];

/** Shows a run in the panel, and keeps it as the last run. */
export function showResult(workbench: Workbench, run: Run): void {
  workbench.lastRun = workbench.lastStarted = run;
  workbench.debuggedSinceRun = undefined;
  completeStep('run');
  drawResult(workbench, run);
}

function drawResult(workbench: Workbench, run: Run): void {
  const { profile } = run.result;
  const { script } = run.request.callee;
  workbench.profileMarks?.dispose();
  workbench.profileMarks = run.showsProfile && profile && script ? markLines(profile, script) : undefined;
  const buttons = BUTTONS.filter(({ applies }) => applies?.(run) ?? true);
  const row = buttons.map(({ label }, at) => button(label, label, { look: at === 0 ? 'primary' : 'secondary' }));
  const onAction = ({ name, argument = '' }: Action): unknown =>
    name === 'open'
      ? showLocation(JSON.parse(argument))
      : buttons.find(({ label }) => label === name)?.press(run, workbench);
  workbench.panel.show({ title: `Result: ${run.entryPoint.title}`, body: renderResult(run, row), onAction });
}

/** Takes the last result out of the panel, where it would pass for that of the run that gave none. */
export function showNoResult(workbench: Workbench, heading: string, reason: string): void {
  workbench.lastRun = undefined;
  workbench.profileMarks?.dispose();
  const body = element('article', [element('h1', heading), element('p.note', reason, { role: 'alert' })]);
  workbench.panel.show({ title: heading, body, onAction: () => {} });
}

/** Wraps a command that runs something. The error still reaches its notification. */
export function clearingResultOnFailure<Argument>(
  handler: (workbench: Workbench, argument: Argument) => Promise<void>,
): typeof handler {
  return (workbench, argument) =>
    handler(workbench, argument).catch((error) => {
      workbench.lastRun = undefined;
      const reason = capitalize(isUserError(error) ? error.message : `${error}`);
      if (workbench.panel.hasPage) showNoResult(workbench, 'The run gave no result', reason);
      throw error;
    });
}
