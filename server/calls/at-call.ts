import path from 'node:path';
import type { MarkupContent } from 'vscode-languageserver';
import { isText, toText } from '../../core/bytes';
import { type Input, isExact, literalOf, placedItems, type ScriptCall } from '../../core/hosts/calls/call';
import { addressOf } from '../../core/script/address';
import { readHeader } from '../../core/script/header';
import type { FileRange, Script } from '../../core/script/script';
import { type Contract, contractOf } from '../../lint/calls/contract';
import { codeBlock, markdown } from '../features/descriptions';
import { isSameName } from '../features/input-names';
import type { CallValues, InputNames } from '../protocol';

/** A hover lists no more inputs or replies than this. */
const MAX_ROWS = 40;

const TABLES = { keys: 'KEYS', args: 'ARGV' } as const;
const KINDS = ['keys', 'args'] as const;

/** The call whose start, or whose name for the script, is at an offset. */
export function callAt(calls: ScriptCall[], offset: number): { call: ScriptCall; range: FileRange } | undefined {
  for (const call of calls) {
    const range = [call.subject, call.head].find(({ start, end }) => start <= offset && offset <= end);
    if (range) return { call, range };
  }
  return undefined;
}

/** The values whose positions are known. A call in a wrong form passes none of them. */
export function placedInputs(call: ScriptCall, kind: 'keys' | 'args', contract = contractOf(call)): Input[] {
  return call.wrongForm ? [] : placedItems(call[kind], contract?.[kind].parameters.length ?? 0);
}

/** A label before each value: the script's name for it, or its position where that name would say nothing new. */
export function hintsAt(call: ScriptCall): { range: FileRange; label: string; tooltip: string }[] {
  const contract = contractOf(call);
  // StackExchange.Redis's parameters are passed by name.
  if (call.script.parameters?.length) return [];

  return KINDS.flatMap((kind) =>
    placedInputs(call, kind, contract).flatMap(({ range, name: own }, at) => {
      const position = `${TABLES[kind]}[${at + 1}]`;
      const [name] = contract?.[kind].parameters[at]?.names ?? [];
      const label = `${name === undefined || isSameName(name, own ?? '') ? position : name}:`;
      return range.file === call.source.path ? { range, label, tooltip: position } : [];
    }),
  );
}

function inputRows(call: ScriptCall, contract: Contract): string[] {
  const rows = KINDS.flatMap((kind) => {
    const { parameters, variadic } = contract[kind];
    const given = placedInputs(call, kind, contract);
    const own = parameters.map(({ names: [name], isRead, isRequired, time }, at) => {
      const use = isRequired || (variadic && !isRead) ? undefined : isRead ? 'optional' : 'never read';
      const notes = [name, time.unit && `in ${time.unit.name}`, use].filter(Boolean).join(', ');
      const code = given[at]?.code.replace(/\s+/g, ' ');
      const value = code === undefined ? '' : ` = ${code.length > 40 ? `${code.slice(0, 37)}...` : code}`;
      return [`${TABLES[kind]}[${at + 1}]${value}`, notes];
    });
    return variadic ? [...own, [`${TABLES[kind]}[...]`, 'any number']] : own;
  }).slice(0, MAX_ROWS);
  const width = Math.max(...rows.map(([left]) => left.length));
  return rows.map(([left, notes]) => (notes ? `${left.padEnd(width)}  -- ${notes}` : left));
}

export function describeCall(call: ScriptCall): MarkupContent {
  const contract = contractOf(call);
  const what = call.functionName === undefined ? 'script' : `function ${call.functionName} of`;
  const title = `-- Redis ${what} ${addressOf(call.script, path.basename(call.script.file))}`;
  const replies = contract?.replies.slice(0, MAX_ROWS) ?? [];
  return markdown(
    codeBlock([title, ...(contract ? inputRows(call, contract) : [])].join('\n')),
    replies.length > 0 && `The reply is${replies.length > 1 ? ' one of' : ''}:`,
    replies.length > 0 && codeBlock(replies.join('\n'), 'text'),
  );
}

/** What Run and Debug start from. */
export function valuesAt(call: ScriptCall): CallValues {
  const [keys, args] = KINDS.map((kind) =>
    placedInputs(call, kind).map((input) => {
      const bytes = literalOf(input);
      return bytes !== undefined && isText(bytes) ? toText(bytes) : null;
    }),
  );
  const hasMore = Boolean(call.wrongForm) || !isExact(call.keys) || !isExact(call.args);
  return { keys, args, hasMore, names: namesFromCalls(call.script, [call]) };
}

/** For a script with no header, what the first call that has a name for each input calls it. */
export function namesFromCalls(script: Script, calls: ScriptCall[]): InputNames {
  const hasHeader = calls.length > 0 && readHeader(script).some(({ name }) => name);
  const [keys, args] = KINDS.map((kind) => {
    const names: (string | null)[] = [];
    for (const call of hasHeader ? [] : calls)
      for (const [at, { name }] of placedInputs(call, kind).entries()) names[at] ??= name ?? null;
    return names;
  });
  return { keys, args };
}
