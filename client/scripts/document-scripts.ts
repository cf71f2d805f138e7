// A bundle of its own: it holds the host-language readers and the project file's schema.

import path from 'node:path';
import { sha1, toBytes } from '../../core/bytes';
import { completeScript } from '../../core/hosts/hosts';
import { serverKindFor } from '../../core/project/project';
import { addressOf, parseAddress } from '../../core/script/address';
import { findIncludes } from '../../core/script/includes';
import { splitLines } from '../../core/script/lines';
import { loadScript, loadScripts, scriptFromBytes } from '../../core/script/load';
import { locateLine, sourceOf } from '../../core/script/locations';
import type { Script } from '../../core/script/script';
import { inferSignature } from '../../core/script/signature';
import type { ReadText } from '../../core/script/source';
import { UserError } from '../../core/user-error';
import type { EntryPoint } from './entry-point';
import type { ScriptTraits } from './script-ids';

/** A script of a document. `file` is a path or, for an untitled buffer, a URI. */
export interface DocumentScript {
  id: string;
  title: string;
  script: Script;
}

/** Gives an id to each script of a host file. */
type Identify = (file: string, scripts: ScriptTraits[]) => string[];

/** How far before a string the word is sought, such as `limiter` in `const limiter = `. */
const LEAD_LENGTH = 80;

function traitsOf(script: Script): ScriptTraits {
  const start = script.segments.find(({ source }) => source.file === script.file)?.source.start ?? 0;
  const lead = sourceOf(script, script.file)?.text.slice(Math.max(0, start - LEAD_LENGTH), start) ?? '';
  return { name: script.host?.name ?? '', sha: sha1(script.bytes), wordBefore: /([\w$]+)\W*$/.exec(lead)?.[1] ?? '' };
}

function untitledScript(uri: string, text: string): Script {
  const script = scriptFromBytes(toBytes(text), uri);
  const [include] = findIncludes(script.bytes);
  if (!include) return script;
  const line = splitLines(script.bytes.slice(0, include.start)).length;
  throw new UserError('an include is found from the folder of its file: save this one first', locateLine(script, line));
}

/** The scripts of a document as `read` gives it: one for Lua, any number for a host file. */
export function scriptsOf(file: string, read: ReadText, identify: Identify): DocumentScript[] {
  const name = path.basename(file).replace(/^untitled:/, '');
  const scripts = path.isAbsolute(file) ? loadScripts(file, read) : [untitledScript(file, read(file) ?? '')];
  if (!scripts[0]?.host) return scripts.map((script) => ({ id: file, title: name, script }));
  const wholes = scripts.filter(({ host }) => !host?.isFragment);
  const ids = identify(file, wholes.map(traitsOf));
  return wholes.map((script, at) => ({ id: ids[at], title: addressOf(script, name), script }));
}

export function placeOfAddress(address: string, read: ReadText): { file: string; offset?: number } {
  const { file } = parseAddress(address);
  return { file, offset: file === address ? undefined : loadScript(address, read).host?.start };
}

/** Throws a `UserError` for a string whose text is not all known. */
export function requireComplete({ script }: DocumentScript): void {
  completeScript(script);
}

/** The script itself or, for a library that registers any, each of its functions. */
export function entryPointsOf({ id, title, script }: DocumentScript, read: ReadText): EntryPoint[] {
  const serverKind = path.isAbsolute(script.file) ? serverKindFor(script, read) : undefined;
  const signature = inferSignature(script);
  const shared = { serverKind, offset: script.host?.start };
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
