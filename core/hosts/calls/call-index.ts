// Text searches that tell which host files may call scripts, and so spare all others the parser.
import path from 'node:path';
import { cached } from '../../cached';
import { isLuaFile, type ProjectIndex } from '../../project/project-index';
import { listFiles, repositoryRoot } from '../../project/walk';
import type { Script, SourceFile } from '../../script/script';
import { isFile, type ReadText, readSource } from '../../script/source';
import { isUserError } from '../../user-error';
import { canImport, languageOf } from '../languages/languages';
import { mayHoldScripts } from '../mentions';
import { CLIENTS, clientsFor } from './clients';

/** In a larger repository, a call is linked only through its imports. */
const MAX_SEARCHED_FILES = 10_000;

const LUA_PATH = /\.lua(?:['"`]|\s*$)/im;
/** Without one of these, a method such as `Run` or `execute` is about something else. */
const HINT = /redis|valkey|lua|script|eval|keys=/i;
/** A name that a script can be called by, in ioredis, node-redis and redis-py. */
const REGISTERED_NAME =
  /\.defineCommand\(\s*['"`](\w+)|\b(\w+)['"]?\s*[:=]\s*(?:\w+\.)?defineScript\(|\b(\w+)(?:['"]\])?['"]?\s*(?::[^=\n]{1,80})?[=:]\s*[\w.()]{1,80}\.register_script\(/g;
const REGISTERS = /defineCommand|defineScript|register_script/;

/** What a host file's text shows. */
interface Facts {
  mayHaveScripts: boolean;
  registeredNames: string[];
}

function factsIn(source: SourceFile): Facts {
  const names = REGISTERS.test(source.text) ? [...source.text.matchAll(REGISTERED_NAME)] : [];
  return {
    mayHaveScripts: mayHoldScripts(source) || LUA_PATH.test(source.text),
    registeredNames: names.map(([, ...groups]) => groups.find(Boolean) ?? ''),
  };
}

/** Knows, for each repository and language, which files have scripts and which names they register. */
export class CallIndex {
  readonly read?: ReadText;
  private readonly listings = new Map<string, string[]>();
  private readonly roots = new Map<string, string>();
  private readonly facts = new Map<string, Facts>();
  private readonly registrations = new Map<string, Map<string, string[]>>();
  private readonly loaded = new Map<string, Script | null>();

  /** `folders` stand in for a repository where there is none. */
  constructor(
    private readonly project: ProjectIndex,
    private readonly folders: () => string[] = () => [],
  ) {
    this.read = project.read;
  }

  /** A file was edited, made or deleted. */
  refresh(file: string): void {
    const known = this.facts.get(file);
    this.facts.delete(file);
    if (!languageOf(file) || isLuaFile(file)) this.loaded.clear();
    else if (known && `${known.registeredNames}` !== `${this.factsOf(file).registeredNames}`)
      this.registrations.clear();
  }

  /** The next search finds the files that were made, moved or deleted. */
  forgetListings(): void {
    this.listings.clear();
    this.registrations.clear();
  }

  /** Gives nothing for a file that cannot be read. */
  source(file: string): SourceFile | undefined {
    return unlessUnreadable(() => ({ path: file, text: readSource(file, this.read).text }));
  }

  load(luaFile: string): Script | undefined {
    return cached(this.loaded, luaFile, () => unlessUnreadable(() => this.project.load(luaFile)) ?? null) ?? undefined;
  }

  luaFiles(near: string): string[] {
    return this.filesNear(near).filter(isLuaFile);
  }

  /** The host files that can use a file's scripts. */
  hostFiles(near: string): string[] {
    const language = isLuaFile(near) ? undefined : languageOf(near);
    return this.filesNear(near).filter((file) => (language ? canImport(language, file) : !isLuaFile(file)));
  }

  /** The files that register each name, for a file that may call one. */
  registeredNames(source: SourceFile): Map<string, string[]> {
    const grammar = languageOf(source.path)?.grammar ?? '';
    if (!clientsFor(grammar).some(({ runs }) => runs?.[0][0] === '')) return new Map();
    const own = factsIn(source).registeredNames.map((name): [string, string[]] => [name, [source.path]]);
    if (!/redis|valkey|keys=|scripts/i.test(source.text)) return new Map(own);
    const all = cached(this.registrations, `${grammar} ${this.rootOf(source.path)}`, () => {
      const byName = new Map<string, string[]>();
      for (const file of this.hostFiles(source.path))
        for (const name of new Set(this.factsOf(file).registeredNames)) cached(byName, name, () => []).push(file);
      return byName;
    });
    return new Map([...all, ...own]);
  }

  /** The offsets of the names of the methods in a file that may run a script. */
  callOffsets(source: SourceFile): number[] {
    const methods = methodPattern(languageOf(source.path)?.grammar ?? '');
    if (!methods || !HINT.test(source.text)) return [];
    const names = [...this.registeredNames(source).keys()];
    const patterns = [
      methods,
      ...(names.length > 0 ? [new RegExp(`\\b(?:${names.join('|')})(?=(?:Buffer|['"]\\])?\\()`, 'g')] : []),
    ];
    const offsets = patterns.flatMap((pattern) => Array.from(source.text.matchAll(pattern), ({ index }) => index));
    if (offsets.length === 0) return [];
    const hasScripts =
      factsIn(source).mayHaveScripts || this.hostFiles(source.path).some((file) => this.factsOf(file).mayHaveScripts);
    return hasScripts ? offsets.sort((a, b) => a - b) : [];
  }

  private factsOf(file: string): Facts {
    return cached(this.facts, file, () => factsIn(this.source(file) ?? { path: file, text: '' }));
  }

  private rootOf(file: string): string {
    const folder = path.dirname(file);
    return cached(this.roots, folder, () => {
      const project = this.project.project(file);
      const outer = this.folders().find((root) => file.startsWith(root + path.sep));
      return repositoryRoot(folder) ?? (project.file ? project.root : (outer ?? ''));
    });
  }

  private filesNear(file: string): string[] {
    if (!path.isAbsolute(file) || !isFile(file)) return [];
    const root = this.rootOf(file);
    return cached(this.listings, root || path.dirname(file), () => {
      const files = listFiles(
        root || path.dirname(file),
        (name) => languageOf(name) !== undefined,
        root ? Infinity : 1,
      );
      return files.length > MAX_SEARCHED_FILES ? files.filter(isLuaFile) : files;
    });
  }
}

function unlessUnreadable<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (isUserError(error)) return undefined;
    throw error;
  }
}

const methodPatterns = new Map<string, RegExp | null>();

/** Finds the methods of a language's clients, and a raw `EVAL`. */
function methodPattern(grammar: string): RegExp | null {
  return cached(methodPatterns, grammar, () => {
    const methods = CLIENTS.filter(({ grammars }) => grammars.includes(grammar))
      .flatMap(({ sends = [], runs = [] }) => [...sends, ...runs])
      .flatMap(([names]) => names || []);
    const raw = String.raw`\w+(?=\((?:\w+, *)?['":](?:EVAL|eval)(?:SHA|sha)?\b)`;
    return methods.length > 0
      ? new RegExp(String.raw`(?<=[.>:]\s{0,40})(?:(?:${methods.join('|')})(?=[(<]|::<| [\w@$<'"])|${raw})`, 'g')
      : null;
  });
}
