import { toText } from '../../core/bytes';
import { locateLine } from '../../core/script/locations';
import type { Script } from '../../core/script/script';
import { isLibrary, parseShebang } from '../../core/script/shebang';
import { LuaError } from '../../engine/lua/errors';
import { codeLines } from '../../engine/lua/inspect';
import { canonicalFile, spanOf } from './file-scripts';

/** Where a breakpoint lands: on a line of its file, and on the line of the script's bytes that starts there. */
export type Placement = { line: number; scriptLine: number } | { problem: string };

/** For each of a script's files, by its canonical name, its lines with code in order. Or why it does not compile. */
type CodeMap = Map<string, { line: number; scriptLine: number }[]> | string;

const codeMaps = new WeakMap<Script, CodeMap>();

function mapCode(script: Script): CodeMap {
  const { bytes, sources } = script;
  const files = new Map(sources.map(({ path }) => [path, canonicalFile(path)]));
  const map: CodeMap = new Map([...files.values()].map((file) => [file, []]));
  try {
    // A library's top level runs while it loads, when nothing stops.
    for (const scriptLine of codeLines(bytes.slice(parseShebang(bytes)?.length), isLibrary(bytes))) {
      const { file, line } = locateLine(script, scriptLine);
      map.get(files.get(file) ?? file)?.push({ line, scriptLine });
    }
    return map;
  } catch (thrown) {
    if (thrown instanceof LuaError) return `The script does not compile: ${toText(`${thrown.value}`)}`;
    throw thrown;
  }
}

/** Nothing where that line of the file, by its canonical name, is no part of the script. */
export function place(script: Script, file: string, line: number): Placement | undefined {
  const map = codeMaps.get(script) ?? mapCode(script);
  codeMaps.set(script, map);
  if (typeof map === 'string') return { problem: map };
  const code = map.get(file);
  const { first, last } = code ? spanOf(script) : { first: 1, last: 0 };
  if (!code || line < first || line > last) return undefined;
  const where = isLibrary(script.bytes) ? 'in a function ' : '';
  return code.find((at) => at.line >= line) ?? { problem: `There is no code ${where}on or after this line.` };
}
