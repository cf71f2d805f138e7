import path from 'node:path';
import type { Bytes } from '../bytes';
import { findProject } from '../project/project';
import { UserError } from '../user-error';
import { assembleScript, plainScript } from './assemble';
import { locateRange } from './locations';
import type { Script } from './script';
import { type ReadText, readSource, sourceFromBytes } from './source';

/**
 * The script in `file`, with its includes and its project's prelude. `file` keeps its spelling in the script; other
 * files get absolute paths. Throws a `UserError` where `file` or the project file cannot be read.
 */
export function loadScript(file: string, read?: ReadText): Script {
  return assembleScript(readSource(file, read), findProject(path.dirname(file), read).prelude, read);
}

/** As `loadScript`, but a problem such as a missing include is also a `UserError`. */
export function loadRunnable(file: string, read?: ReadText): Script {
  const script = loadScript(file, read);
  const [problem] = script.problems;
  if (problem) throw new UserError(problem.message, locateRange(script, problem.range));
  return script;
}

/** A script that has no folder, such as one that a client sent or an untitled buffer. */
export function scriptFromBytes(bytes: Bytes, name: string): Script {
  return plainScript(sourceFromBytes(bytes, name));
}
