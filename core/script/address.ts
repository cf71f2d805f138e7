import path from 'node:path';
import { type Bytes, toBytes, toText } from '../bytes';
import { filledValues } from '../hosts/holes';
import { UserError } from '../user-error';
import { lineInFile, sourceLines } from './locations';
import type { Script } from './script';
import { isFile } from './source';

/** Names a script: `FILE`, or for a string in a host file `FILE#NAME` or `FILE:LINE`. */
export interface Address {
  file: string;
  name?: string;
  line?: number;
  /** What follows as `?NAME=VALUE&NAME=VALUE`: the text for each value that the host program fills in. */
  values?: Map<string, Bytes>;
}

/** An error lists no more choices than this. */
const MAX_CHOICES = 50;

const ADDRESS = /^(.+?\.\w+)(?:#([^/\\]+?)|:(\d+))?(?:\?([^?=]+=.*))?$/s;

/** `%26` stands for `&`, as in a URL. Any other `%` is itself, as Lua has many. */
const ESCAPED_SIGN = /%(?:25|26|3D|3F|5C)/gi;

function readValues(query: string): Map<string, Bytes> {
  const decode = (text: string): string => text.replace(ESCAPED_SIGN, decodeURIComponent);
  return new Map(
    query.split(/&(?=[^&]*=)/).map((pair) => {
      const [name, ...value] = pair.split('=');
      return [decode(name), toBytes(decode(value.join('=')))];
    }),
  );
}

/** The `?NAME=VALUE` part of an address. */
export function writeValues(values: Map<string, Bytes>): string {
  const encode = (text: string, signs: RegExp): string =>
    text.replace(ESCAPED_SIGN, encodeURIComponent).replace(signs, encodeURIComponent);
  const pairs = [...values].map(([name, value]) => `${encode(name, /[&=?]/g)}=${encode(toText(value), /&/g)}`);
  return pairs.length > 0 ? `?${pairs.join('&')}` : '';
}

/** A file whose own name looks like an address is taken as that file. */
export function parseAddress(text: string): Address {
  const [, file = text, name, line, query] = ADDRESS.exec(text) ?? [];
  if (file === text || isFile(text)) return { file: text };
  return {
    file,
    name,
    line: line === undefined ? undefined : Number(line),
    values: query === undefined ? undefined : readValues(query),
  };
}

export function isSameFile(first: string, second: string): boolean {
  return first === second || path.relative(first, second) === '';
}

/** A string's name, or a Lua file's without its ending. */
export function nameOfScript({ file, host }: Script): string | undefined {
  return host ? host.name : path.parse(file).name;
}

/** Whether an address may mean this script. It does not tell whether it means others too. */
export function isAddressOf(address: string, script: Script): boolean {
  const { file, name, line } = parseAddress(address);
  if (!isSameFile(file, script.file)) return false;
  if (name !== undefined) return name === nameOfScript(script) || script.host?.otherNames.includes(name) === true;
  return line === undefined || scriptsOnLine([script], line).length > 0;
}

/** The line where a script starts in its file. */
export function firstLine(script: Script): number {
  return lineInFile(script, script.file, script.host?.start ?? 0);
}

/** The address of a script. It uses the name where that is enough, as a name survives edits and a line does not. */
export function addressOf(script: Script, file: string = script.file): string {
  if (!script.host) return file;
  const { uniqueName } = script.host;
  return (uniqueName ? `${file}#${uniqueName}` : `${file}:${firstLine(script)}`) + writeValues(filledValues(script));
}

function scriptsOnLine(scripts: Script[], line: number): Script[] {
  const starting = scripts.filter((script) => firstLine(script) === line);
  if (starting.length > 0) return starting;
  const around = scripts.filter((script) => {
    const { file, host } = script;
    return (
      !host || (lineInFile(script, file, host.statementStart) <= line && line <= lineInFile(script, file, host.end))
    );
  });
  if (around.length > 0) return around;
  // The line may be in a constant that scripts are built from.
  return scripts.filter((script) => {
    const lines = sourceLines(script.sources[0]);
    const [start, end = Infinity] = [lines[line - 1], lines[line]];
    return script.segments.some(
      ({ source }) => source.file === script.file && source.start < end && start < source.end,
    );
  });
}

/** The one of a file's scripts that an address means. Throws a `UserError` that lists the choices. */
export function pickScript(all: Script[], { file, name, line }: Address): Script {
  const scripts = all.filter(({ host }) => !host?.isFragment);
  if (scripts.length === 0) {
    throw new UserError(`there is no Redis script in ${file}${all.length > 0 ? ', only fragments of scripts' : ''}`);
  }
  let matches = line === undefined ? scripts : scriptsOnLine(scripts, line);
  if (name !== undefined) matches = scripts.filter((script) => nameOfScript(script) === name);
  if (name !== undefined && matches.length === 0)
    matches = scripts.filter(({ host }) => host?.otherNames.includes(name));
  if (matches.length === 1) return matches[0];
  const choices = (matches.length > 0 ? matches : scripts).map((script) => {
    const { host } = script;
    return `\n  ${addressOf(script, file)}${host?.name && host.name !== host.uniqueName ? ` (${host.name})` : ''}`;
  });
  if (choices.length > MAX_CHOICES) choices.splice(MAX_CHOICES, Infinity, '\n  and more: see redis-lua list');
  const count = matches.length === 0 ? 'no script' : `${matches.length} scripts`;
  const which = name !== undefined ? ` named ${name}` : line !== undefined ? ` on line ${line}` : '';
  throw new UserError(`${file} has ${count}${which}. Choose one of:${choices.join('')}`);
}
