import path from 'node:path';
import type { DebugProtocol } from '@vscode/debugprotocol';
import { showWord } from '../../core/display';
import { formatWord } from '../../core/quoting';
import { isFile } from '../../core/script/source';
import { UserError } from '../../core/user-error';
import { keyOfWord, type Status } from './breakpoints';
import { CAPABILITIES } from './capabilities';
import { fileFromClient } from './client-format';
import type { Controller } from './controller';
import type { Handler } from './session';

type Body = DebugProtocol.SetBreakpointsResponse['body'];

function respond(controller: Controller, statuses: Status[]): Body {
  controller.sendBreakpoints();
  return { breakpoints: statuses.map((status) => controller.toBreakpoint(status)) };
}

function setBreakpoints(controller: Controller, args: DebugProtocol.SetBreakpointsArguments): Body {
  const { source, lines = [], breakpoints: wanted = lines.map((line) => ({ line })) } = args;
  const { breakpoints, format, sources } = controller;
  const virtual = sources.virtualScript(source?.sourceReference ?? 0);
  // After a restart, a virtual source has another number, but the same name.
  const file = virtual?.file ?? (source?.sourceReference ? source.name : source?.path);
  if (!file) throw new UserError('the breakpoints have no source');
  const placed = wanted.map((at): [number, DebugProtocol.SourceBreakpoint] => [format.lineFromClient(at.line), at]);
  // A name that is no file under `cwd` may be that of an untitled buffer or of a virtual source.
  const named = fileFromClient(file);
  const underCwd = path.resolve(controller.cwd, named);
  return respond(controller, breakpoints.setLines(isFile(underCwd) ? underCwd : named, placed, virtual));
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
