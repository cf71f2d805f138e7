// Follows a name to its definition, also in other files of the repository.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { cached } from '../../cached';
import { ancestors, PROJECT_FILE } from '../../project/project';
import { repositoryRoot, searchedSources } from '../../project/walk';
import { escapeRegExp } from '../../quoting';
import type { SourceFile } from '../../script/script';
import { isFile, type ReadText, tryRead } from '../../script/source';
import type { HostLanguage, Import } from '../languages/language';
import { canImport, HOST_LANGUAGES, languageOf } from '../languages/languages';
import { MENTION } from '../mentions';
import { bodyOf, plainName, type Reference, referenceOf } from './expressions';
import { type HostFile, parseHostFile, type SyntaxNode } from './tree';
import { type Definition, lookUp, reachingWrites, SELF, type Write, writesOf } from './variables';

/** A name may be exported again by this many files in a row. */
const MAX_HOPS = 4;
/** Words that more files have than this are too common to say much, and the files too many to parse. */
const MAX_OPENED_FILES = 20;

const importTables = new WeakMap<HostFile, Import[]>();

export function importsOf(file: HostFile): Import[] {
  return cached(importTables, file, () => file.language.imports(file.source.text));
}

function sourcesIn(folder: string, language: HostLanguage, depth: number): SourceFile[] {
  return searchedSources(folder, language.grammar, (name) => canImport(language, name), depth);
}

function rootOf(folder: string): string | undefined {
  return repositoryRoot(folder) ?? ancestors(folder).find((above) => existsSync(path.join(above, PROJECT_FILE)));
}

/** Reads the other files that a host file depends on. */
export class Resolver {
  private readonly files = new Map<string, HostFile | undefined>();
  private readonly modules = new Map<string, SourceFile[]>();
  private readonly definitions = new Map<string, Definition | undefined>();

  constructor(
    main: HostFile,
    private readonly read?: ReadText,
  ) {
    this.files.set(path.resolve(main.source.path), main);
  }

  get filesRead(): string[] {
    return [...this.files.keys()];
  }

  private open(file: string): HostFile | undefined {
    return cached(this.files, file, () => {
      const source = tryRead(file, this.read);
      const language = languageOf(file);
      return source && language && parseHostFile(source, language);
    });
  }

  /** The other files of the same language that hold all these words, in a file's folder or in its whole project. */
  filesWith({ source, language }: HostFile, words: RegExp[], where: 'folder' | 'project'): HostFile[] {
    const own = path.resolve(source.path);
    // A buffer that is not saved yet has no neighbours.
    if (!isFile(own)) return [];
    const folder = path.dirname(own);
    const root = where === 'project' ? rootOf(folder) : undefined;
    const found = sourcesIn(root ?? folder, language, root ? Infinity : where === 'project' ? 2 : 0).filter(
      ({ path: file, text }) => file !== own && words.every((word) => word.test(text)),
    );
    return found.length > MAX_OPENED_FILES ? [] : found.flatMap(({ path: file }) => this.open(file) ?? []);
  }

  /** Whether this file, or any text in its project, defines a Lua function of this name. */
  hasLuaFunction({ source }: HostFile, name: string): boolean {
    const definition = new RegExp(`(?:local function ${name}\\b|local ${name} ?= ?function\\b)`);
    if (definition.test(source.text)) return true;
    const root = isFile(source.path) ? rootOf(path.dirname(path.resolve(source.path))) : undefined;
    const isWanted = (file: string): boolean => languageOf(file) !== undefined;
    const others = root ? searchedSources(root, 'all languages', isWanted, Infinity) : [];
    return others.some(({ text }) => definition.test(text) && MENTION.test(text));
  }

