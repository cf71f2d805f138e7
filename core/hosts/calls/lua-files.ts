// Finds the Lua file that a host program reads by a literal path.
import path from 'node:path';
import { ancestors } from '../../project/project';
import { isFile } from '../../script/source';
import { callOf, operatorOf, referenceOf } from '../syntax/expressions';
import type { SyntaxNode } from '../syntax/tree';
import { bare, type Values } from './values';

const MAX_DEPTH = 12;
/** These make another text from the file's. */
const CHANGES_TEXT = /replace|format|sub$|printf|render|concat|template|^%$/i;
/** Where Java looks for a resource. */
const RESOURCE_FOLDERS = ['', 'resources'];

/** The literal parts of the paths in an expression, in order. Any other value is an empty part. */
function partsOf(wrapped: SyntaxNode, values: Values, depth: number): string[] {
  const node = bare(wrapped);
  if (depth > MAX_DEPTH) return [''];
  if (node.role === 'string') {
    // After a hole, a path counts from its next folder.
    const [, hole, text] = /^(.*(?:\}|\$\w+)[^/\\]*)?(.*)$/s.exec(node.text.replace(/^\w*@?['"`]|['"`]$/g, '')) ?? [];
    return hole ? ['', text] : [text];
  }
  const reference = referenceOf(node);
  const value = reference && (values.assigned(node) ?? openedAs(node));
  if (reference)
    return value
      ? partsOf(value, values, depth + 1)
      : reference.owner
        ? partsOf(reference.owner, values, depth + 1)
        : [''];
  const call = callOf(node);
  if (node.role === 'function' || node.role === 'conditional' || CHANGES_TEXT.test(call?.name ?? '')) return [''];
  const parts = call ? [call.owner ?? [], call.args.map((arg) => arg.value)].flat() : node.operands;
  const lists = parts.map((part) => partsOf(part, values, depth + 1));
  if (node.role !== 'binary' || operatorOf(node) === '/') return lists.flat();
  // Joined text is a path only where the last part starts a folder or follows one.
  const last = parts[1] && bare(parts[1]);
  const startsFolder = /^[/\\]/.test(lists[1]?.[0] ?? '') || /[/\\]$/.test(lists[0]?.at(-1) ?? '');
  const isPath = startsFolder && !callOf(last) && !lists[0].some((part) => part.endsWith('.lua'));
  return isPath ? lists.flat() : [''];
}

/** The file in Python's `with open(path) as name`. */
function openedAs(name: SyntaxNode): SyntaxNode | undefined {
  for (let outer = name.parent; outer; outer = outer.parent) {
    const item = outer.type === 'with_statement' ? outer.operands[0].operands[0]?.operands[0] : undefined;
    if (item?.type === 'as_pattern' && item.operands[1]?.text === name.text) return item.operands[0];
  }
  return undefined;
}

/** In `load('claim')`, where the program's own function adds `.lua` to the name and changes nothing in the text. */
export function pathGivenToLoader(node: SyntaxNode, values: Values): string | undefined {
  const call = callOf(node);
  const [first, second] = call?.args ?? [];
  if (!call || second || first?.value.role !== 'string' || !/load|read|script|lua/i.test(call.name)) return undefined;
  const [write, more] = values.resolver.resolve(call, node)?.reaching ?? [];
  const code = (!more && write?.values[0]?.role === 'function' && write.values[0].text) || '';
  const name =
    /[}'"`s]\.lua\b/.test(code) && !/replace|\bg?sub\b|render|template/i.test(code) && values.text(first.value);
  return name ? `${name}.lua` : undefined;
}

/** The path of the one Lua file that an expression names, from some folder that it does not tell. */
export function luaPathIn(node: SyntaxNode, values: Values): string | undefined {
  const parts = partsOf(node, values, 0);
  const ends = parts.flatMap((part, at) => (/[^/\\]\.lua$/i.test(part) ? at : []));
  if (ends.length !== 1) return undefined;
  const start = parts.lastIndexOf('', ends[0]) + 1;
  return parts.slice(start, ends[0] + 1).join('/');
}

/** Go's `//go:embed name.lua`, or Spring's `@Value("classpath:name.lua")`, above a variable. */
export function embeddedPath({ file, start }: SyntaxNode): string | undefined {
  const before = file.source.text.slice(Math.max(0, start - 300), start);
  return /(?:\/\/go:embed |@Value\()"?([^\s"]+\.lua)"?(?:\s+(?:var\s+)?|\)[\w\s]+)$/.exec(before)?.[1];
}

/** Looks from the host file's folder and each above it, and then for the only file of the project that ends so. */
export function findLuaFile(written: string, hostFile: string, projectFiles: () => string[]): string | undefined {
  const relative = path.posix.normalize(written.replace(/^classpath:/, '').replace(/\\+/g, '/')).replace(/^\/+/, '');
  const candidates = ancestors(path.dirname(hostFile)).flatMap((folder) =>
    RESOURCE_FOLDERS.map((inner) => path.join(folder, inner, relative)),
  );
  if (isFile(candidates[0])) return candidates[0];
  const all = projectFiles();
  const above = candidates.find((file) => all.includes(file));
  const alike = all.filter((file) => file.endsWith(path.sep + path.normalize(relative)));
  return above ?? (alike.length === 1 ? alike[0] : undefined);
}
