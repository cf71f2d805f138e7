import { statSync } from 'node:fs';
import path from 'node:path';
import { withoutIgnored } from '../project/ignored';
import { findProject } from '../project/project';
import { listFiles, repositoryRoot } from '../project/walk';
import { fileError, isFile, type ReadText, readSource } from '../script/source';
import { isUserError, UserError } from '../user-error';
import { type Case, type CaseFile, callsOf } from './case';
import { CASE_FILE_SUFFIX, defaultScriptOf, parseCaseFile } from './parse-cases';

/** A message lists no more names than this. */
const LISTED_NAMES = 20;

export function isSameFile(first: string, second: string): boolean {
  return first === second || path.relative(first, second) === '';
}

/** Where a script's own case file is, or would be. */
export function caseFileOf(script: string): string {
  const stem = script.replace(/\.lua$/i, '');
  return [`${stem}.test.yaml`, `${stem}.test.yml`].find(isFile) ?? `${stem}.test.yaml`;
}

/** Each keystroke in a script asks for its cases, for the linter and again for the lenses. */
let last: { text: string; parsed: CaseFile } | undefined;

/** A file that cannot be read has that as its problem. */
export function loadCaseFile(file: string, read?: ReadText): CaseFile {
  try {
    const source = readSource(file, read);
    if (last?.parsed.file !== file || last.text !== source.text)
      last = { text: source.text, parsed: parseCaseFile(source) };
    return last.parsed;
  } catch (error) {
    if (!isUserError(error)) throw error;
    const problems = [{ message: error.message, location: { file, line: 1 } }];
    return { file, script: defaultScriptOf(file), scriptLine: 1, cases: [], problems };
  }
}

/** Other tools also name files `.test.yaml`. Ours lie beside their script, or have one of our two top fields. */
export function isCaseFile(file: string, read?: ReadText): boolean {
  if (!CASE_FILE_SUFFIX.test(file)) return false;
  if (isFile(defaultScriptOf(file))) return true;
  try {
    return /\bscript["']? *:.*\.lua\b|^["']?cases["']? *:/im.test(readSource(file, read).text);
  } catch {
    return true;
  }
}

/** The case files that paths name: each file itself, a script's own, and those under a folder. */
export function findCaseFiles(paths: string[]): string[] {
  const files = paths.flatMap((given) => {
    try {
      if (statSync(given).isFile()) return /\.lua$/i.test(given) ? caseFileOf(given) : given;
    } catch (error) {
      throw fileError('read', given, error);
    }
    const found = listFiles(given, (name) => CASE_FILE_SUFFIX.test(name));
    return withoutIgnored(found, given).filter((file) => isCaseFile(file));
  });
  return [...new Set(files.map((file) => path.resolve(file)))];
}

/** The sound cases in a script's own case file that call it. */
export function casesOf(script: string, read?: ReadText): Case[] {
  const file = caseFileOf(script);
  return isFile(file) ? loadCaseFile(file, read).cases.filter((testCase) => calls(testCase, script)) : [];
}

function calls(testCase: Case, script: string): boolean {
  return callsOf(testCase).some((call) => isSameFile(call.script, script));
}

/** A script's own case file or, without one, those in its project that name it. */
function caseFilesFor(script: string, read?: ReadText): CaseFile[] {
  const own = caseFileOf(script);
  if (isFile(own)) return [loadCaseFile(own, read)];
  const folder = path.dirname(script);
  const project = findProject(folder, read);
  const root = project.file ? project.root : (repositoryRoot(folder) ?? folder);
  const others = findCaseFiles([root])
    .map((file) => loadCaseFile(file, read))
    .filter((other) => isSameFile(other.script, script));
  if (others.length === 0) throw new UserError(`${script} has no case file: there is no ${own}`);
  return others;
}

/** A case by its name. `file` is a script or a case file. Throws a `UserError` where the case cannot be had. */
export function findCase(file: string, name: string, read?: ReadText): Case {
  const isYaml = /\.ya?ml$/i.test(file);
  const files = isYaml ? [loadCaseFile(file, read)] : caseFilesFor(file, read);
  const [problem] = files.flatMap(({ problems }) => problems);
  if (problem) throw new UserError(problem.message, problem.location);
  const cases = files.flatMap((each) => each.cases);
  const found = cases.find((testCase) => testCase.name === name);
  if (!found) {
    const names = cases.slice(0, LISTED_NAMES).map((testCase) => JSON.stringify(testCase.name));
    const known = `${names.join(', ') || 'none'}${cases.length > LISTED_NAMES ? ', …' : ''}`;
    throw new UserError(`${files[0].file} has no case ${JSON.stringify(name)}. It has ${known}`);
  }
  if (isYaml || calls(found, file)) return found;
  throw new UserError(`this case calls ${callsOf(found)[0].script}, not ${file}`, {
    file: found.file,
    line: found.line,
  });
}
