import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { bundlePath } from '../../core/bundle-path';

interface Outcome {
  code: number | string | null | undefined;
  stdout: string;
  stderr: string;
}

/** A folder with these files, for the current test. `cli` runs the built command in it. */
export function folderWith(files: Record<string, string | Buffer>, env: Record<string, string> = {}) {
  const folder = realpathSync(mkdtempSync(path.join(tmpdir(), 'redis lua ')));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    writeFileSync(path.join(folder, name), contents);
  }
  const exec = (program: string, ...args: string[]) =>
    new Promise<Outcome>((resolve) => {
      const options = { cwd: folder, env: { ...process.env, REDISCLI_AUTH: undefined, ...env }, timeout: 50_000 };
      execFile(program, args, options, (error, stdout, stderr) =>
        resolve({ code: error ? error.code : 0, stdout, stderr }),
      );
    });
  return { folder, exec, cli: (...args: string[]) => exec(process.execPath, bundlePath('cli'), ...args) };
}
