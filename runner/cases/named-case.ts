// A bundle of its own, as it holds the YAML parser.

import { findCase } from '../../core/cases/case-files';
import { type CaseRequest, caseRequest, type RequestOptions } from './requests';

/** The request for a case of a script or a case file. */
export function requestOfCase(address: string, name: string, options: RequestOptions): CaseRequest {
  return caseRequest(findCase(address, name, options.read), options);
}
