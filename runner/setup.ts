import { type Bytes, toBytes } from '../core/bytes';
import { splitCommand, UNCLOSED_QUOTE } from '../core/quoting';
import { splitLines } from '../core/script/lines';
import { readBytes, withoutByteOrderMark } from '../core/script/source';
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
  return splitLines(withoutByteOrderMark(bytes, file)).flatMap(
    (line, at) => parseLine(line, { file, line: at + 1 }) ?? [],
  );
}

export function readSetupFile(file: string): SetupCommand[] {
  return parseSetup(readBytes(file, 'the setup file'), file);
}
