// Writes the .vsix of the built extension to the project's root, or to the path given.
// The options give the addresses that the Marketplace page needs: see docs/architecture.md.
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { createVSIX } from '@vscode/vsce';
import { globSync } from 'tinyglobby';

const root = path.join(import.meta.dirname, '..');
const manifest = JSON.parse(readFileSync(path.join(root, 'package.json'), 'utf8'));
const { name, version, files } = manifest;
const text = { type: 'string' };
const { values, positionals } = parseArgs({
  options: { repository: text, baseContentUrl: text, baseImagesUrl: text },
  allowPositionals: true,
});
const { repository: url, ...baseUrls } = values;
const repository = url === undefined ? manifest.repository : { type: 'git', url };

// `files` also serves the npm package, so the CLI's share is left out of a copy.
const copy = mkdtempSync(path.join(tmpdir(), 'redis-lua-'));
const ignore = ['dist/cli[.-]*', 'dist/*.cache'];
try {
  for (const file of globSync([...files, 'README.md'], { cwd: root, ignore })) {
    cpSync(path.join(root, file), path.join(copy, file));
  }
  writeFileSync(path.join(copy, 'package.json'), JSON.stringify({ ...manifest, repository }, null, 2));
  await createVSIX({
    cwd: copy,
    packagePath: path.resolve(positionals[0] ?? path.join(root, `${name}-${version}.vsix`)),
    dependencies: false,
    allowMissingRepository: true,
    allowUnusedFilesPattern: true,
    rewriteRelativeLinks: Boolean(repository ?? baseUrls.baseContentUrl),
    gitHubIssueLinking: false,
    gitLabIssueLinking: false,
    ...baseUrls,
  });
} finally {
  rmSync(copy, { recursive: true });
}
