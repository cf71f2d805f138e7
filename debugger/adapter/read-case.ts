// A bundle of its own, as it holds the YAML parser.
import { findCase } from '../../core/cases/case-files';
import { type CaseRequest, caseRequest, type RequestOptions } from '../../runner/cases/requests';

export function readCase(program: string, name: string, options: RequestOptions): CaseRequest {
  return caseRequest(findCase(program, name, options.read), options);
}
