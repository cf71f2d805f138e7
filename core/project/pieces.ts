// Tells a Lua file or a string that is not sent as it is, although no setting says so: a template, or a piece of a script.
import path from 'node:path';
import { cached } from '../cached';
import { hasUnknownStatements, holeNames, namesHole } from '../hosts/holes';
import { wordPattern } from '../hosts/syntax/imports';
import { parseLua } from '../lua/parse';
import { toFileRange } from '../script/locations';
import { type Outline, outlineOf } from '../script/outline';
import type { FileRange, Script } from '../script/script';
import { withBlankShebang } from '../script/shebang';
import { relativePath } from '../script/source';
import { ancestors, PROJECT_FILE } from './project';
import type { ProjectIndex } from './project-index';
import { findSupply } from './suppliers';
import { findLikelyIncludes, findTemplatePlace, isNameOfPlace, isQuotedPlace, type LikelyInclude } from './templates';
import { repositoryRoot } from './walk';

/** What a project file needs so that the script is put together. Paths are relative to that file. */
export interface Setting {
  file: string;
  values: { includes?: { pattern: string; path: string }[]; prelude?: string[] };
}

export interface Piece {
  /** Why we think so, as a sentence with no full stop. */
  reason: string;
  range: FileRange;
  /** It is there for other files to use, and is never sent by itself. */
  isHelper: boolean;
  setting?: Setting;
}

function commonFolder(files: string[]): string {
  const folders = ancestors(path.dirname(files[0]));
  return folders.find((folder) => files.every((file) => ancestors(file).includes(folder))) ?? folders[0];
}

/** The indexed file that an include most likely means: of those whose path ends so, the nearest. */
function likelyTarget(byName: Map<string, string[]>, from: string, { request }: LikelyInclude): string | undefined {
  const ending = path.normalize(`/${request.replace(/^(?:\.\.?\/)+/, '')}`);
  const matches = [ending, `${ending}.lua`]
    .flatMap((name) => byName.get(path.basename(name)) ?? [])
    .filter((file) => file !== from && (file.endsWith(ending) || file.endsWith(`${ending}.lua`)));
  return matches.sort(
    (a, b) => commonFolder([from, b]).length - commonFolder([from, a]).length || a.length - b.length,
  )[0];
}

interface Link {
  from: string;
  to: string;
  include: LikelyInclude;
}

/** The settings for all the includes of the project at once. */
function includesSetting(index: ProjectIndex, file: string, all: Link[]): Setting {
  const { file: existing } = index.project(file);
  const links = all.filter(({ from }) => index.project(from).file === existing);
  const folder = existing
    ? path.dirname(existing)
    : (repositoryRoot(path.dirname(file)) ?? commonFolder(links.flatMap(({ from, to }) => [from, to])));
  const rules = links.map(({ to, include: { pattern, request } }) => {
    const depth = request.replace(/^(?:\.\.?\/)+/, '').split('/').length;
    return { pattern, path: path.posix.join(relativePath(folder, ancestors(to)[depth]), '$1') };
  });
  const includes = [...new Map(rules.map((rule) => [JSON.stringify(rule), rule])).values()];
  return { file: existing ?? path.join(folder, PROJECT_FILE), values: { includes } };
}

/** The files that declare names for others, and those that only add to them, each after the ones that it needs. */
function helpersInOrder(index: ProjectIndex, file: string): string[] {
  const { declaredIn, users } = index.sharedNamesIn(path.dirname(file));
  const ordered = new Set<string>();
  const seen = new Set<string>();
  const add = (helper: string | undefined): void => {
    if (!helper || seen.has(helper)) return;
    seen.add(helper);
    for (const name of index.outlineOf(helper)?.needs ?? []) add(declaredIn.get(name));
    ordered.add(helper);
  };
  for (const user of users) {
    for (const name of index.outlineOf(user)?.needs ?? []) add(declaredIn.get(name));
    if (index.outlineOf(user)?.onlyDefines) add(user);
  }
  return [...ordered];
}

function preludeSetting(index: ProjectIndex, file: string): Setting {
  const helpers = helpersInOrder(index, file);
  const { file: existing, prelude } = index.project(file);
  const folder = existing
    ? path.dirname(existing)
    : commonFolder([file, ...helpers, ...index.sharedNamesIn(path.dirname(file)).users]);
  const missing = helpers.filter((helper) => !prelude.some((known) => known.file === helper));
  return {
    file: existing ?? path.join(folder, PROJECT_FILE),
    values: { prelude: missing.map((helper) => relativePath(folder, helper)) },
  };
}

/** Finds pieces among the files of one index. It keeps what it learns, so it serves one check. */
export class PieceFinder {
  private readonly links = new Map<string, Link[]>();
  private readonly includesSettings = new Map<string, Setting>();

  constructor(private readonly index: ProjectIndex) {}

  private linksAround(file: string): Link[] {
    const { index } = this;
    return cached(this.links, path.dirname(file), () => {
      index.addPossibleUsers(path.dirname(file));
      const byName = new Map<string, string[]>();
      for (const known of index.knownFiles()) cached(byName, path.basename(known), () => []).push(known);
      return index.knownFiles().flatMap((from) =>
        index.factsOf(from).likelyIncludes.flatMap((include) => {
          const to = likelyTarget(byName, from, include);
          return to ? { from, to, include } : [];
        }),
      );
    });
  }

