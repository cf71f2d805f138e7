import path from 'node:path';
import { listCandidates } from '../../../core/project/find-scripts';
import { ProjectIndex } from '../../../core/project/project-index';
import { splitLines } from '../../../core/script/lines';
import { lintFiles } from '../../../lint/lint-files';
import { folderWith } from '../../support/cli';

/** The findings of the rules about calls in a project, each with its file and line. */
export async function lintProject(files: Record<string, string>) {
  const { folder } = folderWith(files);
  const { reports } = await lintFiles(listCandidates([folder]), new ProjectIndex());
  return reports
    .filter(({ rule }) => /^(call-mismatch|pasted-value|cross-slot)$/.test(rule))
    .map((report) => {
      const file = path.relative(folder, report.range.file).replaceAll(path.sep, '/');
      return { ...report, file, line: splitLines(files[file].slice(0, report.range.start)).length };
    });
}
