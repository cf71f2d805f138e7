import type { Script } from '../../core/script/script';
import type { Report } from './check-script';

export interface CheckedScript {
  script: Script;
  reports: Report[];
}

/**
 * Gives each finding in a fragment once, however many scripts use the fragment. `hasAllUsers` tells whether every
 * script that uses a file is among those checked.
 */
export function mergeReports(checked: CheckedScript[], hasAllUsers: (file: string) => boolean): Report[] {
  const users = new Map<string, number>();
  const places = new Map<string, { reports: Report[]; scripts: Set<Script> }>();
  for (const { script, reports } of checked) {
    for (const { path } of script.sources.slice(1)) users.set(path, (users.get(path) ?? 0) + 1);
    for (const report of reports) {
      const { file, start, end } = report.range;
      const key = `${report.rule} ${start} ${end} ${file}`;
      const place = places.get(key) ?? { reports: [], scripts: new Set() };
      places.set(key, place);
      if (place.scripts.add(script).size === 1) place.reports.push(report);
    }
  }
  return [...places.values()]
    .flatMap(({ reports, scripts }) => {
      const [{ rule, range, script }] = reports;
      if (range.file === script.file) return reports;
      const isUnanimous = scripts.size >= (users.get(range.file) ?? 0);
      // A shared helper that one script leaves unused is there for another.
      if (rule === 'unused-local') return isUnanimous && hasAllUsers(range.file) ? reports : [];
      if (isUnanimous) return reports;
      // What mends it for one script may break it for another.
      return reports.map((report) => ({ ...report, fixes: report.fixes.map((fix) => ({ ...fix, certain: false })) }));
    })
    .sort(({ range: a }, { range: b }) => (a.file === b.file ? a.start - b.start : a.file < b.file ? -1 : 1));
}
