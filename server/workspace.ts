import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Position, Range } from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { URI } from 'vscode-uri';
import { toBytes } from '../core/bytes';
import { isCaseFile } from '../core/cases/case-files';
import type { HostUses } from '../core/hosts/calls/call';
import { CallIndex } from '../core/hosts/calls/call-index';
import { findHostUses } from '../core/hosts/calls/find-calls';
import { findHostScripts, isHostFile } from '../core/hosts/hosts';
import { HOST_LANGUAGES } from '../core/hosts/languages/languages';
import { isRedisLua, mentionsRedis } from '../core/project/detect';
import { ancestors, defaultProject, findProject, PROJECT_FILE, type Project } from '../core/project/project';
import { ProjectIndex } from '../core/project/project-index';
import { listFiles } from '../core/project/walk';
import { positionIn } from '../core/script/lines';
import { scriptFromBytes } from '../core/script/load';
import { sourceLines, sourceOf } from '../core/script/locations';
import { standsAlone } from '../core/script/outline';
import type { FileRange, Script } from '../core/script/script';
import { isFile, isLuaFile, MAX_SOURCE_BYTES, type ReadText } from '../core/script/source';
import { isUserError, type UserError } from '../core/user-error';
import { baselineFailures } from '../lint/baseline';
import { Callers } from './calls/callers';
import { caseProblems } from './cases/case-problems';
import { type Cursor, cursorIn } from './editing/analyzed-script';
import { mayBecomeScript } from './editing/new-script';

/** Each keystroke in a fragment checks it within this many of its users at most. `redis-lua lint` checks all. */
const MAX_LIVE_USERS = 50;

const HOST_ENDINGS = new Map(
  HOST_LANGUAGES.flatMap(({ editorIds, endings }) => editorIds.map((id) => [id, endings[0]])),
);

/** What an open document is to us. */
export interface Contents {
  /** The script that it is, the scripts that it is a fragment of, or the scripts in its strings. */
  scripts: Script[];
  /** What a host file does with scripts: its own, and those of other files. */
  uses?: HostUses;
  project: Project;
  /** What kept the document, or its project file, from being read. */
  failures: UserError[];
}

/** The files that a document's scripts and calls are made from. */
export function filesBehind({ scripts, uses }: Contents): string[] {
  return [
    ...scripts.flatMap(({ sources, host }) => [...sources.map((source) => source.path), ...(host?.filesRead ?? [])]),
    ...(uses?.calls.flatMap(({ reads }) => reads) ?? []),
  ];
}

/** The open documents, and the scripts that they make together with the files on disk. */
export class Workspace {
  folders: string[] = [];
  private readonly documents = new Map<string, TextDocument>();
  private readonly contents = new Map<string, Contents>();
  private readonly projectFailures = new WeakMap<Project, UserError>();
  /** Those that were whole scripts when they were opened, so that no search for their users holds them up. */
  private readonly wholeScripts = new WeakSet<TextDocument>();
  readonly read: ReadText = (file) => this.documents.get(file)?.getText();
  readonly index = new ProjectIndex(this.read, (folder) => this.projectOrDefault(folder));
  readonly callIndex = new CallIndex(this.index, () => this.folders);
  readonly callers = new Callers(this.callIndex);

  /** A broken project file is reported, and the scripts are still checked. An untitled document is in the first folder. */
  private projectOrDefault(folder: string): Project {
    try {
      return findProject(path.isAbsolute(folder) ? folder : (this.folders[0] ?? ''), this.read);
    } catch (error) {
      if (!isUserError(error)) throw error;
      const project = defaultProject(folder);
      this.projectFailures.set(project, error);
      return project;
    }
  }

  /** A document's path. One that is not on disk goes by its URI, with an ending that tells its language. */
  fileOf({ uri, languageId }: TextDocument): string {
    const { scheme, fsPath } = URI.parse(uri);
    const ending = HOST_ENDINGS.get(languageId);
    if (scheme === 'file' && (!ending || isHostFile(fsPath))) return fsPath;
    return `${uri}${ending ?? '.lua'}`;
  }

  uriOf(file: string): string {
    return this.documents.get(file)?.uri ?? URI.file(file).toString();
  }

  documentOf(file: string): TextDocument | undefined {
    return this.documents.get(file);
  }

  openFiles(): string[] {
    return [...this.documents.keys()];
  }

  setDocument(file: string, document: TextDocument | undefined): void {
    const isOpening = document && !this.documents.has(file);
    if (isOpening && isLuaFile(file)) {
      if (standsAlone(toBytes(document.getText()))) this.wholeScripts.add(document);
      // Its users may be new: many editors watch no files.
      else this.index.forgetListings();
    }
    if (document) this.documents.set(file, document);
    else this.documents.delete(file);
    this.fileChanged(file);
  }

  fileChanged(file: string): void {
    this.callIndex.refresh(file);
    this.callers.refresh(file);
    if (isHostFile(file)) {
      // Another host file may take its constants or its scripts from this one.
      for (const [other, contents] of this.contents)
        if (other === file || filesBehind(contents).includes(file)) this.contents.delete(other);
      return;
    }
    this.contents.clear();
    this.index.forgetContents();
    if (path.isAbsolute(file) && this.isLua(file)) this.index.refresh(file);
    // Its `includes` decide which files are fragments.
    if (path.basename(file) === PROJECT_FILE) for (const known of this.index.knownFiles()) this.index.refresh(known);
  }

