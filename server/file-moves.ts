// What moving or deleting files does to includes and preludes.
import path from 'node:path';
import { toText } from '../core/bytes';
import { plainScript } from '../core/script/assemble';
import { findIncludes, resolveFragment } from '../core/script/includes';
import { locateRange } from '../core/script/locations';
import type { FileRange, Script } from '../core/script/script';
import { isFile, readSource } from '../core/script/source';
import { UserError } from '../core/user-error';
import type { Workspace } from './workspace';

/** Of a file or a folder. */
export interface Move {
  from: string;
  to: string;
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
  const relative = (from: string, to: string): string =>
    path.relative(path.dirname(from), to).replaceAll(path.sep, '/');
  const moved = afterMoves(target, moves);
  const updated = relative(afterMoves(holder, moves), moved);
  const isSame = path.isAbsolute(written) ? moved === target : updated === relative(holder, target);
  if (isSame || !isFile(target)) return undefined;
  const start = written.startsWith('./') && !updated.startsWith('../') ? './' : '';
  return start + (/\.lua$/i.test(written) ? updated : updated.replace(/\.lua$/, ''));
}

function includeEdits(workspace: Workspace, file: string, moves: Move[]): PathEdit[] {
  const source = readSource(file, workspace.read);
  const script = plainScript(source);
  return findIncludes(source.bytes).flatMap(({ start: lineStart, request }) => {
    if (request === undefined) return [];
    const text = newPath(request, file, resolveFragment(path.dirname(file), request, workspace.read), moves);
    const quote = lineStart + source.bytes.slice(lineStart).search(/["']/);
    const start = toText(source.bytes.slice(0, quote + 1)).length;
    return text ? { script, range: { file, start, end: start + request.length }, text } : [];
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
