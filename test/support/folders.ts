import { mkdirSync } from 'node:fs';
import path from 'node:path';
import { folderWith } from './cli';

/**
 * Writes files for the current test, deep enough that a search of their neighbours meets no other test's. It gives
 * the full path of a name among them.
 */
export function writeFiles(files: Record<string, string | Buffer>) {
  const nested = Object.entries(files).map(([name, content]) => [path.join('outer', 'é', name), content]);
  const root = path.join(folderWith(Object.fromEntries(nested)).folder, 'outer', 'é');
  mkdirSync(root, { recursive: true });
  return (name = '') => path.join(root, name);
}
