import { isHostFile } from '../core/hosts/hosts';
import { type Candidate, readHostScripts } from '../core/project/find-scripts';
import type { Survey } from '../core/project/survey';
import { standsAlone } from '../core/script/outline';
import { readSource } from '../core/script/source';
import { explainBorrowedNames } from './borrowed-names';
import { checkScript, type Report } from './check-script';
import { type CheckedScript, mergeReports } from './merge-reports';

/** For a few named files, parsing each once more costs less than searching a repository for their users. */
const FEW_FILES = 10;

export interface LintResult {
  reports: Report[];
  scriptCount: number;
}

/** Lints the scripts among some files, with their fragments, and the fragments among them, within their users. */
export async function lintFiles(candidates: Candidate[], survey: Survey): Promise<LintResult> {
  const luaFiles = candidates.filter(({ file }) => !isHostFile(file));
  for (const { file } of luaFiles) survey.factsOf(file);
  const mayHaveUsers = ({ file, named }: Candidate): boolean =>
    !named || luaFiles.length > FEW_FILES || !standsAlone(readSource(file, survey.read).bytes);
  for (const origin of new Set(luaFiles.filter(mayHaveUsers).map(({ origin }) => origin)))
    survey.addSurroundings(origin);

  const asked = new Set(candidates.map(({ file }) => file));
  const roots = new Set<string>();
  for (const { file, named } of luaFiles) {
    const users = survey.usersOf(file);
    for (const user of users) roots.add(user);
    if (users.length === 0 && (named || survey.isScript(file))) roots.add(file);
  }

  const hosts = candidates.filter(({ file }) => isHostFile(file));
  const scripts = [
    ...[...roots].map((file) => survey.load(file)),
    ...hosts.flatMap((host) => readHostScripts(host, survey.read)),
  ];
  const checked: CheckedScript[] = [];
  for (const script of scripts) {
    const found = await checkScript(script, survey.project(script.file), survey.read);
    const reports = explainBorrowedNames(script, found, survey);
    checked.push({ script, reports: reports.filter(({ range }) => asked.has(script.file) || asked.has(range.file)) });
  }
  return { reports: mergeReports(checked), scriptCount: scripts.length };
}
