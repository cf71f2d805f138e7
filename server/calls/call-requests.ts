// The part of each request that is about the calls of scripts.
import { type CodeLens, type InlayHint, InlayHintKind, type Location } from 'vscode-languageserver';
import type { Called, ScriptCall } from '../../core/hosts/calls/call';
import { canBeCompleted } from '../../core/hosts/holes';
import { emptyScript } from '../../core/script/assemble';
import { toFileRange, toScriptOffset } from '../../core/script/locations';
import type { FileRange, Script } from '../../core/script/script';
import { inferSignature } from '../../core/script/signature';
import { referenceTo, runAndDebug, startOf } from '../features/lenses';
import type { InputNames } from '../protocol';
import type { Workspace } from '../workspace';
import { callAt, hintsAt, namesFromCalls, placedInputs, valuesAt } from './at-call';

export function callsInFile(workspace: Workspace, file: string): ScriptCall[] {
  return workspace.contentsOf(file).uses?.calls ?? [];
}

function locationIn(workspace: Workspace, { source }: ScriptCall, range: FileRange): Location {
  const host = { ...emptyScript(source.path), sources: [source] };
  return { uri: workspace.uriOf(range.file), range: workspace.toRange(host, range) };
}

/** Where a script's code starts, or where its function is registered. */
function locationOf(workspace: Workspace, { script, functionName }: Called): Location {
  const registered = inferSignature(script).functions.find(({ name }) => name === functionName)?.offset;
  const offset = registered ?? (script.host && Math.max(0, script.bytes.search(/\S/)));
  const range = offset === undefined ? startOf(script) : toFileRange(script, offset);
  return { uri: workspace.uriOf(range.file), range: workspace.toRange(script, range) };
}

export function callHints(workspace: Workspace, file: string): InlayHint[] {
  // Several calls may pass one list.
  const hints = new Map(
    callsInFile(workspace, file).flatMap((call) => hintsAt(call).map((hint) => [hint.range.start, hint])),
  );
  return [...hints.values()].map(({ range, label, tooltip }) => ({
    position: workspace.toRange(undefined, range).start,
    label,
    tooltip,
    kind: InlayHintKind.Parameter,
    paddingRight: true,
  }));
}

export function callLenses(workspace: Workspace, file: string): CodeLens[] {
  return callsInFile(workspace, file).flatMap((call) => {
    if (!canBeCompleted(call.script)) return [];
    const reference = {
      ...referenceTo(call.script, workspace.uriOf(call.script.file)),
      functionName: call.functionName,
      call: valuesAt(call),
    };
    return runAndDebug(workspace.toRange(undefined, call.head), reference, ' this call');
  });
}

/** The script at an offset, in its text or in its declaration, and the input that it reads there. */
function scriptAt(workspace: Workspace, file: string, offset: number): { script?: Script; input?: RegExpExecArray } {
  const { scripts } = workspace.contentsOf(file);
  const script = scripts.findLast(
    ({ host, file: own }) => own === file && (!host || (host.statementStart <= offset && offset <= host.end)),
  );
  const byte = script && toScriptOffset(script, file, offset);
  if (!script || byte === undefined) return { script };
  const inputs = [...script.bytes.matchAll(/\b(KEYS|ARGV)\[(\d+)\]/g)];
  return { script, input: inputs.find(({ index, 0: text }) => index <= byte && byte < index + text.length) };
}

async function allCallsOf(workspace: Workspace, script: Script): Promise<ScriptCall[]> {
  workspace.callers.forget();
  await workspace.callers.search(script.file);
  return workspace.callers.callsOf(script);
}

/** The value that each call passes for `ARGV[n]`, or the call where that is not known. */
function passedFor(workspace: Workspace, calls: ScriptCall[], input?: RegExpExecArray): Location[] {
  return calls.map((call) => {
    const given = input && placedInputs(call, input[1] === 'KEYS' ? 'keys' : 'args')[Number(input[2]) - 1];
    return locationIn(workspace, call, given?.range.file === call.source.path ? given.range : call.head);
  });
}

/** From a call to its script, and from `KEYS[n]` or `ARGV[n]` to what the calls pass for it. */
export async function callDefinitions(workspace: Workspace, file: string, offset: number): Promise<Location[]> {
  const { script, input } = scriptAt(workspace, file, offset);
  if (script && input) return passedFor(workspace, await allCallsOf(workspace, script), input);
  const call = callAt(callsInFile(workspace, file), offset)?.call;
  const isInScript = call && toScriptOffset(call.script, file, offset) !== undefined;
  return call && !isInScript ? [locationOf(workspace, call)] : [];
}

/** The calls of the script that is called, declared or written at an offset. `isOnName` is for a name of Lua's. */
export async function callReferences(
  workspace: Workspace,
  file: string,
  offset: number,
  { isOnName, withScript }: { isOnName: boolean; withScript: boolean },
): Promise<Location[]> {
  const here = scriptAt(workspace, file, offset);
  const called = callAt(callsInFile(workspace, file), offset)?.call;
  const script = called?.script ?? here.script;
  if (!script || (isOnName && !here.input)) return [];
  const all = await allCallsOf(workspace, script);
  const same = all.filter(({ functionName }) => !called || functionName === called.functionName);
  const calls = passedFor(workspace, same, here.input);
  return called && withScript && !here.input ? [locationOf(workspace, called), ...calls] : calls;
}

function lacksNames(script: Script): boolean {
  const { keys, args } = inferSignature(script);
  return !script.host?.isFragment && [...keys.names, ...args.names].includes(undefined);
}

/** Gives the names that calls have for the inputs of a file's scripts. It searches only where some input has none. */
export async function callNames(workspace: Workspace, file: string): Promise<(script: Script) => InputNames> {
  const { scripts } = workspace.contentsOf(file);
  if (scripts.some((script) => script.file === file && lacksNames(script))) await workspace.callers.search(file);
  return (script) => namesFromCalls(script, workspace.callers.callsOf(script));
}
