import type { MarkupContent } from 'vscode-languageserver';
import type { Variable } from '../../analysis/bindings';
import { describeValue } from '../../analysis/describe';
import { type Argument, argumentsOf } from '../../core/catalog/arguments';
import { API } from '../../core/lua/api';
import { contains } from '../../core/lua/syntax-tree';
import { toFileRange } from '../../core/script/locations';
import type { FileRange } from '../../core/script/script';
import { stringContent, type Token } from '../../core/script/tokens';
import { analyzedScript, type Cursor, identifierOf, parsableOffset, tokenAt } from '../editing/analyzed-script';
import { apiNameAt, callSiteAt, commandNamed, runsCommand, tokensBefore, valueEndingAt } from '../editing/call-site';
import type { InputNames } from '../protocol';
import { codeBlock, describeApi, describeCommand, markdown } from './descriptions';
import { namedInputs } from './input-names';

export function hover(
  cursor: Cursor,
  fromCalls?: InputNames,
): { contents: MarkupContent; range: FileRange } | undefined {
  const { script, byte } = cursor;
  const token = tokenAt(cursor);
  if (!token) return undefined;
  const input = namedInputs(script, fromCalls).find(({ start, end }) => start <= byte && byte < end);
  if (input) {
    const text = `${script.bytes.slice(input.start, input.end)}: string -- ${input.name}`;
    return { contents: markdown(codeBlock(text)), range: toFileRange(script, input.start, input.end) };
  }
  const inside = { ...cursor, byte: token.start + 1 };
  const contents =
    token.kind === 'string' ? commandHover(inside, token) : token.kind === 'name' && nameHover(inside, token);
  return contents ? { contents, range: toFileRange(script, token.start, token.end) } : undefined;
}

/** On a command's name, its subcommand, or one of its keywords. */
function commandHover(cursor: Cursor, token: Token): MarkupContent | undefined {
  const analyzed = analyzedScript(cursor.script);
  const at = analyzed ? parsableOffset(analyzed, cursor.script, token.start) : 0;
  const use = analyzed?.analysis.uses.command.find(({ words }) => words.some(({ node }) => node.range[0] === at));
  const site = callSiteAt(cursor);
  const word = stringContent(token) ?? '';
  const typed = runsCommand(site) && site.current.length === 1 ? [...site.earlier, word] : [];
  const words = use?.words.map(({ text }) => text);
  const command = use?.command ?? commandNamed(typed);
  if (!command) return undefined;
  const position = use ? use.words.findIndex(({ node }) => contains(node.range, [at, at])) : typed.length - 1;
  const hasKeyword = (argument: Argument): boolean =>
    argument.token === word.toUpperCase() || (argument.arguments?.some(hasKeyword) ?? false);
  const isName = position < command.name.split('|').length;
  return isName || argumentsOf(command).some(hasKeyword) ? describeCommand(command, words, use?.protocol) : undefined;
}

/** `local function name(a, b)`, where the variable is declared as a function. */
export function functionHeading({ name, statement, kind, declaration }: Variable): string | undefined {
  const value =
    statement.type === 'LocalStatement' && declaration
      ? statement.init[statement.variables.indexOf(declaration)]
      : undefined;
  const node = kind === 'function' ? statement : value;
  if (node?.type !== 'FunctionDeclaration') return undefined;
  return `${name}(${node.parameters.map((parameter) => (parameter.type === 'Identifier' ? parameter.name : '...')).join(', ')})`;
}

function nameHover(cursor: Cursor, token: Token): MarkupContent | undefined {
  const { script } = cursor;
  const analyzed = analyzedScript(script);
  const identifier = analyzed && identifierOf(analyzed, script, token);
  if (analyzed && !identifier) return undefined;
  const variable = identifier?.binding;
  const tokens = tokensBefore(cursor);
  const entry = API.get(apiNameAt(script, tokens, tokens.length - 1) ?? '');
  const isKey = !variable && /^\s*=(?!=)/.test(script.bytes.slice(token.end, token.end + 20));
  if (entry && !isKey && (!variable || entry.kind !== 'value')) return describeApi(entry);
  const heading = variable && functionHeading(variable);
  if (heading) return markdown(codeBlock(`local function ${heading}`));
  const value = valueEndingAt(script, token);
  if (!variable && (!value || tokens.at(-2)?.text !== '.')) return undefined;
  const prefix = !variable ? '(field)' : variable.kind === 'parameter' ? '(parameter)' : 'local';
  return markdown(codeBlock(`${prefix} ${token.text}: ${value ? describeValue(value) : 'any'}`));
}
