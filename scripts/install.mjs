// Installs the locked dependencies, unless they are already there.
import { execSync } from 'node:child_process';
import { statSync } from 'node:fs';

const installed = statSync('node_modules/.package-lock.json', { throwIfNoEntry: false });
if (!installed || installed.mtimeMs < statSync('package-lock.json').mtimeMs) {
  execSync('npm ci --ignore-scripts --no-audit --no-fund --loglevel=error', { stdio: 'inherit' });
}
