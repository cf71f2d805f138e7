import type { Rule } from './rule';

export const byteOrderMark: Rule = {
  id: 'byte-order-mark',
  severity: 'warning',
  summary: 'A file that starts with a byte order mark.',
};

export const BYTE_ORDER_MARK_MESSAGE =
  'This file starts with a byte order mark. We skip it, but Redis refuses it if an application sends the file as it is. Save it as UTF-8 without BOM.';
