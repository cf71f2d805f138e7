import { readFileSync } from 'node:fs';
import { type Bytes, toBytes } from '../core/bytes';
import { splitCommand, UNCLOSED_QUOTE } from '../core/quoting';
import { type Location, UserError } from '../core/user-error';
import type { SetupCommand } from './target';

function parseLine(line: Bytes, location?: Location): SetupCommand | undefined {
  const argv = splitCommand(line);
  if (!argv) throw new UserError(UNCLOSED_QUOTE, location);
  return argv.length > 0 ? { argv, location } : undefined;
}

/** One command as typed in redis-cli. A blank line or a `#` comment gives none. */
export function parseSetupLine(text: string, location?: Location): SetupCommand | undefined {
  return parseLine(toBytes(text), location);
}

/** Commands, one a line. */
export function parseSetup(bytes: Bytes, file: string): SetupCommand[] {
  if (/^(\xff\xfe|\xfe\xff)/.test(bytes))
    throw new UserError('the file is UTF-16: save it as UTF-8', { file, line: 1 });
  return bytes
    .replace(/^\xef\xbb\xbf/, '')
    .split(/\r\n?|\n/)
    .flatMap((line, at) => parseLine(line, { file, line: at + 1 }) ?? []);
}

export function readSetupFile(file: string): SetupCommand[] {
  let bytes: Bytes;
  try {
    bytes = readFileSync(file, 'latin1');
  } catch (error) {
    throw new UserError(`cannot read the setup file: ${(error as Error).message}`);
  }
  return parseSetup(bytes, file);
}