  pieceOf(script: Script): Piece | undefined {
    const { file, bytes, host, problems } = script;
    if (problems.length > 0 || !path.isAbsolute(file) || hasUnknownStatements(script)) return undefined;
    const outline = outlineOf(bytes);
    if (host && !outline) return holeNames(script).length > 0 ? undefined : template(script);
    if (host) {
      const needs = outline?.needs.filter((name) => !namesHole(script, name)) ?? [];
      return this.byMissingNames(script, needs);
    }
    if (outline?.returns && outline.needs.length === 0 && findLikelyIncludes(bytes).length === 0) return undefined;
    return this.byIncludes(script) ?? (outline ? this.byNames(script, outline) : template(script));
  }

  private byIncludes({ file }: Script): Piece | undefined {
    const links = this.linksAround(file);
    const own = links.find(({ from }) => from === file);
    const user = links.find(({ to }) => to === file);
    if (!own && !user) return undefined;
    const { start = 0, end = 0 } = own?.include ?? {};
    return {
      reason: own
        ? `This file seems to include ${path.basename(own.to)}`
        : `${path.basename(user?.from ?? '')} seems to include this file`,
      range: { file, start, end },
      isHelper: user !== undefined,
      setting: cached(this.includesSettings, path.dirname(file), () => includesSetting(this.index, file, links)),
    };
  }

  private byNames(script: Script, { needs, declares, onlyDefines }: Outline): Piece | undefined {
    const { index } = this;
    const { file } = script;
    const { declaredIn, users } = index.sharedNamesIn(path.dirname(file));
    // Where the project includes that file elsewhere, the line for it has been forgotten here.
    const borrowed = needs.filter(
      (name) => (declaredIn.get(name) ?? file) !== file && !index.isIncluded(declaredIn.get(name) ?? ''),
    );
    const isHelper = declares.some((name) => declaredIn.get(name) === file) || (onlyDefines && users.has(file));
    if (borrowed.length > 0) {
      // A prelude would be the wrong advice in a project that includes those helpers in its own way.
      const isIncludedElsewhere = this.linksAround(file).some(({ to }) => to === declaredIn.get(borrowed[0]));
      const helpers = [...new Set(borrowed.map((name) => path.basename(declaredIn.get(name) ?? '')))].join(', ');
      return {
        reason: `This file uses locals of ${helpers}`,
        range: rangeOf(script, borrowed[0]),
        isHelper,
        setting: isIncludedElsewhere ? undefined : preludeSetting(index, file),
      };
    }
    const range = { file, start: 0, end: 0 };
    // A fragment that no script includes yet, in a project that includes its helpers.
    if (onlyDefines && users.has(file))
      return { reason: 'This file only defines names for other code', range, isHelper };
    if (isHelper)
      return {
        reason: 'Other files use the locals of this one',
        range,
        isHelper,
        setting: preludeSetting(index, file),
      };
    return this.byMissingNames(script, needs);
  }

  private byMissingNames(script: Script, needs: string[]): Piece | undefined {
    const marked = !script.host?.isSentAsItIs && needs.find((name) => isNameOfPlace(script.bytes, name));
    if (marked)
      return { reason: `A program seems to fill in ${marked}`, range: rangeOf(script, marked), isHelper: false };
    const supply = findSupply(this.index, script, needs);
    return (
      supply && {
        reason: `${path.basename(supply.file)} seems to supply ${supply.name}`,
        range: rangeOf(script, supply.name),
        isHelper: false,
      }
    );
  }
}

function rangeOf(script: Script, name: string): FileRange {
  const start = Math.max(0, script.bytes.search(wordPattern(name)));
  return toFileRange(script, start, start + name.length);
}

function placeToFill(range: FileRange): Piece {
  return { reason: 'A program seems to fill in this place', range, isHelper: false };
}

/** A template whose place is valid Lua, such as `'%s'`, and stands at this word of a command. */
export function templateAt(script: Script, range: FileRange): Piece | undefined {
  if (script.host?.isSentAsItIs) return undefined;
  const word = script.sources.find((source) => source.path === range.file)?.text.slice(range.start, range.end) ?? '';
  // The host language may have filled it in already.
  if (!script.bytes.includes(word)) return undefined;
  const name = /^\{+ ?(\w+)[\w.]* ?\}+$/.exec(word)?.[1];
  // In braces, a name that the script lacks is a format's, and so is an index where the script also has `{0}`.
  const isIndex = /^\d+$/.test(name ?? '') && script.bytes.includes('{0}');
  const isField = name !== undefined && (isIndex || outlineOf(script.bytes)?.needs.includes(name));
  return isField || isQuotedPlace(word) ? placeToFill(range) : undefined;
}

/** A file whose first syntax error is on a line with a place to fill in. */
function template(script: Script): Piece | undefined {
  const { bytes } = script;
  const parsed = parseLua(withBlankShebang(bytes));
  if (!('problem' in parsed)) return undefined;
  const [start, end] = parsed.problem.span;
  // The parser may object only to the token after the place.
  const place = findTemplatePlace(bytes, bytes.slice(0, start).trimEnd().length, end + 1);
  return place && placeToFill(toFileRange(script, place.start, place.end));
}
