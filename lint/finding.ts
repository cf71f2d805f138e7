import type { Setting } from '../core/project/pieces';
import type { FileRange, Script } from '../core/script/script';

export type Severity = 'error' | 'warning' | 'hint';

export interface Edit {
  range: FileRange;
  text: string;
}

export interface Fix {
  title: string;
  /** Safe to apply unseen, as `--fix` and fix-all do. */
  certain: boolean;
  /** They never overlap each other, but may overlap those of another fix. */
  edits: Edit[];
}

export interface Finding {
  /** The rule's id, which is also its heading in docs/rules.md. */
  rule: string;
  severity: Severity;
  message: string;
  range: FileRange;
  fixes: Fix[];
  /** What a quick fix adds to the project file. */
  setting?: Setting;
}

/** A finding, and the script that it was found in. */
export interface Report extends Finding {
  script: Script;
}

/** Its fixes are still offered, but never applied unseen. */
export function withUncertainFixes(report: Report): Report {
  return { ...report, fixes: report.fixes.map((fix) => ({ ...fix, certain: false })) };
}

/** How many keys and arguments something outside the code says that the script takes. */
export interface DeclaredInputs {
  /** For messages: `the header comment`, `the case "adds a tag"`. */
  source: string;
  /** The highest index that the header names, or the number that a case passes. Leave out what is not stated. */
  keys?: number;
  args?: number;
  /** The library function that this is about. */
  functionName?: string;
}

export interface LintOptions {
  /** Such as `redis-7.2` or `valkey-9`. */
  target?: string;
  cluster?: boolean;
  rules?: Readonly<Record<string, Severity | 'off'>>;
  /** From each case of the script's case file. */
  cases?: DeclaredInputs[];
}

/** All that linting one script needs. Plain data, so it can cross threads. */
export interface LintJob {
  script: Script;
  options: LintOptions;
}

/** Whether `--fix` can fix it. */
export function hasCertainFix({ fixes }: { fixes: Fix[] }): boolean {
  return fixes.some(({ certain }) => certain);
}
