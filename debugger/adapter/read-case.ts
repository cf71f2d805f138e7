// A bundle of its own, as it holds the YAML parser.
import { findCase } from '../../core/cases/case-files';
import type { ReadText } from '../../core/script/source';
import { type CaseRequest, caseRequests } from '../../runner/cases/requests';

export function readCase(
  program: string,
  name: string,
  options: { read?: ReadText; onServerData: boolean },
): CaseRequest[] {
  return caseRequests(findCase(program, name, options.read), options);
}
