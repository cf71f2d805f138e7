import { statSync } from 'node:fs';
import path from 'node:path';
import picomatch from 'picomatch';
import { cached } from '../cached';
import { isHostFile } from '../hosts/hosts';
import { mayHoldScripts } from '../hosts/mentions';
import { withFileParameters } from '../hosts/parameters';
import { assembleScript } from '../script/assemble';
import { allIncludes, type IncludeRule, resolveFragment } from '../script/includes';
import { findSharedNames, type Outline, outlineOf, type SharedNames } from '../script/outline';
import type { Script } from '../script/script';
import { isLuaFile, type ReadText, readSource, relativePath, type Source } from '../script/source';
import { isUserError, type UserError, unlessUserError } from '../user-error';
import { isRedisLua } from './detect';
import { findProject, type Project } from './project';
import { findLikelyIncludes, type LikelyInclude } from './templates';
import { listFiles, repositoryRoot } from './walk';

/** A larger folder is not the pieces of one application's scripts, and is not worth parsing. */
const MAX_NEIGHBOURS = 200;

const HELPER_FOLDER = /^_?(?:lib|include|helper|shared|common|util|partial|header|function|prelude)/i;

/** All that is kept of a Lua file that may be no script at all. */
interface Facts {
  /** When it was read, as `Date.now` gives it. */
  readAt: number;
  usesRedis: boolean;
  /** It is no script itself, but its strings may be. */
  mayBeHost?: boolean;
  includes: string[];
  /** What reads as an include, and is none by the project's settings. */
  likelyIncludes: LikelyInclude[];
  failure?: UserError;
  /** Read only when it is asked for. */
  outline?: Outline;
}

/** Some file systems keep times to two seconds. */
const CLOCK_GRAIN_MS = 2000;

function isSavedSince(file: string, time: number): boolean {
  try {
    return statSync(file).ctimeMs >= time - CLOCK_GRAIN_MS;
  } catch {
    return true;
  }
}

/** The Lua files of a folder, the one above, and helper folders near it. The nearest come last, so their names win. */
function listNeighbours(folder: string): string[] {
  const own = listFiles(folder, isLuaFile, 0);
  const isNear = (file: string): boolean =>
    [folder, path.dirname(folder)].includes(path.dirname(file)) ||
    HELPER_FOLDER.test(path.basename(path.dirname(file)));
  const near = [
    ...new Set([...listFiles(path.dirname(folder), isLuaFile, 1), ...listFiles(folder, isLuaFile, 1)]),
  ].filter((file) => isNear(file) && !own.includes(file));
  return [[...near, ...own], own, []].find(({ length }) => length <= MAX_NEIGHBOURS) ?? [];
}

/** Knows which Lua files are scripts, and which scripts each fragment is a part of. Paths are absolute. */
export class ProjectIndex {
  private readonly facts = new Map<string, Facts>();
  private readonly includers = new Map<string, Set<string>>();
  private readonly listings = new Map<string, string[]>();
  private readonly neighbours = new Map<string, string[]>();
  private readonly projects = new Map<string, Project>();
  private readonly sharedNames = new Map<string, SharedNames<string>>();
  private readonly sources = new Map<string, Source>();
  private mayBeStale = false;

  constructor(
    readonly read?: ReadText,
    private readonly projectOf: (folder: string, read?: ReadText) => Project = findProject,
  ) {}

  project(file: string): Project {
    const folder = path.dirname(file);
    return cached(this.projects, folder, () => this.projectOf(folder, this.read));
  }

  load(file: string): Script {
    const fragment = (included: string): Source =>
      cached(this.sources, included, () => readSource(included, this.read));
    return withFileParameters(
      assembleScript(this.sources.get(file) ?? readSource(file, this.read), this.project(file), this.read, fragment),
    );
  }

  /** Indexes the Lua files in a folder, and returns their paths. */
  addFolder(folder: string, maxDepth?: number): string[] {
    return cached(this.listings, `${maxDepth} ${folder}`, () => {
      const files = listFiles(folder, isLuaFile, maxDepth);
      for (const file of files) {
        const known = this.mayBeStale ? this.facts.get(file) : undefined;
        if (known && isSavedSince(file, known.readAt)) this.refresh(file);
        else this.factsOf(file);
      }
      return files;
    });
  }

  /** Indexes the files that may include those in a folder: its project or repository, or else its neighbours. */
  addPossibleUsers(folder: string, workspaceRoot?: string): void {
    const project = this.project(path.join(folder, 'file'));
    const root = project.file ? project.root : (repositoryRoot(folder) ?? workspaceRoot);
    if (root) this.addFolder(root);
    if (root && !path.relative(root, folder).split(path.sep).includes('node_modules')) return;
    this.addFolder(folder, 2);
    this.addFolder(path.dirname(folder), 1);
    this.addFolder(path.dirname(path.dirname(folder)), 0);
  }

  /** A file was edited, made or deleted. */
  refresh(file: string): void {
    const isNew = !this.facts.has(file) || this.failureOf(file) !== undefined;
    if (isNew) this.neighbours.clear();
    for (const included of this.facts.get(file)?.includes ?? []) this.includers.get(included)?.delete(file);
    this.facts.delete(file);
    this.sources.delete(file);
    this.factsOf(file);
  }

