// The syntax tree of a host file.
import type { Node, Point, Tree } from 'web-tree-sitter';
import { lastPassing } from '../../binary-search';
import { cached } from '../../cached';
import { lineStarts, positionIn } from '../../script/lines';
import type { SourceFile } from '../../script/script';
import { UserError } from '../../user-error';
import type { HostLanguage, Role } from '../languages/language';
import { parserFor, treeSitter } from './tree-sitter';

/** Recovery from errors can take more than linear time. Real files parse in well under a second. */
const MAX_PARSE_MS = 10_000;
/** Trees live outside the JavaScript heap, so only this many are kept. */
const MAX_KEPT_FILES = 24;

export interface HostFile {
  source: SourceFile;
  language: HostLanguage;
  root: SyntaxNode;
}

/** Makes a function that works out its answer once for each name or pattern in a file. */
export function oncePerFile<Sought extends string | RegExp, T>(
  find: (file: HostFile, sought: Sought) => T,
): typeof find {
  const known = new WeakMap<HostFile, Map<string, T>>();
  return (file, sought) =>
    cached(
      cached(known, file, () => new Map()),
      `${sought}`,
      () => find(file, sought),
    );
}

/** A node that keeps its parent and children, as each question to tree-sitter is a call into WebAssembly. */
export class SyntaxNode {
  readonly type: string;
  readonly start: number;
  readonly end: number;
  private allChildren?: SyntaxNode[];
  private namedChildren?: SyntaxNode[];

  constructor(
    readonly raw: Node,
    readonly file: HostFile,
    readonly parent?: SyntaxNode,
  ) {
    this.type = raw.type;
    this.start = raw.startIndex;
    this.end = raw.endIndex;
  }

  get text(): string {
    return this.file.source.text.slice(this.start, this.end);
  }

  /** An operator as the parser saw it, which a language's `patch` may have put there. */
  get sign(): string {
    return this.raw.isNamed ? this.text : this.type;
  }

  get role(): Role | undefined {
    const { roleOf, roles } = this.file.language;
    return roleOf?.(this) ?? roles.get(this.type);
  }

  get children(): SyntaxNode[] {
    this.allChildren ??= Array.from(this.raw.children, (child) => new SyntaxNode(child, this.file, this));
    return this.allChildren;
  }

  /** The children that are not signs, keywords, comments or type arguments. */
  get operands(): SyntaxNode[] {
    this.namedChildren ??= this.children.filter(
      ({ raw, type }) => raw.isNamed && this.file.language.roles.get(type) !== 'skipped',
    );
    return this.namedChildren;
  }

  /** The child in the first of these fields that the node has. */
  field(...names: string[]): SyntaxNode | undefined {
    for (const name of names) {
      const id = this.raw.childForFieldName(name)?.id;
      if (id !== undefined) return this.children.find(({ raw }) => raw.id === id);
    }
    return undefined;
  }

  /** The nearest node around this one that has one of these roles. */
  enclosing(...roles: Role[]): SyntaxNode | undefined {
    let node = this.parent;
    while (node && !roles.includes(node.role as Role)) node = node.parent;
    return node;
  }

  contains({ file, start, end }: SyntaxNode): boolean {
    return file === this.file && this.start <= start && end <= this.end;
  }
}

/** The smallest node that holds the character at an offset. */
export function nodeAt({ root }: HostFile, offset: number): SyntaxNode {
  for (let node = root; ; ) {
    const { children } = node;
    const child = children[lastPassing(children, ({ start }) => start <= offset)];
    if (!child || offset < child.start || offset >= child.end) return node;
    node = child;
  }
}

/** The most recently used come last. `parsed` is the text that the parser was given. */
const kept = new Map<string, { file: HostFile; tree: Tree; parsed: string }>();
const replaced: Tree[] = [];

/** Tells a tree which part of its text has changed, so that only that part is parsed again. */
function markChange(tree: Tree, before: string, after: string): void {
  const shorter = Math.min(before.length, after.length);
  let start = 0;
  while (start < shorter && before.charCodeAt(start) === after.charCodeAt(start)) start++;
  let tail = 0;
  while (tail < shorter - start && before[before.length - 1 - tail] === after[after.length - 1 - tail]) tail++;
  const pointIn = (text: string, offset: number): Point => {
    const { line, column } = positionIn(lineStarts(text.slice(0, offset), /\n/g), offset);
    return { row: line - 1, column: column - 1 };
  };
  tree.edit(
    new (treeSitter().Edit)({
      startIndex: start,
      oldEndIndex: before.length - tail,
      newEndIndex: after.length - tail,
      startPosition: pointIn(before, start),
      oldEndPosition: pointIn(before, before.length - tail),
      newEndPosition: pointIn(after, after.length - tail),
    }),
  );
}

/** Parses a file, also one with syntax errors. Its nodes can be used until the next call of `releaseTrees`. */
export function parseHostFile({ path, text }: SourceFile, language: HostLanguage): HostFile {
  let entry = kept.get(path);
  if (entry?.file.source.text !== text) {
    // The grammars do not end a line at a lone CR.
    const withLineFeeds = text.replace(/\r(?!\n)/g, '\n');
    const parsed = language.patch?.(withLineFeeds) ?? withLineFeeds;
    const old = entry?.tree.copy();
    if (entry && old) markChange(old, entry.parsed, parsed);
    const parser = parserFor(language.grammar);
    const deadline = performance.now() + MAX_PARSE_MS;
    const tree = parser.parse(parsed, old, { progressCallback: () => performance.now() > deadline });
    old?.delete();
    if (!tree) {
      parser.reset();
      throw new UserError(`the file takes more than ${MAX_PARSE_MS / 1000} s to parse`, { file: path, line: 1 });
    }
    if (entry) replaced.push(entry.tree);
    const file = { source: { path, text }, language } as HostFile;
    file.root = new SyntaxNode(tree.rootNode, file);
    entry = { file, tree, parsed };
  }
  kept.delete(path);
  kept.set(path, entry);
  return entry.file;
}

/** Frees the trees that are out of date or were not used for long. Call it only when no node is in use. */
export function releaseTrees(): void {
  for (const tree of replaced.splice(0)) tree.delete();
  for (const [path, { tree }] of kept) {
    if (kept.size <= MAX_KEPT_FILES) break;
    kept.delete(path);
    tree.delete();
  }
}
