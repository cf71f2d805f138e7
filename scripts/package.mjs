// Builds, and writes the .vsix to the project's root, or to the path given.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { createVSIX } from '@vscode/vsce';
import './build.mjs';

const root = path.join(import.meta.dirname, '..');
const { name, version } = JSON.parse(readFileSync(path.join(root, 'package.json'), 'utf8'));

await createVSIX({
  cwd: root,
  packagePath: path.resolve(process.argv[2] ?? path.join(root, `${name}-${version}.vsix`)),
  dependencies: false,
  allowMissingRepository: true,
  rewriteRelativeLinks: false,
});
