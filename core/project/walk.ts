import { type Dirent, existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { cached } from '../cached';
import type { SourceFile } from '../script/script';
import { isFile, tryRead } from '../script/source';
import { ancestors } from './project';

const SKIPPED_FOLDERS = new Set(['node_modules', '.git']);

/** The rules of one `.gitignore`, and the length of its folder's path with the separator. */
interface IgnoreFile {
  prefixLength: number;
  rules: Ignore;
}

/** The top of the git repository that holds a folder. */
export function repositoryRoot(folder: string): string | undefined {
  return ancestors(folder).find((above) => existsSync(path.join(above, '.git')));
}

function readIgnoreFile(folder: string): IgnoreFile[] {
  const file = path.join(folder, '.gitignore');
  // Git too goes on without a file that it cannot read.
  const text = tryRead(file)?.text ?? '';
  const rules = ignore({ ignorecase: false, allowRelativePaths: true }).add(text);
  return [{ prefixLength: file.length - '.gitignore'.length, rules }];
}

/** `ignoreFiles` has the nearest first, as that one decides. */
function isIgnored(file: string, ignoreFiles: IgnoreFile[], suffix = ''): boolean {
  for (const { prefixLength, rules } of ignoreFiles) {
    const { ignored, unignored } = rules.test(file.slice(prefixLength).replaceAll(path.sep, '/') + suffix);
    if (ignored || unignored) return ignored;
  }
  return false;
}

/**
 * The wanted files under a folder, by absolute path and in order, without what git ignores. Links to folders are
 * not followed, and folders that cannot be read are passed over.
 */
export function listFiles(folder: string, isWanted: (name: string) => boolean, maxDepth = Infinity): string[] {
  const files: string[] = [];

  function visit(current: string, outer: IgnoreFile[], depth: number): void {
    let entries: Dirent[];
    try {
      entries = readdirSync(current, { withFileTypes: true });
    } catch {
      return;
    }
    const ignoreFiles = entries.some(({ name }) => name === '.gitignore')
      ? [...readIgnoreFile(current), ...outer]
      : outer;
    for (const entry of entries) {
      const isFolder = entry.isDirectory();
      if (isFolder ? SKIPPED_FOLDERS.has(entry.name) || depth >= maxDepth : !isWanted(entry.name)) continue;
      const file = path.join(current, entry.name);
      if (isIgnored(file, ignoreFiles, isFolder ? '/' : '')) continue;
      if (isFolder) visit(file, ignoreFiles, depth + 1);
      else if (entry.isFile() || isFile(file)) files.push(file);
    }
  }

  const [start, ...above] = ancestors(folder);
  const top = repositoryRoot(start);
  const inherited = above.slice(0, top ? above.indexOf(top) + 1 : 0).flatMap(readIgnoreFile);
  // A folder that the user names is searched even if it is ignored.
  visit(start, isIgnored(start, inherited, '/') ? [] : inherited, 0);
  return files.sort();
}

/** A larger repository is not searched. */
export const MAX_SEARCHED_FILES = 10_000;
/** A search reads many files, so its result is kept for the next keystrokes. */
const SEARCH_KEPT_MS = 10_000;

const searches = new Map<string, SourceFile[]>();

/** The texts of the wanted files under a folder, as they were saved a short time ago. `kind` names the test. */
export function searchedSources(
  folder: string,
  kind: string,
  isWanted: (name: string) => boolean,
  depth: number,
): SourceFile[] {
  const key = `${kind} ${depth} ${folder}`;
  return cached(searches, key, () => {
    setTimeout(() => searches.delete(key), SEARCH_KEPT_MS).unref();
    const files = listFiles(folder, isWanted, depth);
    return files.length > MAX_SEARCHED_FILES ? [] : files.flatMap((file) => tryRead(file) ?? []);
  });
}
