import type { Script } from '../core/script/script';
import { type Report, withUncertainFixes } from './check-script';

export interface CheckedScript {
  script: Script;
  reports: Report[];
}

/** Gives each finding in a fragment once, however many scripts use the fragment. */
export function mergeReports(checked: CheckedScript[]): Report[] {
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
      if (scripts.size >= (users.get(reports[0].range.file) ?? 0)) return reports;
      // What mends it for one script may break it for another.
      return reports.map(withUncertainFixes);
    })
    .sort(({ range: a }, { range: b }) => (a.file === b.file ? a.start - b.start : a.file < b.file ? -1 : 1));
}
