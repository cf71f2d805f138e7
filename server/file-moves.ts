// What moving or deleting files does to includes and preludes.
import path from 'node:path';
import { toText } from '../core/bytes';
import { PROJECT_FILE } from '../core/project/project';
import { plainScript } from '../core/script/assemble';
import { allIncludes, type IncludeRule, resolveFragment } from '../core/script/includes';
import { locateRange } from '../core/script/locations';
import type { FileRange, Script } from '../core/script/script';
import { isFile, isLuaFile, readSource, relativePath } from '../core/script/source';
import { UserError } from '../core/user-error';
import type { Workspace } from './workspace';

/** Of a file or a folder. */
export interface Move {
  from: string;
  to: string;
}

/** Offsets are in the text of one include. */
interface Replacement {
  start: number;
  end: number;
  text: string;
}

interface PathEdit {
  script: Script;
  range: FileRange;
  text: string;
}

/** All Lua files of the workspace that can be read. */
function luaFiles(workspace: Workspace): string[] {
  const { index } = workspace;
  for (const folder of workspace.folders) index.addFolder(folder);
  return index.knownFiles().filter((file) => !index.factsOf(file).failure);
}

/** Each line in the workspace, open or not, that names an include or a prelude that is not there. */
export function missingFragments(workspace: Workspace): UserError[] {
  const { index } = workspace;
  const files = luaFiles(workspace);
  const broken = files.filter((file) =>
    index.factsOf(file).includes.some((included) => index.factsOf(included).failure),
  );
  const missingIncludes = broken.filter(isFile).flatMap((file) => {
    const script = index.load(file);
    return script.problems
      .filter(({ range }) => range.file === file)
      .map(({ message, range }) => new UserError(message, locateRange(script, range)));
  });
  return [...missingIncludes, ...files.flatMap((file) => workspace.projectFailureOf(file) ?? [])];
}

function afterMoves(file: string, moves: Move[]): string {
  const move = moves.find(({ from }) => file === from || file.startsWith(from + path.sep));
  return move ? move.to + file.slice(move.from.length) : file;
}

/** How `holder` must name `target` after the moves, in the style of `written`. Nothing, if that still holds. */
function newPath(written: string, holder: string, target: string, moves: Move[]): string | undefined {
  const relative = (from: string, to: string): string => relativePath(path.dirname(from), to);
  const moved = afterMoves(target, moves);
  const updated = relative(afterMoves(holder, moves), moved);
  const isSame = path.isAbsolute(written) ? moved === target : updated === relative(holder, target);
  if (isSame || !isFile(target)) return undefined;
  const start = written.startsWith('./') && !updated.startsWith('../') ? './' : '';
  return start + (isLuaFile(written) ? updated : updated.replace(/\.lua$/, ''));
}

/** For a match of a project's pattern: what its group must become, where the rule's path can still reach the file. */
function editOfMatch(matched: string, rules: IncludeRule[], request: string, updated: string): Replacement | undefined {
  for (const { pattern, path: template } of rules) {
    const [before, group, after, ...more] = template.split(/\$(\d)/);
    const [start, end] = new RegExp(pattern, 'dm').exec(matched)?.indices?.[Number(group)] ?? [];
    if (start === undefined || more.length > 0 || before + matched.slice(start, end) + after !== request) continue;
    if (!updated.startsWith(before) || !updated.endsWith(after)) return undefined;
    return { start, end: end ?? start, text: updated.slice(before.length, updated.length - after.length) };
  }
}

function includeEdits(workspace: Workspace, file: string, moves: Move[]): PathEdit[] {
  const source = readSource(file, workspace.read);
  const script = plainScript(source);
  const rules = workspace.index.project(file).includes;
  return allIncludes(source, rules, workspace.read).flatMap(({ start, end, request, root }) => {
    if (request === undefined) return [];
    const folder = root ?? path.dirname(file);
    const target = resolveFragment(folder, request, workspace.read);
    const updated = newPath(request, root ? path.join(root, PROJECT_FILE) : file, target, moves);
    if (!updated) return [];
    const matched = toText(source.bytes.slice(start, end));
    const inQuotes = matched.search(/["']/) + 1;
    const edit = root
      ? editOfMatch(matched, rules, request, updated)
      : { start: inQuotes, end: inQuotes + request.length, text: updated };
    const offset = toText(source.bytes.slice(0, start)).length;
    return edit ? { script, range: { file, start: offset + edit.start, end: offset + edit.end }, text: edit.text } : [];
  });
}

/** The edits that keep includes and preludes pointing at the same files. They apply before the moves. */
export function editsForMoves(workspace: Workspace, moves: Move[]): PathEdit[] {
  const { index } = workspace;
  const files = luaFiles(workspace).filter(isFile);
  const isMoved = (file: string): boolean => afterMoves(file, moves) !== file;
  const includers = files.filter((file) => {
    const { includes } = index.factsOf(file);
    return includes.length > 0 && [file, ...includes].some(isMoved);
  });
  const projects = new Map(files.map((file) => index.project(file)).map((project) => [project.file, project]));
  const preludeEdits = [...projects.values()]
    .flatMap(({ prelude }) => prelude)
    .flatMap(({ file, range }) => {
      const source = readSource(range.file, workspace.read);
      const updated = newPath(JSON.parse(source.text.slice(range.start, range.end)), range.file, file, moves);
      return updated ? { script: plainScript(source), range, text: JSON.stringify(updated) } : [];
    });
  return [...includers.flatMap((file) => includeEdits(workspace, file, moves)), ...preludeEdits];
}
