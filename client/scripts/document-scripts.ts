// A bundle of its own: it holds the host-language readers and the project file's schema.
import path from 'node:path';
import { sha1, toBytes } from '../../core/bytes';
import { completeScript, findHostScripts, isHostFile } from '../../core/hosts/hosts';
import { findProject } from '../../core/project/project';
import { findIncludes } from '../../core/script/includes';
import { loadRunnable, scriptFromBytes } from '../../core/script/load';
import { locateLine, locateRange } from '../../core/script/locations';
import type { Script } from '../../core/script/script';
import { inferSignature } from '../../core/script/signature';
import { type ReadText, readSource } from '../../core/script/source';
import { UserError } from '../../core/user-error';
import type { EntryPoint } from './entry-point';
import type { ScriptTraits } from './script-ids';

/** A script of a document. `file` is a path or, for an untitled buffer, a URI. */
export interface DocumentScript {
  id: string;
  title: string;
  script: Script;
  /** Where a host file has it. */
  span?: { start: number; end: number };
}

/** Gives an id to each script of a host file. */
export type Identify = (file: string, scripts: ScriptTraits[]) => string[];

/** How far before a string the word is sought, such as `limiter` in `const limiter = `. */
const LEAD_LENGTH = 80;

function hostScripts(file: string, text: string, identify: Identify): DocumentScript[] {
  const found = findHostScripts(file, text).map((script) => {
    const own = script.segments.map(({ source }) => source).filter((source) => source.file === file);
    const span = { start: own[0]?.start ?? 0, end: own.at(-1)?.end ?? 0 };
    const wordBefore = /([\w$]+)\W*$/.exec(text.slice(Math.max(0, span.start - LEAD_LENGTH), span.start))?.[1] ?? '';
    return { script, span, name: wordBefore, sha: sha1(script.bytes), wordBefore };
  });
  const ids = identify(file, found);
  return found.map(({ script, span }, at) => {
    const title = `${path.basename(file)}:${locateRange(script, { file, ...span }).line}`;
    return { id: ids[at], title, script, span };
  });
}

function untitledScript(uri: string, text: string): Script {
  const script = scriptFromBytes(toBytes(text), uri);
  const [include] = findIncludes(script.bytes);
  if (!include) return script;
  const line = script.bytes.slice(0, include.start).split('\n').length;
  throw new UserError('an include is found from the folder of its file: save this one first', locateLine(script, line));
}

/** The scripts of a document as `read` gives it: one for Lua, any number for a host file. */
export function scriptsOf(file: string, read: ReadText, identify: Identify): DocumentScript[] {
  if (isHostFile(file)) return hostScripts(file, readSource(file, read).text, identify);
  const script = path.isAbsolute(file) ? loadRunnable(file, read) : untitledScript(file, read(file) ?? '');
  return [{ id: file, title: path.basename(file).replace(/^untitled:/, ''), script }];
}

/** Throws a `UserError` for a string whose text is not all known. */
export function requireComplete({ script }: DocumentScript): void {
  completeScript(script);
}

/** The script itself or, for a library that registers any, each of its functions. */
export function entryPointsOf({ id, title, script, span }: DocumentScript, read: ReadText): EntryPoint[] {
  const flavor = path.isAbsolute(script.file) ? findProject(path.dirname(script.file), read).flavor : undefined;
  const signature = inferSignature(script);
  const shared = { flavor, offset: span?.start };
  if (signature.functions.length === 0)
    return [{ id, title, callee: { kind: 'script', script }, signature, ...shared }];
  return signature.functions.map(({ name, keys, args }) => ({
    id: `${id}#${name}`,
    title: `${name} in ${title}`,
    callee: { kind: 'function', name: toBytes(name), script },
    signature: { keys, args },
    ...shared,
  }));
}
