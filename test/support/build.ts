import { execFileSync } from 'node:child_process';

/** Workers and the CLI run from dist/, so every test run starts with a fresh build. */
export function setup() {
  execFileSync(process.execPath, ['scripts/build.mjs'], { stdio: 'inherit' });
}
