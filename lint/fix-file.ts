import {
  accessSync,
  chmodSync,
  chownSync,
  constants,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import type { Bytes } from '../core/bytes';
import { BYTE_ORDER_MARK, fileError, readBytes, sourceFromBytes } from '../core/script/source';
import { UserError } from '../core/user-error';
import type { Report } from './finding';
import { fixAll } from './fixes';

/** A file that is saved while it is being fixed is fixed again from its new text, this often in all. */
const MAX_TRIES = 3;

/** Makes the certain fixes in a file on disk, and gives their number. `lint` gives the reports for a text of it. */
export async function fixFile(
  file: string,
  dropsMark: boolean,
  lint: (text: string) => Promise<Report[]>,
): Promise<number> {
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const original = readBytes(file);
    const { source, count } = await fixAll(sourceFromBytes(original, file), lint);
    const fixed = (source.hasByteOrderMark && !dropsMark ? BYTE_ORDER_MARK : '') + source.bytes;
    if (fixed === original) return 0;
    if (replaceFile(file, original, fixed)) return count + Number(source.hasByteOrderMark && dropsMark);
  }
  throw new UserError(`${file} keeps changing, so it was not fixed`);
}

/**
 * Writes nothing, and gives false, where the file no longer holds `original`. The new bytes go beside the file first,
 * so that a full disk or an interrupt never leaves only half a file.
 */
function replaceFile(file: string, original: Bytes, fixed: Bytes): boolean {
  let temporary: string | undefined;
  try {
    const target = realpathSync(file);
    accessSync(target, constants.W_OK);
    temporary = `${target}.${process.pid}.tmp`;
    writeFileSync(temporary, fixed, { encoding: 'latin1', mode: 0o600 });
    const { mode, uid, gid, nlink } = statSync(target);
    // As root, in a container, the file would otherwise stop being its owner's.
    if (process.getuid?.() === 0) chownSync(temporary, uid, gid);
    chmodSync(temporary, mode);
    if (readBytes(target) !== original) return false;
    if (nlink > 1) overwrite(target, original, fixed);
    else renameSync(temporary, target);
    return true;
  } catch (error) {
    throw fileError('write', file, error);
  } finally {
    if (temporary) rmSync(temporary, { force: true });
  }
}

/** For a file with hard links, which a rename would leave with the old bytes. */
function overwrite(file: string, original: Bytes, fixed: Bytes): void {
  const write = (bytes: Bytes): void => {
    writeFileSync(file, bytes, { encoding: 'latin1', flag: 'r+' });
    truncateSync(file, bytes.length);
  };
  try {
    write(fixed);
  } catch (error) {
    write(original);
    throw error;
  }
}
