import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { fileError, relativePath } from '../core/script/source';
import { UserError } from '../core/user-error';

/** A path as reports give it: from the working folder, with forward slashes. */
export function reportedPath(file: string): string {
  return relativePath('', file);
}

export function writeReport(file: string, text: string): void {
  // As in `test --junit a.test.yaml`, where the name of the report was left out.
  if (/\.(ya?ml|lua)$/i.test(file)) throw new UserError(`will not write a report over ${file}: name another file`);
  try {
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, text);
  } catch (error) {
    throw fileError('write', file, error);
  }
}
