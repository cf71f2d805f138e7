import { readdirSync } from 'node:fs';
import path from 'node:path';
import { type CompletionItem, CompletionItemKind, InsertTextFormat } from 'vscode-languageserver';
import { describeValue, fieldsOf } from '../../analysis/describe';
import { toText } from '../../core/bytes';
import { allCommands, COMMANDS, type Command } from '../../core/catalog/catalog';
import { expectedAfter } from '../../core/catalog/match-arguments';
import { hasApi } from '../../core/dialect/api';
import type { Dialect } from '../../core/dialect/dialect';
import { spellForHost } from '../../core/hosts/host-edits';
import { API, type ApiEntry, apiGlobals, apiMembers } from '../../core/lua/api';
import { toFileRange } from '../../core/script/locations';
import type { FileRange } from '../../core/script/script';
import { isLibrary, SCRIPT_FLAGS } from '../../core/script/shebang';
import { isLuaFile } from '../../core/script/source';
import { KEYWORDS, stringContent, type Token } from '../../core/script/tokens';
import { analyzedScript, type Cursor, localsAt, tokensOf } from '../editing/analyzed-script';
import { apiNameAt, callSiteAt, commandNamed, runsCommand, tokensBefore, valueEndingAt } from '../editing/call-site';
import { commandNotes, commandSyntax, markdown } from './descriptions';
import { functionHeading } from './hover';
import { SNIPPETS } from './snippets';
import { closeAtWholeWords, NO_MATCH } from './whole-words';

/** Each item replaces the range with its `insertText`, or else with its label. */
export interface Completions {
  range: FileRange;
  items: CompletionItem[];
}

interface CompletionOptions {
  withSnippets: boolean;
  /** The editor asks because of a character such as `.`, and not because the user did or began a word. */
  isTriggered: boolean;
  /** The server that the project names. What it lacks is not offered. */
  target?: Dialect;
}

