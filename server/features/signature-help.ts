import type { MarkupContent, ParameterInformation, SignatureHelp } from 'vscode-languageserver';
import { argumentsOf } from '../../core/catalog/arguments';
import { commandLabel } from '../../core/catalog/catalog';
import { expectedAfter } from '../../core/catalog/match-arguments';
import { API } from '../../core/lua/api';
import { stringContent } from '../../core/script/tokens';
import { analyzedScript, type Cursor, localsAt } from '../editing/analyzed-script';
import { type CallSite, callSiteAt, commandNamed, runsCommand } from '../editing/call-site';
import { argumentSyntax, commandNotes, commandSyntax, markdown } from './descriptions';
import { functionHeading } from './hover';

/** Parameters are given by their offsets in the label, as the same name may stand there twice. */
function help(
  label: string,
  parts: string[],
  from: number,
  active: number,
  documentation?: MarkupContent,
): SignatureHelp {
  let end = from;
  const parameters = parts.map((part): ParameterInformation => {
    const start = label.indexOf(part, end);
    end = start + part.length;
    return { label: [start, end] };
  });
  return { signatures: [{ label, parameters, documentation }], activeSignature: 0, activeParameter: active };
}

function commandHelp({ earlier, current }: CallSite): SignatureHelp | undefined {
  const word = current.length === 1 ? stringContent(current[0]) : undefined;
  const command = commandNamed([...earlier, word]);
  if (!command) return undefined;
  const title = commandLabel(command);
  const list = argumentsOf(command);
  if (command.subcommands) return help(commandSyntax(command), [title, 'subcommand'], 0, Math.min(earlier.length, 1));
  const parts = [title, ...list.map(argumentSyntax)];
  const isNamed = earlier.length >= title.split(' ').length;
  const { argument, keywords } = isNamed ? expectedAfter(command, earlier) : { argument: undefined, keywords: [] };
  const keyword = keywords.find((candidate) => candidate === word?.toUpperCase());
  const ofKeyword = keyword ? parts.findIndex((part) => part.split(/[^\w-]+/).includes(keyword)) : -1;
  const active = !isNamed ? 0 : ofKeyword > 0 ? ofKeyword : argument ? list.indexOf(argument) + 1 : parts.length;
  return help(parts.join(' '), parts, 0, active, markdown(commandNotes(command)));
}

export function signatureHelp(cursor: Cursor): SignatureHelp | undefined {
  const site = callSiteAt(cursor);
  if (!site) return undefined;
  const ofCommand = runsCommand(site) && commandHelp(site);
  if (ofCommand) return ofCommand;
  const entry = API.get(site.api ?? '');
  const analyzed = analyzedScript(cursor.script);
  const local =
    analyzed && localsAt(analyzed, cursor.script, site.callee.start).find(({ name }) => name === site.callee.text);
  const label = entry?.kind === 'function' ? entry.signature : local && functionHeading(local);
  if (!label) return undefined;
  const open = label.indexOf('(');
  const parts =
    entry?.parameters ??
    label
      .slice(open + 1, -1)
      .split(', ')
      .filter(Boolean);
  const position = site.earlier.length + Number(site.isMethod);
  const active = parts.at(-1)?.startsWith('...') ? Math.min(position, parts.length - 1) : position;
  return help(label, parts, open, active, entry && markdown(entry.summary));
}
