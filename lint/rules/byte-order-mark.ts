import type { Finding, Severity } from '../finding';
import type { Rule } from './rule';

export const byteOrderMark: Rule = {
  id: 'byte-order-mark',
  severity: 'warning',
  summary: 'A file that starts with a byte order mark.',
};

export function byteOrderMarkFinding(file: string, severity: Severity): Finding {
  return {
    rule: byteOrderMark.id,
    severity,
    message:
      'This file starts with a byte order mark. We skip it, but Redis refuses it if an application sends the file as it is. Save it as UTF-8 without BOM.',
    range: { file, start: 0, end: 0 },
    // The mark is no part of the text, so no edit can remove it: `--fix` leaves it out when it saves the file.
    fixes: [{ title: 'Save without the mark', certain: true, edits: [] }],
  };
}