  /** A module's file, or the files of its folder. It is looked for from each folder above, longest path first. */
  private moduleFiles({ source, language }: HostFile, module: string): SourceFile[] {
    const folder = path.dirname(path.resolve(source.path));
    const endings = HOST_LANGUAGES.filter(({ imports }) => imports === language.imports).flatMap((kin) => kin.endings);
    const filesAt = (base: string): SourceFile[] => {
      // TypeScript imports `a.ts` as `a.js`, and `a.h` declares what `a.c` defines.
      const stem = canImport(language, base) ? base.slice(0, -path.extname(base).length) : base;
      const stems = [stem, ...['index', '__init__', 'mod', 'init'].map((name) => path.join(base, name))];
      const files = stems.flatMap((start) => endings.map((ending) => start + ending)).filter(isFile);
      if (files.length > 0 || !language.sees || !existsSync(base))
        return files.flatMap((file) => tryRead(file, this.read) ?? []);
      return sourcesIn(base, language, 0).map((saved) => ({ ...saved, text: this.read?.(saved.path) ?? saved.text }));
    };
    if (module.startsWith('.')) return filesAt(path.resolve(folder, module));
    const folders = ancestors(folder);
    const root = rootOf(folder);
    const parts = module.split('/');
    for (let skipped = 0; skipped < parts.length; skipped++) {
      for (const above of root ? folders.slice(0, folders.indexOf(root) + 1) : folders.slice(0, parts.length + 2)) {
        const start = path.join(above, parts[skipped]);
        const files =
          skipped === parts.length - 1 || existsSync(start) ? filesAt(path.join(above, ...parts.slice(skipped))) : [];
        if (files.length > 0) return files;
      }
    }
    return [];
  }

  /** What `owner.name`, or a name at the top level, stands for among some files. It must be in only one of them. */
  private definedIn(
    files: HostFile[],
    name: string,
    owner: string | undefined,
    anyOwner = false,
  ): Definition | undefined {
    const writes = files
      .flatMap((file) => writesOf(file, name))
      .filter((write) => write.scope.role !== 'function' && (anyOwner || write.owner?.replace(/.*\./, '') === owner))
      .filter(({ scope }) => scope.role !== 'list' || !scope.enclosing('function'));
    if (writes.length === 0) return undefined;
    if (writes.some(({ scope }) => scope !== writes[0].scope)) return { writes, reaching: [] };
    // A function may assign to a field later.
    const isChanged =
      owner !== undefined &&
      files.some((file) =>
        writesOf(file, name).some((write) => write.isMember && write.owner === owner && !writes.includes(write)),
      );
    if (isChanged) return { writes, reaching: [] };
    return (
      (!writes[0].isMember && writes[0].scope === writes[0].node.file.root && lookUp(name, writes[0].scope)) || {
        writes,
        reaching: reachingWrites(writes),
      }
    );
  }

  /** A wildcard may import a folder of hundreds of files, and each call in the importing file asks about it. */
  private inModule(
    from: HostFile,
    module: string,
    name: string,
    owner: string | undefined,
    hops: number,
  ): Definition | undefined {
    const place = [path.dirname(from.source.path), from.language.grammar, module].join('\n');
    return cached(this.definitions, [place, name, owner, hops].join('\n'), () => {
      const files = cached(this.modules, place, () => this.moduleFiles(from, module))
        .filter(({ text }) => text.includes(owner ?? name) || text.includes('export *'))
        // Java and Go export no name again, so there the file must also have the member.
        .filter(({ text }) => from.language.sees !== 'folder' || text.includes(name))
        .flatMap((source) => this.open(source.path) ?? []);
      const found =
        this.definedIn(files, name, owner) ?? (owner ? undefined : this.definedIn(files, name, undefined, true));
      if (found || hops >= MAX_HOPS) return found;
      return firstOf(files, (file) => this.imported(file, name, owner, hops + 1));
    });
  }

