// The requests that look at a paused script.
import type { DebugProtocol } from '@vscode/debugprotocol';
import { UserError } from '../../core/user-error';
import type { Expandable, Purpose, ShownValue } from '../messages';
import { THREAD } from './capabilities';
import type { Controller } from './controller';
import type { Handler } from './session';

type Body<Response extends DebugProtocol.Response> = Promise<Response['body']>;
type Children = Pick<DebugProtocol.Variable, 'variablesReference' | 'namedVariables' | 'indexedVariables'>;

/** A request that names no context is taken for the console's. */
const PURPOSES = new Map<string | undefined, Purpose>([
  [undefined, 'console'],
  ['repl', 'console'],
  ['hover', 'hover'],
  ['clipboard', 'copy'],
]);

const SCOPE_HINTS = { Locals: 'locals', Upvalues: undefined, Inputs: 'arguments', Keyspace: undefined };

/** Frames are numbered from 1, the innermost. With none given, that one is meant. */
function frameIndex(frameId: number | undefined): number {
  return frameId ? frameId - 1 : 0;
}

function childrenOf({ reference, namedCount, indexedCount }: Expandable): Children {
  return { variablesReference: reference, namedVariables: namedCount, indexedVariables: indexedCount };
}

function toValue(shown: ShownValue): Children & { value: string; type: string } {
  return { value: shown.value, type: shown.type, ...childrenOf(shown) };
}

/** An edit can change more than the variable that the client knows of. */
function invalidate({ format, events }: Controller): void {
  if (format.client.supportsInvalidatedEvent) events.later(() => events.send('invalidated', { areas: ['variables'] }));
}

async function stackTrace(
  controller: Controller,
  { startFrame = 0, levels }: DebugProtocol.StackTraceArguments,
): Body<DebugProtocol.StackTraceResponse> {
  const { frames, total } = await controller.debuggee.ask('stack', startFrame, levels || Infinity);
  const stackFrames = frames.map((frame, at) => {
    const { source, line = 0, column = controller.format.firstColumn } = controller.toPosition(frame);
    return { id: startFrame + at + 1, name: frame.name, source, line, column };
  });
  return { stackFrames, totalFrames: total };
}

async function scopes(
  controller: Controller,
  { frameId }: DebugProtocol.ScopesArguments,
): Body<DebugProtocol.ScopesResponse> {
  const found = await controller.debuggee.ask('scopes', frameIndex(frameId));
  return {
    scopes: found.map((scope) => ({
      name: scope.name,
      presentationHint: SCOPE_HINTS[scope.name],
      expensive: scope.indexedCount !== undefined,
      ...childrenOf(scope),
      ...controller.toPosition(scope.start),
    })),
  };
}

async function variables(
  { debuggee }: Controller,
  { variablesReference, filter, start, count }: DebugProtocol.VariablesArguments,
): Body<DebugProtocol.VariablesResponse> {
  const found = await debuggee.ask('variables', variablesReference, { filter, start, count });
  return {
    variables: found.map((variable) => ({
      name: variable.name,
      ...toValue(variable),
      evaluateName: variable.expression,
      presentationHint: variable.readOnly ? { attributes: ['readOnly'] } : undefined,
    })),
  };
}

async function setVariable(
  controller: Controller,
  { variablesReference, name, value }: DebugProtocol.SetVariableArguments,
): Body<DebugProtocol.SetVariableResponse> {
  return toValue(await controller.debuggee.ask('setVariable', variablesReference, name, `${value}`));
}

async function evaluate(
  controller: Controller,
  { expression, frameId, context }: DebugProtocol.EvaluateArguments,
): Body<DebugProtocol.EvaluateResponse> {
  const purpose = PURPOSES.get(context) ?? 'watch';
  const shown = await controller.debuggee.ask('evaluate', `${expression}`, frameIndex(frameId), purpose);
  if (shown.changed) invalidate(controller);
  return { result: shown.value, type: shown.type, ...childrenOf(shown) };
}

async function completions(
  { debuggee, format }: Controller,
  { text = '', line = format.firstLine, column = Infinity, frameId }: DebugProtocol.CompletionsArguments,
): Body<DebugProtocol.CompletionsResponse> {
  const typed = (text.split('\n')[line - format.firstLine] ?? '').slice(0, column - format.firstColumn);
  const { items, length } = await debuggee.ask('complete', typed, frameIndex(frameId));
  const start = format.completionStart(typed.length - length);
  return { targets: items.map(({ label, kind }) => ({ label, type: kind, start, length })) };
}

function exceptionInfo({ lastStop }: Controller): DebugProtocol.ExceptionInfoResponse['body'] {
  if (!lastStop?.error) throw new UserError('the script has not stopped at an error');
  const { text, caught } = lastStop.error;
  const exceptionId = caught ? 'Caught error' : 'Uncaught error';
  return { exceptionId, description: text, breakMode: caught ? 'always' : 'unhandled', details: { message: text } };
}

function source({ sources }: Controller, args: DebugProtocol.SourceArguments): DebugProtocol.SourceResponse['body'] {
  const copy = sources.copy(args.source?.sourceReference ?? args.sourceReference);
  if (!copy) throw new UserError('that script is not known to this session');
  return { content: copy.text, mimeType: 'text/x-lua' };
}

export const INSPECTION_REQUESTS: Record<string, Handler> = {
  threads: () => ({ threads: [THREAD] }),
  stackTrace,
  scopes,
  variables,
  setVariable,
  evaluate,
  completions,
  exceptionInfo,
  source,
};
