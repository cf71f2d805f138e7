import path from 'node:path';
import type { Piece } from '../../core/project/pieces';
import type { Finding, Severity } from '../finding';
import type { Rule } from './rule';

export const partialScript: Rule = {
  id: 'partial-script',
  severity: 'hint',
  summary: 'A template, or a piece of a script, that the project file does not describe.',
};

/** It stands for all the findings that the missing text may make untrue. */
export function partialScriptFinding({ reason, range, setting }: Piece, severity: Severity): Finding {
  const advice = setting
    ? ` To check and run whole scripts, add this to ${path.relative(path.dirname(range.file), setting.file)}: ${JSON.stringify(setting.values)}`
    : '';
  const message = `${reason}, so its syntax and global names are not checked.${advice}`;
  return { rule: partialScript.id, severity, message, range, fixes: [], setting };
}