  /** The Lua files that are, or were, in some folders. Editors tell only of a folder that was made, moved or deleted. */
  luaFilesIn(folders: string[]): string[] {
    if (folders.length === 0) return [];
    for (const root of this.folders) this.index.addFolder(root);
    const changed = new Set(folders);
    const known = this.index.knownFiles().filter((file) => ancestors(file).some((above) => changed.has(above)));
    const outermost = folders.filter((folder) => !changed.has(path.dirname(folder)) && existsSync(folder));
    return [...new Set([...known, ...outermost.flatMap((folder) => listFiles(folder, isLuaFile))])];
  }

  projectFailureOf(file: string): UserError | undefined {
    return this.projectFailures.get(this.index.project(file));
  }

  private isLua(file: string): boolean {
    return isLuaFile(file) || this.documents.get(file)?.languageId === 'lua';
  }

  contentsOf(file: string): Contents {
    const contents = this.contents.get(file) ?? this.readContents(file);
    if (this.documents.has(file)) this.contents.set(file, contents);
    return contents;
  }

  private readContents(file: string): Contents {
    const text = this.textOf(file);
    const isOnDisk = path.isAbsolute(file);
    const project = this.index.project(file);
    const contents: Contents = { scripts: [], project, failures: [] };
    try {
      const isHost = isHostFile(file) || (isOnDisk && isLuaFile(file) && this.index.isHost(file));
      const strings = isHost ? findHostScripts(file, text, this.read) : [];
      if (isHostFile(file) || strings.length > 0) {
        contents.scripts = strings;
        contents.uses = findHostUses({ path: file, text }, strings, this.callIndex);
      } else if (!isOnDisk) {
        const script = scriptFromBytes(toBytes(text), file);
        contents.scripts = isRedisLua(script.bytes) ? [script] : [];
      } else if (isCaseFile(file, this.read)) {
        contents.failures = caseProblems(file, this.read);
      } else if (this.isLua(file)) {
        const users = this.usersOf(file);
        const failure = this.index.failureOf(file);
        if (failure) throw failure;
        const roots = users.length > 0 ? users.slice(0, MAX_LIVE_USERS) : this.index.isScript(file) ? [file] : [];
        contents.scripts = roots.map((root) => this.index.load(root));
      }
    } catch (error) {
      if (!isUserError(error)) throw error;
      if (mentionsRedis(text)) contents.failures.push(error);
    }
    const projectFailure = this.projectFailureOf(file);
    if (projectFailure && contents.scripts.length > 0) contents.failures.push(projectFailure);
    if (contents.scripts.length > 0) contents.failures.push(...baselineFailures([file]));
    return contents;
  }

  /** The scripts that a Lua file is a fragment of, open ones first. */
  usersOf(file: string): string[] {
    const folder = this.folders.find((root) => file.startsWith(root + path.sep));
    const document = this.documents.get(file);
    if (!document || !this.wholeScripts.has(document)) this.index.addPossibleUsers(path.dirname(file), folder);
    // An editor that watches no files does not say that one is gone.
    const users = this.index.usersOf(file).filter((user) => this.documents.has(user) || isFile(user));
    return users.sort((a, b) => Number(this.documents.has(b)) - Number(this.documents.has(a)));
  }

  /** Some editors keep a BOM in a document's text, where our offsets leave it out. */
  private bomLength(document: TextDocument): number {
    return document.getText().startsWith('\ufeff') ? 1 : 0;
  }

  private textOf(file: string): string {
    return (this.read(file) ?? '').replace(/^\ufeff/, '');
  }

  offsetIn(document: TextDocument, position: Position): number {
    return Math.max(0, document.offsetAt(position) - this.bomLength(document));
  }

  cursorAt(file: string, offset: number): Cursor | undefined {
    const { scripts } = this.contentsOf(file);
    return cursorIn(scripts.length > 0 || !this.isLua(file) ? scripts : this.scriptToBe(file, offset), file, offset);
  }

  /** A new file is no script until its first `redis.call` or `KEYS` is typed, and that is just when completion is wanted. */
  private scriptToBe(file: string, offset: number): Script[] {
    const text = this.textOf(file);
    const isWanted = text.length <= MAX_SOURCE_BYTES / 4 && mayBecomeScript(text, offset);
    // The line end gives the cursor a byte to stand on in an empty file.
    return isWanted ? [scriptFromBytes(toBytes(`${text}\n`), file)] : [];
  }

  toRange(script: Script | undefined, { file, start, end }: FileRange): Range {
    const document = this.documents.get(file);
    const source = document ? undefined : script && sourceOf(script, file);
    const toPosition = (offset: number): Position => {
      if (document) return document.positionAt(offset + this.bomLength(document));
      const { line, column } = positionIn(source ? sourceLines(source) : [0], offset);
      return { line: line - 1, character: column - 1 };
    };
    return { start: toPosition(start), end: toPosition(end) };
  }
}
