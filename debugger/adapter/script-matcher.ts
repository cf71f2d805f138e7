import path from 'node:path';
import picomatch from 'picomatch';
import type { Bytes } from '../../core/bytes';
import { isHostFile } from '../../core/hosts/hosts';
import { listFiles } from '../../core/project/walk';
import type { Script } from '../../core/script/script';
import { isFile, isLuaFile, relativePath, stampOf } from '../../core/script/source';
import { projectSources, SourceMatcher } from '../../core/source-map/source-matcher';

/** An application may send ever new scripts. Searching again for them takes no more than this share of the time. */
const SEARCH_SHARE = 0.1;
/** A search that is this quick is always made again. */
const QUICK_SEARCH_MS = 50;

/** A search starts at the folder that a glob names, so it also finds what git ignores there. */
function findFiles(folder: string, globs: string[]): string[] {
  const patterns = globs.map((glob) => picomatch.scan(path.sep === '\\' ? glob.replaceAll('\\', '/') : glob));
  const found = (negated: boolean): string[] =>
    patterns.flatMap(({ base, glob, negated: own }) => {
      const start = path.resolve(folder, base);
      if (own !== negated) return [];
      if (isFile(start)) return [start];
      const matches = picomatch(glob || '**', { dot: true });
      const files = listFiles(start, (name) => isLuaFile(name) || isHostFile(name));
      return files.filter((file) => matches(relativePath(start, file)));
    });
  const excluded = new Set(found(true));
  return [...new Set(found(false))].filter((file) => !excluded.has(file));
}

/** Finds the sources of an application's scripts among the files that an attach configuration names. */
export class ScriptMatcher {
  /** The files that were searched last. */
  files: string[];
  private matcher = new SourceMatcher([]);
  private version = '';
  private nextSearch = 0;

  constructor(
    private readonly folder: string,
    private readonly globs: string[],
  ) {
    this.files = findFiles(folder, globs);
  }

  /** Where some of a script has no source, the files are read again if they have changed. */
  match(bytes: Bytes): Script[] {
    const scripts = this.matcher.match(bytes);
    return scripts[0].sentSource && this.readChangedFiles() ? this.matcher.match(bytes) : scripts;
  }

  private readChangedFiles(): boolean {
    const start = performance.now();
    if (start < this.nextSearch) return false;
    this.files = findFiles(this.folder, this.globs);
    const version = stampOf(this.files);
    const took = performance.now() - start;
    this.nextSearch = took < QUICK_SEARCH_MS ? 0 : start + took / SEARCH_SHARE;
    if (version === this.version) return false;
    this.version = version;
    this.matcher = new SourceMatcher(projectSources(this.files));
    return true;
  }
}
