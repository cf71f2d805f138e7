// A bundle of its own: it holds the YAML parser.
import { type Case, callsOf } from '../../core/cases/case';
import { casesOf, loadCaseFile } from '../../core/cases/case-files';
import type { Script } from '../../core/script/script';
import { UserError } from '../../core/user-error';
import { readShownText } from '../documents';

export function casesOfScript(script: Script, functionName?: string): Case[] {
  return casesOf(script, readShownText).filter(
    (testCase) => functionName === undefined || callsOf(testCase).some((call) => call.functionName === functionName),
  );
}

/** Throws a `UserError` for a file that has a mistake. */
export function casesInFile(file: string): Case[] {
  const { cases, problems } = loadCaseFile(file, readShownText);
  if (problems.length > 0) throw new UserError(problems[0].message, problems[0].location);
  return cases;
}
