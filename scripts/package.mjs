// Writes the .vsix of the built extension to the project's root, or to the path given.
import { cpSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { createVSIX } from '@vscode/vsce';
import { globSync } from 'tinyglobby';

const root = path.join(import.meta.dirname, '..');
const { name, version, files } = JSON.parse(readFileSync(path.join(root, 'package.json'), 'utf8'));

// `files` also serves the npm package, so the CLI's share is left out of a copy.
const copy = mkdtempSync(path.join(tmpdir(), 'redis-lua-'));
const ignore = ['dist/cli[.-]*', 'dist/*.cache'];
try {
  for (const file of globSync([...files, 'package.json', 'README.md'], { cwd: root, ignore })) {
    cpSync(path.join(root, file), path.join(copy, file));
  }
  await createVSIX({
    cwd: copy,
    packagePath: path.resolve(process.argv[2] ?? path.join(root, `${name}-${version}.vsix`)),
    dependencies: false,
    allowMissingRepository: true,
    allowUnusedFilesPattern: true,
    rewriteRelativeLinks: false,
  });
} finally {
  rmSync(copy, { recursive: true });
}