export function complete(cursor: Cursor, { withSnippets, isTriggered, target }: CompletionOptions): Completions {
  const { script, byte, file, offset } = cursor;
  const token = tokensOf(script).find((candidate) => candidate.start < byte && isWithin(candidate, byte));
  const typed = token ? script.bytes.slice(token.start, byte) : '';
  const replacing = (word: RegExp, items: CompletionItem[]): Completions => {
    const length = word.exec(typed.slice(-200))?.[0].length ?? 0;
    return {
      range: { file, start: length > 0 ? toFileRange(script, byte - length).start : offset, end: offset },
      items,
    };
  };
  if (token?.kind === 'comment') return replacing(/[^"'/=, ]*$/, inComment(file, typed));
  if (token?.kind === 'number') return replacing(/$/, []);
  const site = callSiteAt(cursor);
  const words = runsCommand(site) && site.current.length === (token ? 1 : 0) ? commandWords(site.earlier, target) : [];
  if (token?.kind === 'string') {
    const lead = script.bytes.slice(Math.max(0, token.start - 200), token.start);
    if (isLibrary(script.bytes) && /\bflags\s*=\s*\{[^{}]*$/.test(lead)) return replacing(/[\w-]*$/, flags());
    const inLowerCase = /^.[a-z]/.test(typed) && !/[A-Z]/.test(typed);
    return replacing(
      /[\w.-]*$/,
      inLowerCase ? words.map((item) => ({ ...item, insertText: item.label.toLowerCase() })) : words,
    );
  }
  const before = tokensBefore(cursor).slice(0, token ? -1 : undefined);
  const last = before.at(-1)?.text;
  if (last === '.' || last === ':')
    return replacing(/\w*$/, closeAtWholeWords(before.length > 1 ? members(cursor, before, target) : [], typed));
  // A quote that closes a string, or the second dot of `..`, is no reason to list every name.
  if (isTriggered || last === 'function' || last === 'for') return replacing(/$/, []);
  if (declaresLocal(before)) {
    // A new name must stay as it is typed. With an empty list, VS Code would offer the words of the document.
    const filterText = last === 'local' && /^fun/.test(typed) ? 'functio' : NO_MATCH;
    return replacing(/\w*$/, [{ label: 'function', kind: CompletionItemKind.Keyword, filterText }]);
  }
  const quote = words.length > 0 ? spell(cursor, "'") : undefined;
  const quoted = quote
    ? words.map((item) => ({ ...item, insertText: quote + item.label + quote, filterText: item.label }))
    : [];
  const mayHoldSnippet = withSnippets && !site && /^'\r?\n/.test(spell(cursor, "'\n{}%") ?? '');
  const items = [...names(cursor, target), ...(mayHoldSnippet ? snippets() : [])];
  // With nothing typed, the user has asked for the list.
  return replacing(/\w*$/, [...quoted, ...(typed ? closeAtWholeWords(items, typed) : items)]);
}

/** Whether the tokens end in `local`, or in `local a, b,`. */
function declaresLocal(before: Token[]): boolean {
  let at = before.length - 1;
  while (before[at]?.text === ',' && before[at - 1]?.kind === 'name') at -= 2;
  return before[at]?.text === 'local';
}

/** Whether what is typed at `byte` would go into the token. */
function isWithin(token: Token, byte: number): boolean {
  if (token.kind === 'symbol' || byte > token.end) return false;
  if (byte < token.end || token.kind === 'name' || token.kind === 'number') return true;
  if (token.kind === 'comment') return !/^--\[=*\[/.test(token.text);
  return stringContent(token)?.length === token.text.length - 1;
}

/** Lua text as it must be typed at the cursor. */
function spell({ script, file, offset }: Cursor, text: string): string | undefined {
  if (!script.host) return text;
  // In a comment, so that the string still reads as a script.
  const spelled = spellForHost(script, [{ range: { file, start: offset, end: offset }, text: `--[[${text}]]` }]);
  return spelled?.[0].text.slice('--[['.length, -']]'.length);
}

export function commandItem(command: Command): CompletionItem {
  const label = (command.name.split('|').at(-1) ?? '').toUpperCase();
  return { label, kind: CompletionItemKind.Method, detail: commandSyntax(command), data: { command: command.name } };
}

/** Documentation is given only for the item that the user looks at: there are hundreds of commands. */
export function resolveCompletion(item: CompletionItem): CompletionItem {
  const command = allCommands().find(({ name }) => name === item.data?.command);
  return command ? { ...item, documentation: markdown(commandNotes(command)) } : item;
}

function mayBeCalled({ forbiddenInScripts, subcommands }: Command): boolean {
  if (!subcommands) return !forbiddenInScripts;
  return [...subcommands].some(([name, subcommand]) => name !== 'help' && !subcommand.forbiddenInScripts);
}

/** The commands, subcommands or keywords that may follow some words. */
function commandWords(earlier: (string | undefined)[], target?: Dialect): CompletionItem[] {
  if (earlier.length === 0) return [...(target?.commands ?? COMMANDS).values()].filter(mayBeCalled).map(commandItem);
  const command = commandNamed(earlier, target?.commands);
  if (!command) return [];
  if (command.subcommands)
    return earlier.length > 1 ? [] : [...command.subcommands.values()].filter(mayBeCalled).map(commandItem);
  const detail = commandSyntax(command);
  const keywords = expectedAfter(command, earlier).keywords.filter(
    (keyword) => !target || takesOption(target, command, keyword),
  );
  return keywords.map((label) => ({
    label,
    kind: CompletionItemKind.EnumMember,
    detail,
  }));
}

function takesOption(target: Dialect, { name, group }: Command, keyword: string): boolean {
  if (keyword === 'BLOCK' && name.startsWith('xread')) return target.streamBlockInScripts;
  return group === 'json' || target.hasOption(name, keyword);
}

function apiItem({ name, kind, signature, summary }: ApiEntry): CompletionItem {
  const kinds = {
    function: CompletionItemKind.Function,
    library: CompletionItemKind.Module,
    value: CompletionItemKind.Constant,
  };
  return {
    label: name.split('.').at(-1) ?? name,
    kind: kinds[kind],
    detail: signature,
    documentation: markdown(summary),
  };
}

function members({ script }: Cursor, before: Token[], target?: Dialect): CompletionItem[] {
  const base = before.length - 2;
  if (before[base + 1].text === ':')
    return apiMembers('string')
      .filter(({ parameters }) => /: string/.test(parameters[0]))
      .map(apiItem);
  const library = before[base].kind === 'name' ? apiNameAt(script, before, base) : undefined;
  if (library && API.get(library)?.kind === 'library') {
    return apiMembers(library)
      .filter(({ name }) => !target || hasApi(target, name))
      .filter(({ name }) => !/\._/.test(name) && (isLibrary(script.bytes) || !name.endsWith('.register_function')))
      .map(apiItem);
  }
  const value = valueEndingAt(script, before[base]);
  const fields = (value ? fieldsOf(value) : []).filter((name) => /^[A-Za-z_]\w*$/.test(name));
  return fields.map((label) => ({ label, kind: CompletionItemKind.Field }));
}

function names({ script, byte }: Cursor, target?: Dialect): CompletionItem[] {
  const analyzed = analyzedScript(script);
  const locals = (analyzed ? localsAt(analyzed, script, byte) : []).map((variable): CompletionItem => {
    const heading = functionHeading(variable);
    const value = variable.declaration && analyzed?.analysis.valueOf(variable.declaration);
    const kind = heading ? CompletionItemKind.Function : CompletionItemKind.Variable;
    return { label: variable.name, kind, detail: heading ?? (value && describeValue(value)) };
  });
  const hidden = new Set([...locals.map(({ label }) => label), ...(isLibrary(script.bytes) ? ['KEYS', 'ARGV'] : [])]);
  return [
    ...locals,
    ...apiGlobals()
      .filter(({ name }) => !hidden.has(name) && (!target || hasApi(target, name)))
      .map(apiItem),
    ...[...KEYWORDS].map((label) => ({ label, kind: CompletionItemKind.Keyword })),
  ];
}

function snippets(): CompletionItem[] {
  const { Snippet } = CompletionItemKind;
  return SNIPPETS.map(({ label, detail, body }) => ({
    label,
    detail,
    kind: Snippet,
    insertText: body,
    insertTextFormat: InsertTextFormat.Snippet,
  }));
}

function flags(): CompletionItem[] {
  return SCRIPT_FLAGS.map((label) => ({ label, kind: CompletionItemKind.EnumMember }));
}

/** The settings and flags of a shebang, and the path of an include. */
function inComment(file: string, typed: string): CompletionItem[] {
  if (/^#!lua .*flags=[\w,-]*$/.test(typed)) return flags();
  if (/^#!lua (?:.* )?\w*$/.test(typed)) {
    const settings = ['name=', 'flags='].filter((setting) => !typed.includes(setting));
    return settings.map((label) => ({ label, kind: CompletionItemKind.Property }));
  }
  const request = /^---?\s*@include\s*["']([^"']*)$/.exec(typed)?.[1];
  if (request === undefined) return [];
  const folder = path.resolve(path.dirname(file), toText(request.slice(0, request.lastIndexOf('/') + 1)));
  try {
    return readdirSync(folder, { withFileTypes: true }).flatMap((entry): CompletionItem[] => {
      if (entry.isDirectory()) return [{ label: entry.name, kind: CompletionItemKind.Folder }];
      const isOther = isLuaFile(entry.name) && path.join(folder, entry.name) !== file;
      return isOther ? [{ label: entry.name.slice(0, -'.lua'.length), kind: CompletionItemKind.File }] : [];
    });
  } catch {
    return [];
  }
}
