import { statSync } from 'node:fs';
import path from 'node:path';
import { isHostFile } from '../hosts/hosts';
import { withoutIgnored } from '../project/ignored';
import { findProject } from '../project/project';
import { listFiles, repositoryRoot } from '../project/walk';
import { isAddressOf, isSameFile, parseAddress, pickScript } from '../script/address';
import { loadScripts } from '../script/load';
import type { Script } from '../script/script';
import { fileError, isFile, isLuaFile, type ReadText, readSource } from '../script/source';
import { isUserError, UserError } from '../user-error';
import { CASE_FILE_SUFFIX, type Case, type CaseFile, callsOf } from './case';
import { defaultScriptOf, parseCaseFile } from './parse-cases';

/** A message lists no more names than this. */
const LISTED_NAMES = 20;

/** Where the case file for a file's scripts is, or would be. For `a.go` that is `a.go.test.yaml`, or else `a.test.yaml`. */
export function caseFileOf(script: string): string {
  const stem = script.replace(/\.lua$/i, '');
  const existing = (start: string): string | undefined => [`${start}.test.yaml`, `${start}.test.yml`].find(isFile);
  const short = isHostFile(script) ? existing(script.replace(/\.\w+$/, '')) : undefined;
  const isOwn = short && loadCaseFile(short).cases.some((testCase) => callsFile(testCase, script));
  return existing(stem) ?? (isOwn ? short : `${stem}.test.yaml`);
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

/** Other tools also name files `.test.yaml`. Ours are beside their script, or have a `script` or `cases` field. */
export function isCaseFile(file: string, read?: ReadText): boolean {
  if (!CASE_FILE_SUFFIX.test(file)) return false;
  if (isFile(defaultScriptOf(file))) return true;
  try {
    return /\bscript["']? *:.*\.(?:lua\b|\w+#)|^["']?cases["']? *:/im.test(readSource(file, read).text);
  } catch {
    return true;
  }
}

/** The case files that paths name: each file itself, a script's own, and those under a folder. */
export function findCaseFiles(paths: string[]): string[] {
  const files = paths.flatMap((given) => {
    try {
      if (statSync(given).isFile()) return isLuaFile(given) || isHostFile(given) ? caseFileOf(given) : given;
    } catch (error) {
      throw fileError('read', given, error);
    }
    const found = listFiles(given, (name) => CASE_FILE_SUFFIX.test(name));
    return withoutIgnored(found, given).filter((file) => isCaseFile(file));
  });
  return [...new Set(files.map((file) => path.resolve(file)))];
}

/** The valid cases in a script's own case file that call it. */
export function casesOf(script: Script, read?: ReadText): Case[] {
  const file = caseFileOf(script.file);
  return isFile(file) ? loadCaseFile(file, read).cases.filter((testCase) => calls(testCase, script)) : [];
}

function calls(testCase: Case, script: Script): boolean {
  return callsOf(testCase).some((call) => isAddressOf(call.script, script));
}

function callsFile(testCase: Case, file: string): boolean {
  return callsOf(testCase).some((call) => isSameFile(parseAddress(call.script).file, file));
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
    .filter((other) => isSameFile(other.script, script) || other.cases.some((testCase) => callsFile(testCase, script)));
  if (others.length === 0) throw new UserError(`${script} has no case file: there is no ${own}`);
  return others;
}

/** A case by its name. `address` is a script's or a case file's. Throws a `UserError` where the case cannot be had. */
export function findCase(address: string, name: string, read?: ReadText): Case {
  const parsed = parseAddress(address);
  const { file } = parsed;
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
  if (isYaml || (file === address ? callsFile(found, file) : calls(found, pickScript(loadScripts(file, read), parsed))))
    return found;
  throw new UserError(`this case calls ${callsOf(found)[0].script}, not ${address}`, {
    file: found.file,
    line: found.line,
  });
}
