import * as vscode from 'vscode';
import { formatReply } from '../../core/format-reply';
import { showLocation, showText } from '../documents';
import { type Action, button } from '../panel/markup';
import type { Run } from '../running/run';
import { readAgain, referenceTo } from '../scripts/choose';
import type { Workbench } from '../workbench';
import { renderResult } from './render-result';
import { resultText } from './result-text';

interface ResultButton {
  label: string;
  /** Whether the button is there. It is by default. */
  applies?(run: Run): boolean;
  press(run: Run): unknown;
}

const command = vscode.commands.executeCommand;

/** The row of buttons above a result. A command finds the run in `workbench.lastRun`. */
const BUTTONS: ResultButton[] = [
  { label: 'Run Again', press: () => command('redisLua.runAgain') },
  { label: 'Change Inputs', press: () => command('redisLua.runAgain', { changeInputs: true }) },
  {
    label: 'Debug',
    applies: ({ entryPoint }) => entryPoint.callee.script !== undefined,
    press: async ({ entryPoint, savedCase }) =>
      command('redisLua.debugScript', savedCase ?? referenceTo(await readAgain(entryPoint))),
  },
  {
    label: 'Save as Case',
    applies: ({ request, result, savedCase }) =>
      !savedCase && !!result.start && /\.lua$/i.test(request.callee.script?.file ?? ''),
    press: () => command('redisLua.saveAsCase'),
  },
  { label: 'Copy Reply', press: ({ result }) => vscode.env.clipboard.writeText(formatReply(result.reply)) },
  { label: 'Open as Text', press: (run) => showText(resultText(run)) },
];

/** Shows a run in the panel, and keeps it as the last run. */
export function showResult(workbench: Workbench, run: Run): void {
  workbench.lastRun = run;
  const buttons = BUTTONS.filter(({ applies }) => applies?.(run) ?? true);
  const row = buttons.map(({ label }, at) => button(label, label, { look: at === 0 ? 'primary' : 'secondary' }));
  const onAction = ({ name, argument = '' }: Action): unknown =>
    name === 'open' ? showLocation(JSON.parse(argument)) : buttons.find(({ label }) => label === name)?.press(run);
  workbench.panel.show({ title: `Result: ${run.entryPoint.title}`, body: renderResult(run, row), onAction });
}
