import path from 'node:path';
import { type Bytes, sha1, toText } from '../bytes';
import { fillHoles, holeNames } from '../hosts/holes';
import { completeScript, stringsOf } from '../hosts/hosts';
import { withFileParameters } from '../hosts/parameters';
import { findProject } from '../project/project';
import { UserError } from '../user-error';
import { addressOf, parseAddress, pickScript } from './address';
import { assembleScript, plainScript } from './assemble';
import type { Script } from './script';
import { isLibrary, parseShebang } from './shebang';
import { type ReadText, readSource, sourceFromBytes } from './source';

/**
 * The scripts of a file: its strings, or else the file itself with its includes and its project's prelude. `file`
 * keeps its spelling in a script; other files get absolute paths. Throws a `UserError` where `file` or the project
 * file cannot be read.
 */
export function loadScripts(file: string, read?: ReadText): Script[] {
  const source = readSource(file, read);
  return (
    stringsOf(source, read) ?? [withFileParameters(assembleScript(source, findProject(path.dirname(file), read), read))]
  );
}

/** The script at `FILE`, `FILE#NAME` or `FILE:LINE`, with the values of a `?NAME=VALUE` filled in. */
export function loadScript(address: string, read?: ReadText): Script {
  const parsed = parseAddress(address);
  const script = pickScript(loadScripts(parsed.file, read), parsed);
  if (!parsed.values) return script;
  const names = holeNames(script);
  const extra = [...parsed.values.keys()].find((name) => !names.includes(name));
  if (extra === undefined) return fillHoles(script, parsed.values);
  throw new UserError(`${addressOf(script)} takes no value named ${extra}. It takes ${names.join(', ') || 'none'}`);
}

/** As `loadScript`, but a missing include or text that is not known is also a `UserError`. */
export function loadRunnable(address: string, read?: ReadText): Script {
  return completeScript(loadScript(address, read), address);
}

/** A script that has no folder, such as one that a client sent or an untitled buffer. */
export function scriptFromBytes(bytes: Bytes, name: string): Script {
  return plainScript(sourceFromBytes(bytes, name));
}

/** A script that an application sent, and that no file holds. Its name is its SHA1. */
export function sentScript(bytes: Bytes): Script {
  const library = isLibrary(bytes) ? `${parseShebang(bytes)?.name}-` : '';
  const name = `${library}${sha1(bytes)}.lua`;
  return { ...plainScript({ path: name, bytes, text: toText(bytes), hasByteOrderMark: false }), sentSource: name };
}
