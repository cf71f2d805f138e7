import path from 'node:path';
import { type ServerKind, serverKindOf } from '../dialect/releases';
import type { Prelude } from '../script/assemble';
import type { IncludeRule } from '../script/includes';
import type { Script } from '../script/script';
import { isFile, type ReadText, readSource } from '../script/source';
import { parseProjectFile } from './project-file';

export const PROJECT_FILE = '.redis-lua.json';

export type RuleLevel = 'error' | 'warning' | 'hint' | 'off';

export interface Project {
  /** The folder of the project file or, without one, the folder where the search began. */
  root: string;
  file?: string;
  /** In lower case, such as `redis-7.2` or `valkey-9`. */
  target?: string;
  rules: Record<string, RuleLevel>;
  /** Globs, relative to the root. */
  scripts: string[];
  prelude: Prelude[];
  /** The scripts run on a cluster. */
  cluster: boolean;
  /** Globs, relative to the root, for files that a search passes over. */
  ignore: string[];
  includes: IncludeRule[];
}

export function defaultProject(root: string): Project {
  return { root, rules: {}, scripts: [], prelude: [], cluster: false, ignore: [], includes: [] };
}

/** A folder, made absolute, and then each folder above it. */
export function ancestors(folder: string): string[] {
  const folders = [path.resolve(folder)];
  for (let above = path.dirname(folders[0]); above !== folders.at(-1); above = path.dirname(above)) folders.push(above);
  return folders;
}

/** The settings of the nearest project file in or above `folder`. Throws a `UserError` where that file is wrong. */
export function findProject(folder: string, read?: ReadText): Project {
  const file = ancestors(folder)
    .map((root) => path.join(root, PROJECT_FILE))
    .find(isFile);
  if (!file) return defaultProject(path.resolve(folder));
  return { ...defaultProject(path.dirname(file)), file, ...parseProjectFile(readSource(file, read), read) };
}

/** The server that a script's project writes for, but for what `overrides` sets. */
export function serverKindFor({ file }: Script, read?: ReadText, overrides?: ServerKind): ServerKind {
  return serverKindOf(findProject(path.dirname(file), read), overrides);
}
