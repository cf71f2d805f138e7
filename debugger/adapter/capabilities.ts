import type { DebugProtocol } from '@vscode/debugprotocol';

export const CAPABILITIES: DebugProtocol.Capabilities = {
  supportsConfigurationDoneRequest: true,
  supportsConditionalBreakpoints: true,
  supportsHitConditionalBreakpoints: true,
  supportsBreakpointLocationsRequest: true,
  supportsLogPoints: true,
  supportsFunctionBreakpoints: true,
  supportsDataBreakpoints: true,
  supportsStepBack: true,
  supportsRestartRequest: true,
  supportsTerminateRequest: true,
  supportsDelayedStackTraceLoading: true,
  supportsSetVariable: true,
  supportsEvaluateForHovers: true,
  supportsClipboardContext: true,
  supportsCompletionsRequest: true,
  completionTriggerCharacters: ['.', ':'],
  supportsExceptionInfoRequest: true,
  exceptionBreakpointFilters: [
    { filter: 'uncaught', label: 'Uncaught Errors', description: 'Errors that end the script', default: true },
    { filter: 'caught', label: 'Caught Errors', description: 'Errors under pcall or redis.pcall', default: false },
  ],
};

/** A script's coroutines show as frames of this one thread. */
export const THREAD: DebugProtocol.Thread = { id: 1, name: 'Redis script' };