  /** The next search of a folder finds the files that were made or changed without a call of `refresh`. */
  forgetListings(): void {
    this.listings.clear();
    this.neighbours.clear();
    this.mayBeStale = true;
  }

  /** Drops the texts and settings that were read, which any program may have changed since. */
  forgetContents(): void {
    this.sources.clear();
    this.projects.clear();
    this.sharedNames.clear();
  }

  factsOf(file: string): Facts {
    const known = this.facts.get(file);
    if (known) return known;
    const facts: Facts = { readAt: Date.now(), usesRedis: false, includes: [], likelyIncludes: [] };
    this.facts.set(file, facts);
    try {
      const source = readSource(file, this.read);
      const { bytes } = source;
      facts.usesRedis = isRedisLua(bytes);
      // It is most likely loaded next.
      if (facts.usesRedis) this.sources.set(file, source);
      else facts.mayBeHost = mayHoldScripts(source);
      const rules = this.includeRules(file);
      facts.includes = allIncludes(source, rules, this.read).flatMap(({ request, root = path.dirname(file) }) =>
        request === undefined ? [] : resolveFragment(root, request, this.read),
      );
      facts.likelyIncludes = findLikelyIncludes(source.text).filter(({ start, end }) =>
        rules.every(({ pattern }) => !new RegExp(pattern, 'm').test(source.text.slice(start, end))),
      );
    } catch (error) {
      if (!isUserError(error)) throw error;
      facts.failure = error;
    }
    for (const included of facts.includes) cached(this.includers, included, () => new Set()).add(file);
    return facts;
  }

  /** Whether a file's scripts are in its strings, if it has any: it is in another language, or is Lua as in OpenResty. */
  isHost(file: string): boolean {
    return (
      isHostFile(file) || (this.factsOf(file).mayBeHost === true && !this.isScript(file) && !this.isIncluded(file))
    );
  }

  /** A broken project file is reported when a script is loaded. */
  private includeRules(file: string): IncludeRule[] {
    return unlessUserError(() => this.project(file).includes) ?? [];
  }

  outlineOf(file: string): Outline | undefined {
    const facts = this.factsOf(file);
    if (!facts.failure && !('outline' in facts)) facts.outline = outlineOf(readSource(file, this.read).bytes);
    return facts.outline;
  }

  /** Why an indexed file could not be read. */
  failureOf(file: string): UserError | undefined {
    return this.facts.get(file)?.failure;
  }

  /** Which Lua files use names that others declare, in and near a folder. */
  sharedNamesIn(folder: string): SharedNames<string> {
    return cached(this.sharedNames, folder, () => {
      const files = cached(this.neighbours, folder, () => listNeighbours(folder));
      return findSharedNames(files, (file) => this.outlineOf(file));
    });
  }

  /** The Lua files that are indexed so far, and the ones that they include, which may be missing. */
  knownFiles(): string[] {
    return [...new Set([...this.facts.keys(), ...this.includers.keys()])];
  }

  isIncluded(file: string): boolean {
    return Boolean(this.includers.get(file)?.size);
  }

  /**
   * Whether the file, or one that it includes, uses Redis, or the project file lists it. A missing include may be
   * the part that used Redis, so it counts too.
   */
  isScript(file: string): boolean {
    const reached = new Set([file]);
    for (const part of reached) {
      const { usesRedis, includes, failure } = this.factsOf(part);
      if (usesRedis || (failure && part !== file)) return true;
      for (const included of includes) reached.add(included);
    }
    const { root, scripts, prelude } = this.project(file);
    // It may reach Redis only through the functions of a prelude.
    if (
      prelude.length > 0 &&
      this.usesRedisThrough(
        file,
        prelude.map((entry) => entry.file),
      )
    )
      return true;
    const relative = relativePath(root, file);
    return scripts.length > 0 && picomatch.isMatch(relative, scripts, { dot: true });
  }

  /** Whether a file uses a local of one of these helpers, and some of them use Redis. */
  usesRedisThrough(file: string, helpers: string[]): boolean {
    if (!helpers.some((helper) => this.factsOf(helper).usesRedis)) return false;
    const needs = this.outlineOf(file)?.needs ?? [];
    return helpers.some((helper) => this.outlineOf(helper)?.declares.some((name) => needs.includes(name)));
  }

  /** The scripts that a file is a fragment of, by an include or as a prelude, among the files indexed so far. */
  usersOf(file: string): string[] {
    const reached = new Set([file]);
    for (const part of reached) for (const includer of this.includers.get(part) ?? []) reached.add(includer);
    const project = this.project(file);
    const preludes = project.prelude.map((prelude) => prelude.file);
    if (preludes.some((prelude) => reached.has(prelude))) {
      this.addFolder(project.root);
      for (const other of this.facts.keys()) if (this.project(other).file === project.file) reached.add(other);
    }
    return [...reached]
      .filter((user) => user !== file && !this.isIncluded(user) && !preludes.includes(user))
      .filter((user) => this.isScript(user))
      .sort();
  }
}
