import type { Fix } from '../finding';
import type { Rule } from './rule';

export const byteOrderMark: Rule = {
  id: 'byte-order-mark',
  severity: 'warning',
  summary: 'A file that starts with a byte order mark.',
};

/** The mark is no part of the text, so no edit can remove it: `--fix` leaves it out when it saves the file. */
export const REMOVE_BYTE_ORDER_MARK: Fix = { title: 'Save without the mark', certain: true, edits: [] };

export const BYTE_ORDER_MARK_MESSAGE =
  'This file starts with a byte order mark. We skip it, but Redis refuses it if an application sends the file as it is. Save it as UTF-8 without BOM.';
