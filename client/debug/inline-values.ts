import type { DebugProtocol } from '@vscode/debugprotocol';
import * as vscode from 'vscode';
import { HOST_LANGUAGE_IDS } from '../../server/protocol';
import { uriOf } from '../documents';
import { mentionsIn } from './mentions';

/** About what fits after a line of code. */
const INLINE_LENGTH = 60;

async function childrenOf(session: vscode.DebugSession, variablesReference: number): Promise<DebugProtocol.Variable[]> {
  return (await session.customRequest('variables', { variablesReference, count: 200 })).variables;
}

/** By name. VS Code's own lookup would also take a key for a variable of the same name. */
async function valuesOf(session: vscode.DebugSession, scopes: DebugProtocol.Scope[]): Promise<Map<string, string>> {
  const [locals, upvalues, inputs] = await Promise.all(
    scopes.slice(0, 3).map(({ variablesReference }) => childrenOf(session, variablesReference)),
  );
  const shown = [...upvalues, ...locals].filter(({ type }) => type !== 'function');
  const values = new Map(shown.map(({ name, value }) => [name, value]));
  for (const table of inputs.filter(({ variablesReference }) => variablesReference > 0)) {
    for (const { name, value } of await childrenOf(session, table.variablesReference))
      values.set(table.name + name, value);
  }
  return values;
}

async function provideInlineValues(
  document: vscode.TextDocument,
  { frameId, stoppedLocation }: vscode.InlineValueContext,
): Promise<vscode.InlineValue[]> {
  const session = vscode.debug.activeDebugSession;
  if (!session) return [];
  const { scopes } = await session.customRequest('scopes', { frameId });
  const [{ source, line: startLine = 1 }] = scopes as DebugProtocol.Scope[];
  // The main chunk may start in a prelude.
  const startsHere = !source?.path || uriOf(source.path).toString() === document.uri.toString();
  const start = new vscode.Position(startsHere ? Math.min(startLine - 1, stoppedLocation.end.line) : 0, 0);
  const text = document.getText(new vscode.Range(start, document.lineAt(stoppedLocation.end.line).range.end));
  const values = await valuesOf(session, scopes);
  const inline = new Map<string, vscode.InlineValue>();
  for (const { name, offset } of mentionsIn(text)) {
    const value = values.get(name);
    if (value === undefined) continue;
    const { range, lineNumber } = document.lineAt(document.positionAt(document.offsetAt(start) + offset));
    const cut = value.length > INLINE_LENGTH ? `${value.slice(0, INLINE_LENGTH)}…` : value;
    inline.set(`${lineNumber} ${name}`, new vscode.InlineValueText(range, `${name} = ${cut}`));
  }
  return [...inline.values()];
}

/** Only while one of our sessions has the focus: a provider turns off what VS Code shows for other debuggers. */
export function showInlineValues(type: string): vscode.Disposable {
  let provider: vscode.Disposable | undefined;
  const follow = (session?: vscode.DebugSession): undefined => {
    if (session?.type !== type) {
      provider?.dispose();
      provider = undefined;
      return;
    }
    // The script may move on while its values are read.
    provider ??= vscode.languages.registerInlineValuesProvider(['lua', ...HOST_LANGUAGE_IDS], {
      provideInlineValues: (document, _viewPort, context) => provideInlineValues(document, context).catch(() => []),
    });
  };
  return vscode.Disposable.from(
    // A short script can stop before we hear that its session has the focus, and VS Code asks only once for each stop.
    vscode.debug.registerDebugAdapterTrackerFactory(type, { createDebugAdapterTracker: follow }),
    vscode.debug.onDidChangeActiveDebugSession(follow),
    vscode.debug.onDidTerminateDebugSession(() => follow(vscode.debug.activeDebugSession)),
    { dispose: follow },
  );
}
