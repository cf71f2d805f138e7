// A bundle of its own: it holds the YAML parser.
import { callsOf } from '../../core/cases/case';
import { casesOf, findCase } from '../../core/cases/case-files';
import { type CaseRequest, caseRequest } from '../../runner/cases/requests';
import { readShownText } from '../documents';

export function caseNames(script: string, functionName?: string): string[] {
  return casesOf(script, readShownText)
    .filter((one) => functionName === undefined || callsOf(one).some((call) => call.functionName === functionName))
    .map(({ name }) => name);
}

export function requestOfCase(script: string, name: string): CaseRequest {
  return caseRequest(findCase(script, name, readShownText), { read: readShownText });
}
