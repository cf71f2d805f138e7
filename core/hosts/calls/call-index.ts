// Text searches that tell which host files may call scripts, and so spare all others the parser.
import path from 'node:path';
import { cached } from '../../cached';
import type { ProjectIndex } from '../../project/project-index';
import { listFiles, MAX_SEARCHED_FILES, repositoryRoot } from '../../project/walk';
import type { Script, SourceFile } from '../../script/script';
import { isLibrary } from '../../script/shebang';
import { isFile, isLuaFile, type ReadText, tryRead } from '../../script/source';
import { unlessUserError } from '../../user-error';
import type { HostLanguage } from '../languages/language';
import { canImport, languageOf } from '../languages/languages';
import { mayHoldScripts } from '../mentions';
import { type Client, clientsFor } from './clients';

const LUA_PATH = /\.lua(?:['"`?]|\s*$)/im;
/** Without one of these, a method such as `Run` or `execute` is about something else. */
const HINT = /redis|valkey|lua|script|eval|fcall|keys=/i;
/** A name that a script can be called by, in ioredis, node-redis and redis-py. */
const REGISTERED_NAME =
  /\.defineCommand\(\s*['"`](\w+)|\b(\w+)['"]?\s*[:=]\s*(?:\w+\.)?defineScript\(|\b(\w+)(?:['"]\])?['"]?\s*(?::[^=\r\n]{1,80})?[=:]\s*(?:[\w.()]{1,80}\.register_script|[\w.]{0,80}\b(?:Async)?Script)\(|\bdef (\w+)\(self\)[^:\r\n]*:\s*return [\w.()]{1,80}\.register_script\(/g;
/** A test's `Run`, one with too few arguments, and Spring's `execute` of a callback. */
const OTHER_USES = /(?<=\b[tb]\.)Run|Run\((?:"|[^,\r\n]*(?:\)$|, func\())|execute\(\s*(?:new (?!Default)|\(|\w+ ->)/;
/** In JavaScript, a name that another file registers counts only after such a receiver. */
const RECEIVER = /(?:redis|valkey|client|conn|pipe|multi|cluster|tx|db|\))\w*[!?]?\s*\.$/i;
const REGISTERS = /defineCommand|defineScript|register_script|redis\.commands\.core/;
/** In a client's `scripts` option: the key of an ioredis definition, or of a variable that holds one of node-redis. */
const OPTION_NAME =
  /\b(\w+):\s*\{\s*(?:numberOfKeys:\s*\d+,\s*)?lua\b|(?<=\bscripts:\s*\{[\w\s:,]{0,400})\b(\w+):\s*\w+\s*[,}]/g;

function namesRegisteredIn(text: string): string[] {
  const matches = REGISTERS.test(text) ? [...text.matchAll(REGISTERED_NAME)] : [];
  const hasOption = /\bscripts:\s*\{/.test(text) && /\blua\b|defineScript/.test(text);
  if (hasOption) matches.push(...text.matchAll(OPTION_NAME));
  return [...new Set(matches.map(([, ...groups]) => groups.find(Boolean) ?? ''))];
}

function mayHaveScripts(source: SourceFile): boolean {
  return mayHoldScripts(source) || LUA_PATH.test(source.text) || /\bfcall/i.test(source.text);
}

/** Knows, for each repository and language, which files have scripts and which names they register. */
export class CallIndex {
  readonly read?: ReadText;
  private readonly listings = new Map<string, string[]>();
  private readonly byLanguage = new WeakMap<string[], Map<HostLanguage | undefined, string[]>>();
  private readonly rootsWithScripts = new Set<string>();
  private readonly roots = new Map<string, string>();
  private readonly names = new Map<string, string[]>();
  private readonly haveScripts = new Map<string, boolean>();
  private readonly areLibraries = new Map<string, boolean>();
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
    const known = this.names.get(file);
    this.names.delete(file);
    this.haveScripts.delete(file);
    this.areLibraries.delete(file);
    if (!languageOf(file) || isLuaFile(file)) this.loaded.clear();
    else if (known && `${known}` !== `${this.namesIn(file)}`) this.registrations.clear();
  }

  /** The next search finds the files that were made, moved or deleted. */
  forgetListings(): void {
    this.listings.clear();
    this.registrations.clear();
  }

  /** Spares the search for any script in that file's repository. */
  noteScriptsIn(file: string): void {
    this.rootsWithScripts.add(this.rootOf(file) || path.dirname(file));
  }

  /** Gives nothing for a file that cannot be read. */
  source(file: string): SourceFile | undefined {
    return tryRead(file, this.read);
  }

  load(luaFile: string): Script | undefined {
    return cached(this.loaded, luaFile, () => unlessUserError(() => this.project.load(luaFile)) ?? null) ?? undefined;
  }

  luaFiles(near: string): string[] {
    return this.filesNear(near).filter(isLuaFile);
  }

  /** The Function libraries among the Lua files. */
  libraries(near: string): Script[] {
    const startsAsLibrary = (file: string): boolean => this.source(file)?.text.includes('#!lua') ?? false;
    return this.luaFiles(near)
      .filter((file) => cached(this.areLibraries, file, () => startsAsLibrary(file)))
      .flatMap((file) => this.load(file) ?? [])
      .filter(({ bytes }) => isLibrary(bytes));
  }

  /** The host files that can use a file's scripts. */
  hostFiles(near: string): string[] {
    const language = isLuaFile(near) ? undefined : languageOf(near);
    const all = this.filesNear(near);
    return cached(
      cached(this.byLanguage, all, () => new Map()),
      language,
      () => all.filter((file) => (language ? canImport(language, file) : !isLuaFile(file))),
    );
  }

  /** The files that register each name, for a file that may call one. */
  registeredNames(source: SourceFile): Map<string, string[]> {
    const grammar = languageOf(source.path)?.grammar ?? '';
    if (!clientsFor(grammar).some(({ runs }) => runs?.[0][0] === '')) return new Map();
    const own = namesRegisteredIn(source.text).map((name): [string, string[]] => [name, [source.path]]);
    if (!/redis|valkey|keys=|\bscripts\b/i.test(source.text)) return new Map(own);
    const all = cached(this.registrations, `${grammar} ${this.rootOf(source.path)}`, () => {
      const byName = new Map<string, string[]>();
      for (const file of this.hostFiles(source.path))
        for (const name of this.namesIn(file)) cached(byName, name, () => []).push(file);
      return byName;
    });
    return new Map([...all, ...own]);
  }

  /** The offsets of the names of the methods in a file that may run a script. */
  callOffsets(source: SourceFile): number[] {
    const { text } = source;
    const all = clientsFor(languageOf(source.path)?.grammar ?? '');
    const clients = all.length > 0 && HINT.test(text) ? all.filter(({ hint }) => hint?.test(text) ?? true) : [];
    if (clients.length === 0) return [];
    const offsets = Array.from(
      text.matchAll(methodPattern(clients)),
      (match) => match.index + match[0].length - match[1].length,
    );
    const names = this.registeredNames(source);
    const calls =
      names.size > 0
        ? text.matchAll(new RegExp(`\\b(${[...names.keys()].join('|')})(?=(?:Buffer|['"]\\])?\\()`, 'g'))
        : [];
    for (const { index, 1: name } of calls) {
      const isOwn = source.path.endsWith('.py') || names.get(name)?.includes(source.path);
      if (isOwn || RECEIVER.test(text.slice(Math.max(0, index - 100), index))) offsets.push(index);
    }
    const hasScripts = offsets.length > 0 && this.hasScriptsNear(source);
    return hasScripts ? offsets.sort((a, b) => a - b) : [];
  }

  private hasScriptsNear(source: SourceFile): boolean {
    const near = source.path;
    if (this.rootsWithScripts.has(this.rootOf(near) || path.dirname(near)) || mayHaveScripts(source)) return true;
    const textOf = (file: string): SourceFile => this.source(file) ?? { path: file, text: '' };
    return this.hostFiles(near).some((file) => cached(this.haveScripts, file, () => mayHaveScripts(textOf(file))));
  }

  private namesIn(file: string): string[] {
    return cached(this.names, file, () => namesRegisteredIn(this.source(file)?.text ?? ''));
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
      // In a larger repository, a call is linked only through its imports.
      return files.length > MAX_SEARCHED_FILES ? files.filter(isLuaFile) : files;
    });
  }
}

const methodPatterns = new Map<string, RegExp>();

/** Finds the methods of these clients, and a raw `EVAL`. */
function methodPattern(clients: Client[]): RegExp {
  return cached(methodPatterns, `${clients.map(({ name }) => name)}`, () => {
    const methods = clients
      .flatMap(({ sends = [], runs = [] }) => [...sends, ...runs])
      .flatMap(([names]) => names || []);
    const own = String.raw`(?!${OTHER_USES.source})(?:${methods.join('|')})(?=\((?!\))|<|::<| [\w@$<'"])`;
    const raw = String.raw`\w+(?=\(\[?(?:\w+, *)?['":](?:(?:EVAL|eval)(?:SHA|sha)?|FCALL|fcall)(?:_RO|_ro)?\b)`;
    return new RegExp(
      String.raw`(?:\.(?:<\w+>)?|->|::)\s*(?<name>${own}|${raw}|register_script(?=\([\w.]+\)\())`,
      'gm',
    );
  });
}