  private imported(file: HostFile, name: string, owner: string | undefined, hops = 0): Definition | undefined {
    const imports = importsOf(file);
    const named = imports.filter(({ local }) => local === (owner ?? name));
    return firstOf(named.length > 0 ? named : imports.filter(({ local }) => local === '*'), (entry) => {
      const { local, module } = entry;
      if (local === '*') return this.inModule(file, module, name, owner, hops + 2);
      if (owner === undefined) return this.inModule(file, module, entry.name ?? name, undefined, hops);
      if (entry.name === undefined) return this.inModule(file, module, name, undefined, hops);
      // The owner is a module or a class with a file of its own, or else it is defined in the module.
      return (
        this.inModule(file, `${module}/${entry.name}`, name, undefined, hops) ??
        this.inModule(file, module, name, entry.name, hops)
      );
    });
  }

  private memberOf(file: HostFile, name: string, owner: string): Definition | undefined {
    const found = this.definedIn([file], name, owner) ?? this.imported(file, name, owner);
    const { sees } = file.language;
    if (found || !sees || !/^[A-Z]\w*$/.test(owner)) return found;
    const words = [
      wordPattern(name),
      new RegExp(`(?:class|object|module|interface|struct|trait) (?:[\\w.:]*[.:])?${owner}\\b`),
    ];
    return this.definedIn(this.filesWith(file, words, sees), name, owner);
  }

  /** The function or constructor that a call runs, if this file defines or imports it. It searches no folder. */
  nearFunction({ name, owner }: Reference, file: HostFile): Write | undefined {
    const ownerName = owner && !SELF.test(owner.text) ? referenceOf(owner)?.name : undefined;
    const className = name === 'new' ? ownerName : name;
    const { constructorName = name } = file.language;
    const meanings: [string, string | undefined][] = [[name, ownerName]];
    if (/^[A-Z]/.test(className ?? '')) meanings.push([constructorName, className]);
    return firstOf(
      meanings,
      ([member, of]) =>
        (this.definedIn([file], member, of, of === undefined) ?? this.imported(file, member, of))?.writes[0],
    );
  }

  /** What a name stands for at a place. */
  resolve({ name, owner }: Reference, place: SyntaxNode): Definition | undefined {
    const { file } = place;
    if (owner && !SELF.test(owner.text)) {
      const reference = referenceOf(owner) ?? (owner.operands.length === 0 ? { name: plainName(owner) } : undefined);
      if (!reference) return undefined;
      const variable = reference.owner ? undefined : lookUp(reference.name, owner);
      if (variable?.writes.every(({ scope }) => scope.role === 'function')) return undefined;
      const found = this.memberOf(file, name, reference.name.replace(/.*\./, ''));
      // The owner may be a namespace of C++, which does not count as a scope here.
      return found ?? (owner.type === 'namespace_identifier' ? this.resolve({ name }, place) : undefined);
    }
    const found =
      lookUp(name, place, owner !== undefined || place.type.endsWith('_variable')) ??
      (owner ? undefined : this.imported(file, name, undefined));
    if (found) return found;
    const inherited = firstOf(parentClasses(place), (parent) => this.memberOf(file, name, parent));
    if (inherited || owner || !file.language.sees) return inherited;
    return this.definedIn(this.filesWith(file, [definitionPattern(name)], 'folder'), name, undefined);
  }
}

export function wordPattern(name: string): RegExp {
  return new RegExp(`\\b${escapeRegExp(name)}\\b`);
}

/** Spares the parser the files that only use a name. */
function definitionPattern(name: string): RegExp {
  const word = wordPattern(name).source;
  return new RegExp(`${word}[\\w :]*=[^=]|\\b(?:func?|def|function) ${word}`);
}

/** The names in the head of the class around a place: its own, as it may be written in parts, and its parents'. */
function parentClasses(place: SyntaxNode): string[] {
  const around = place.enclosing('class');
  const head = around && place.file.source.text.slice(around.start, bodyOf(around)?.start);
  return /\b(?:class|object|trait) ([^{]*)/.exec(head ?? '')?.[1].match(/\b[A-Z]\w*/g) ?? [];
}

function firstOf<Candidate, Result>(
  candidates: Candidate[],
  attempt: (candidate: Candidate) => Result | undefined,
): Result | undefined {
  for (const candidate of candidates) {
    const result = attempt(candidate);
    if (result) return result;
  }
  return undefined;
}
