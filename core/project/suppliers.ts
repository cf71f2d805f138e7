// Looks through a project for the file that gives a script a name which it lacks.
import path from 'node:path';
import { cached } from '../cached';
import { isHostFile } from '../hosts/hosts';
import { wordPattern } from '../hosts/syntax/imports';
import type { Script, SourceFile } from '../script/script';
import { isLuaFile } from '../script/source';
import type { ProjectIndex } from './project-index';
import { repositoryRoot, searchedSources } from './walk';

interface Supply {
  file: string;
  name: string;
}

const CAPITALS = /^[A-Z_][A-Z\d_]+$/;

/** The files of the repository, or else those a few folders away. */
function sourcesAround({ file }: Script, kind: string, isWanted: (name: string) => boolean): SourceFile[] {
  const folder = path.dirname(file);
  const root = repositoryRoot(folder);
  return searchedSources(root ?? path.dirname(path.dirname(folder)), kind, isWanted, root ? Infinity : 3);
}

type Supplier = SourceFile & { namesFile: boolean };

/** For each search, by a Lua file's name. Each keystroke in a script with an unknown name asks again. */
const suppliers = new WeakMap<SourceFile[], Map<string, Supplier[]>>();

/** The host files that speak of Lua, and either name the file or declare Lua locals. */
function possibleSuppliers(hosts: SourceFile[], name: string): Supplier[] {
  return cached(
    cached(suppliers, hosts, () => new Map()),
    name,
    () => {
      const stem = wordPattern(name);
      return hosts
        .filter(({ text }) => /\blua\b/i.test(text))
        .map((host) => ({ ...host, namesFile: stem.test(host.text) }))
        .filter(({ text, namesFile }) => namesFile || text.includes('local '));
    },
  );
}

/** Whether a host file declares a Lua local in a string that is no script by itself. */
function declaresInPart(text: string, name: string): boolean {
  // With more code in the next literal, it is one line of another script.
  const literal = new RegExp(`(['"\`])\\s*local ${name}\\b.{0,300}?\\1(\\s*[+.,]?\\s*['"] *\\w)?`, 's').exec(text);
  return literal !== null && literal[2] === undefined && !/\breturn\b|\.p?call\b/.test(literal[0]);
}

/** A host file that loads this one, and has one of its missing names as Lua code or as text to replace. */
function hostThatSupplies(script: Script, needs: string[]): Supply | undefined {
  const hosts = sourcesAround(script, 'hosts', isHostFile);
  for (const { path: host, text, namesFile } of possibleSuppliers(hosts, path.parse(script.file).name)) {
    const name = needs.find((needed) => {
      if (!text.includes(needed)) return false;
      const isDeclared = new RegExp(`\\blocal (?:function |(?:\\w+, ?)*)${needed}\\b`).test(text);
      // A function, a constant in capitals and `{name}` are what programs put in.
      const isPutIn = CAPITALS.test(needed) || new RegExp(`\\b${needed}\\(|\\{${needed}\\}`).test(script.bytes);
      return namesFile
        ? isDeclared || (isPutIn && wordPattern(needed).test(text))
        : isDeclared && (isPutIn || (text.includes('.lua') && declaresInPart(text, needed)));
    });
    if (name) return { file: host, name };
  }
  return undefined;
}

/** The host file of a string, where it has a missing name as text to replace, or declares it in a string that is no script. */
function ownHostThatSupplies({ file, bytes, sources: [{ text }] }: Script, needs: string[]): Supply | undefined {
  const name = needs.find((needed) => {
    const word = new RegExp(`\\b${needed}\\b(?!\\[)`, 'g');
    if (CAPITALS.test(needed)) return (text.match(word)?.length ?? 0) > (bytes.match(word)?.length ?? Infinity);
    return declaresInPart(text, needed);
  });
  return name === undefined ? undefined : { file, name };
}

const DEFINITION = /^local (?:function (\w+)|(\w+) *= *(?:function\b|\{))/gm;
const definers = new WeakMap<SourceFile[], Map<string, Set<string>>>();

/** By name, the files that define a function or a table at the start of a line. */
function definersAmong(sources: SourceFile[]): Map<string, Set<string>> {
  return cached(definers, sources, () => {
    const byName = new Map<string, Set<string>>();
    for (const { path: file, text } of sources) {
      for (const match of text.matchAll(DEFINITION)) cached(byName, match[1] ?? match[2], () => new Set()).add(file);
    }
    return byName;
  });
}

/** A Lua file that other code can follow, and that defines a missing function or table of functions. */
function luaFileThatSupplies(index: ProjectIndex, script: Script, needs: string[]): Supply | undefined {
  for (const name of needs) {
    if (!new RegExp(`\\b${name}(?:[.:]\\w+)*\\(`).test(script.bytes)) continue;
    // Its own local of that name is out of reach, which is a mistake.
    if (new RegExp(`\\blocal (?:function )?${name}\\b`).test(script.bytes)) continue;
    const files = definersAmong(sourcesAround(script, 'lua', isLuaFile)).get(name) ?? [];
    const found = [...files].find((file) => {
      if (file === script.file) return false;
      index.addPossibleUsers(path.dirname(file));
      // Where the project includes that file elsewhere, the line for it has been forgotten here.
      return !index.isIncluded(file) && index.outlineOf(file)?.declares.includes(name);
    });
    if (found) return { file: found, name };
  }
  return undefined;
}

/** How far from a string the names of its inputs are looked for. */
const NEAR = 200;

/** A list beside a string, such as `keys: ['queue']`, from which a library makes locals. */
function listThatSupplies({ file, host, sources: [{ text }] }: Script, needs: string[]): Supply | undefined {
  if (!host || /eval/i.test(text.slice(host.statementStart, host.start))) return undefined;
  const around = text.slice(Math.max(0, host.start - NEAR), host.start) + text.slice(host.end, host.end + NEAR);
  const lists = around.match(/\b(?:keys|args|argv)['"]? *[:=]>? *[[(][^\])]*/gi)?.join();
  const name = needs.find((needed) => new RegExp(`['":]${needed}\\b(?![:-])`).test(lists ?? ''));
  return name === undefined ? undefined : { file, name };
}

export function findSupply(index: ProjectIndex, script: Script, needs: string[]): Supply | undefined {
  if (needs.length === 0) return undefined;
  const listed = listThatSupplies(script, needs);
  if (listed || script.host?.isSentAsItIs) return listed;
  const inHost = script.host ? ownHostThatSupplies : hostThatSupplies;
  return luaFileThatSupplies(index, script, needs) ?? inHost(script, needs);
}
