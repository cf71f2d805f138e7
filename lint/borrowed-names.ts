import path from 'node:path';
import { PROJECT_FILE } from '../core/project/project';
import type { ProjectIndex } from '../core/project/project-index';
import type { Script } from '../core/script/script';
import { type Report, withUncertainFixes } from './finding';

/**
 * Many applications join Lua files before they send them. Where a neighbour declares a name that a script lacks, the
 * finding says how to tell us. Where a whole folder works that way, one hint stands for all such findings.
 */
export function explainBorrowedNames(script: Script, reports: Report[], index: ProjectIndex): Report[] {
  const { file, sources } = script;
  const isOfGlobal = ({ rule }: Report): boolean => rule === 'undefined-global' || rule === 'global-write';
  if (sources.length > 1 || script.host || !path.isAbsolute(file) || !reports.some(isOfGlobal)) return reports;
  const { declaredIn, users } = index.sharedNamesIn(path.dirname(file));
  const lenderFor = (report: Report): string | undefined => {
    const lender = isOfGlobal(report) && declaredIn.get(sources[0].text.slice(report.range.start, report.range.end));
    return lender && lender !== file ? path.basename(lender) : undefined;
  };
  const advice = `list what goes before it under \`prelude\` in ${PROJECT_FILE}, or use \`--- @include\`.`;
  const borrowed = reports.filter(lenderFor);
  // A project that includes its fragments has most likely forgotten a line.
  const usesIncludes = [...new Set(declaredIn.values())].some((lender) => index.isIncluded(lender));
  if (!users.has(file) || usesIncludes || borrowed.length === 0) {
    return reports.map((report) => {
      const lender = lenderFor(report);
      if (!lender) return report;
      const message = `${report.message} ${lender} declares it: if this file is a piece, ${advice}`;
      // A new local would hide the lender's.
      return withUncertainFixes({ ...report, message });
    });
  }
  const lenders = [...new Set(borrowed.map(lenderFor))].join(', ');
  const message = `This file uses locals of ${lenders}, so it looks like a piece of a script. To check and run it whole, ${advice}`;
  return [...reports.filter((report) => !lenderFor(report)), { ...borrowed[0], severity: 'hint', message, fixes: [] }];
}
