import { withUnknownRest } from '../core/hosts/holes';
import { certainSha } from '../core/hosts/hosts';
import { findScripts } from '../core/project/find-scripts';
import { PieceFinder } from '../core/project/pieces';
import { ProjectIndex } from '../core/project/project-index';
import { firstLine, nameOfScript } from '../core/script/address';
import { reportedPath } from './report-files';

/** Prints each whole script. It has no SHA1 where some of its text is not known. */
export function list(paths: string[], options: { json?: boolean }): number {
  const index = new ProjectIndex();
  const pieces = new PieceFinder(index);
  const wholes = findScripts(paths.length > 0 ? paths : ['.'], undefined, index).flatMap((script) => {
    const piece = pieces.pieceOf(script);
    return piece?.isHelper ? [] : piece ? withUnknownRest(script) : script;
  });
  const rows = wholes.map((script) => ({
    file: reportedPath(script.file),
    line: firstLine(script),
    name: nameOfScript(script) ?? null,
    sha: certainSha(script) ?? null,
  }));
  const lines = rows.map(({ file, line, name, sha }) =>
    `${(sha ?? '-').padEnd(40)}  ${file}:${line}  ${name ?? ''}`.trimEnd(),
  );
  if (options.json) console.log(JSON.stringify(rows, null, 2));
  else if (lines.length > 0) console.log(lines.join('\n'));
  else console.error('No scripts found.');
  return 0;
}
