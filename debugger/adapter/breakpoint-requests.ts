import path from 'node:path';
import type { DebugProtocol } from '@vscode/debugprotocol';
import { showWord } from '../../core/display';
import { formatWord } from '../../core/quoting';
import { isFile } from '../../core/script/source';
import { UserError } from '../../core/user-error';
import type { BreakpointStatus, Conditions } from './breakpoint';
import { keyOfWord } from './breakpoints';
import { CAPABILITIES } from './capabilities';
import { fileFromClient } from './client-format';
import type { Controller } from './controller';
import type { ShownFile } from './line-breakpoints';
import type { Position } from './placement';
import type { Handler } from './session';

type Body = DebugProtocol.SetBreakpointsResponse['body'];

function respond(controller: Controller, statuses: BreakpointStatus[]): Body {
  controller.sendBreakpoints();
  return { breakpoints: statuses.map((status) => controller.toBreakpoint(status)) };
}

function shownFile({ sources, edits, cwd }: Controller, source: DebugProtocol.Source | undefined): ShownFile {
  const copy = sources.copy(source?.sourceReference ?? 0);
  if (copy) return { file: copy.path, text: copy.text, isCopy: true };
  // After a restart, a script that an application sent has another number, but the same name.
  if (source?.sourceReference && source.name) return { file: source.name, text: undefined, isCopy: true };
  if (!source?.path) throw new UserError('the breakpoints have no source');
  // If no file under `cwd` has this name, it may name an untitled buffer.
  const named = fileFromClient(source.path);
  const file = isFile(path.resolve(cwd, named)) ? path.resolve(cwd, named) : named;
  return { file, text: edits.currentText(file) };
}

function setBreakpoints(controller: Controller, args: DebugProtocol.SetBreakpointsArguments): Body {
  const { source, lines = [], breakpoints = lines.map((line): DebugProtocol.SourceBreakpoint => ({ line })) } = args;
  const wanted = breakpoints.map((at): [Position, Conditions] => [controller.format.positionFromClient(at), at]);
  return respond(controller, controller.breakpoints.lines.set(shownFile(controller, source), wanted));
}

function breakpointLocations(
  controller: Controller,
  { source, line, column, endLine = line, endColumn }: DebugProtocol.BreakpointLocationsArguments,
): DebugProtocol.BreakpointLocationsResponse['body'] {
  const { format, breakpoints } = controller;
  const from = format.positionFromClient({ line, column });
  const to = format.positionFromClient({ line: endLine, column: endColumn });
  const isInRange = ({ line, column = 1 }: Position): boolean =>
    (line > from.line || column >= (from.column ?? 1)) && (line < to.line || column <= (to.column ?? Infinity));
  const positions = breakpoints.lines.positionsIn(shownFile(controller, source), from.line, to.line);
  return { breakpoints: positions.filter(isInRange).map((position) => format.positionToClient(position)) };
}

async function dataBreakpointInfo(
  controller: Controller,
  { variablesReference, name }: DebugProtocol.DataBreakpointInfoArguments,
): Promise<DebugProtocol.DataBreakpointInfoResponse['body']> {
  const key = variablesReference ? await controller.debuggee.ask('keyOf', variablesReference, name) : keyOfWord(name);
  if (key === undefined) return { dataId: null, description: 'Only a Redis key can have a data breakpoint.' };
  return { dataId: formatWord(key), description: `Key ${showWord(key)}`, accessTypes: ['write'], canPersist: true };
}

export const BREAKPOINT_REQUESTS: Record<string, Handler> = {
  setBreakpoints,
  breakpointLocations,
  dataBreakpointInfo,
  setFunctionBreakpoints: (
    controller: Controller,
    { breakpoints = [] }: DebugProtocol.SetFunctionBreakpointsArguments,
  ) => respond(controller, controller.breakpoints.setCommands(breakpoints.map((at) => [at.name, at]))),
  setDataBreakpoints: (controller: Controller, { breakpoints = [] }: DebugProtocol.SetDataBreakpointsArguments) =>
    respond(controller, controller.breakpoints.setKeys(breakpoints.map((at) => [at.dataId, at]))),
  setExceptionBreakpoints(controller: Controller, args: DebugProtocol.SetExceptionBreakpointsArguments): Body {
    const filters = [...(args.filters ?? []), ...(args.filterOptions ?? []).map(({ filterId }) => filterId)];
    controller.breakpoints.filters = filters;
    controller.sendBreakpoints();
    const known = CAPABILITIES.exceptionBreakpointFilters?.map(({ filter }) => filter) ?? [];
    return { breakpoints: filters.map((filter) => ({ verified: known.includes(filter) })) };
  },
};
