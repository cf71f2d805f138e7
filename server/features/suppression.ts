import { isHostFile } from '../../core/hosts/hosts';
import { lineStartAt } from '../../core/script/lines';
import { sourceOf, toFileRange, toScriptOffset } from '../../core/script/locations';
import type { SourceFile } from '../../core/script/script';
import { tokenize } from '../../core/script/tokens';
import type { Fix, Report } from '../../lint/finding';

/** A comment of the host language above a call. A pasted value may be within a string, where no such comment can go. */
function hostSuppressionFixes({ path, text }: SourceFile, rule: string, offset: number): Fix[] {
  if (rule === 'pasted-value') return [];
  const lineStart = lineStartAt(text, offset);
  const indentation = /^[ \t]*/.exec(text.slice(lineStart, offset))?.[0] ?? '';
  const comment = `${indentation}${/\.(?:py|rb|rake)$/i.test(path) ? '#' : '//'} redis-lua-ignore ${rule}\n`;
  const range = { file: path, start: lineStart, end: lineStart };
  return [{ title: `Ignore ${rule} on this line`, certain: false, edits: [{ range, text: comment }] }];
}

/** The fixes that silence a finding's rule, on its line and in its whole file. */
export function suppressionFixes({ script, rule, range }: Report): Fix[] {
  if (rule === 'syntax') return [];
  if (!script.host && isHostFile(script.file)) return hostSuppressionFixes(script.sources[0], rule, range.start);
  const inHost = script.host;
  const lua = inHost ? script.bytes : (sourceOf(script, range.file)?.text ?? '');
  const offset = inHost ? (toScriptOffset(script, range.file, range.start) ?? 0) : range.start;
  const insertion = (title: string, at: number, text: string): Fix => {
    const place = inHost ? toFileRange(script, at) : { file: range.file, start: at, end: at };
    return { title, certain: false, edits: [{ range: place, text }] };
  };

  const fixes: Fix[] = [];
  const top = lua.startsWith('#!') ? lua.indexOf('\n') + 1 : inHost ? (/^\r?\n|^\r/.exec(lua)?.[0].length ?? 0) : 0;
  const lineStart = lineStartAt(lua, offset);
  // A comment cannot go before a shebang, or into a long string.
  if (lineStart >= top && !tokenize(lua).some(({ start, end }) => start < lineStart && lineStart < end)) {
    const indentation = /^[ \t]*/.exec(lua.slice(lineStart, offset))?.[0] ?? '';
    const comment = `-- redis-lua-ignore ${rule}\n${indentation}`;
    fixes.push(insertion(`Ignore ${rule} on this line`, lineStart + indentation.length, comment));
  }
  fixes.push(
    insertion(`Ignore ${rule} in this ${inHost ? 'script' : 'file'}`, top, `-- redis-lua-ignore-file ${rule}\n`),
  );
  return fixes;
}
