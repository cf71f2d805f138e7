// The `@name` parameters of StackExchange.Redis, in strings and in Lua files.
import path from 'node:path';
import { repositoryRoot, searchedSources } from '../project/walk';
import type { Script } from '../script/script';
import { codeTokens } from '../script/tokens';
import { scriptFromText } from './holes';
import { replaceIn, spell, type Text } from './text/text';

/**
 * Does what StackExchange.Redis's `LuaScript.Prepare` does. Each `@name` becomes an item of `ARGV`, in the order of
 * first use, also within Lua's strings and comments. `@@name` is an escape, and `a@name` declares no parameter.
 */
export function withOrdinalParameters(text: Text): { text: Text; parameters: string[] } {
  const parameters = [...new Set(spell(text).match(/(?<=(?<![\w@])@)[a-z_]\w*/gi))];
  const replaced = replaceIn(text, /(?<=(@)?)@([a-z_]\w*)/gi, ([, escaped, name]) => {
    const index = parameters.indexOf(name);
    return index >= 0 ? `ARGV[${index + 1}]` : escaped && name;
  });
  return { text: replaced, parameters };
}

function hasAtSign({ bytes }: Script): boolean {
  return codeTokens(bytes).some(({ text }) => text === '@');
}

/** A Lua file as the client sends it, where it has parameters and the repository's C# prepares scripts. */
export function withFileParameters(script: Script): Script {
  const { bytes, sources, segments, problems } = script;
  if (!/@(?<=[^-\s]\s*@)[a-z_]/i.test(bytes) || sources.length > 1 || problems.length > 0) return script;
  if (segments.some(({ kind }) => kind !== 'copy') || !hasAtSign(script)) return script;
  const root = repositoryRoot(path.dirname(path.resolve(script.file)));
  const hosts = root ? searchedSources(root, 'C#', (name) => name.endsWith('.cs'), Infinity) : [];
  if (!hosts.some(({ text }) => text.includes('LuaScript.Prepare'))) return script;
  const [source] = sources;
  const { text, parameters } = withOrdinalParameters([{ kind: 'copy', source, start: 0, end: source.text.length }]);
  const sent = scriptFromText(source, text);
  // .NET drops a byte order mark when it reads the file as text, so the new script notes none.
  return hasAtSign(sent) ? script : { ...sent, parameters };
}
