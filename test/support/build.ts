import { execFileSync } from 'node:child_process';

/** Workers and the CLI run from dist/, so every test run starts with a fresh build, unless NO_BUILD is set. */
export function setup() {
  if (!process.env.NO_BUILD) execFileSync(process.execPath, ['scripts/build.mjs'], { stdio: 'inherit' });
}
