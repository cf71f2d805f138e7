import { alternativesOf, operandsOf } from '../../analysis/derivation';
import type { Contents } from '../../analysis/uses';
import type { Value } from '../../analysis/value';
import type { Rule } from './rule';

export const jsonRoundTrip: Rule = {
  id: 'json-round-trip',
  severity: 'hint',
  summary: 'A JSON document that is decoded and then encoded again.',
  check({ uses, report }) {
    for (const { node, api, contents } of uses.encoded) {
      // What is encoded by itself is most likely a table. A field of a new table may well be a string or a number.
      const isPart = ({ value }: Contents): boolean => isFromJson(value) && !value.tables;
      if (api !== 'cjson.encode' || !contents.some((held) => holdsDocument(held) || isPart(held))) continue;
      const problem =
        'Decoding and encoding again changes a document: `[]` becomes `{}`, and integers of more than 14 digits are rounded.';
      report(node, `${problem} Keep the original text, and store what changes beside it.`);
    }
  },
};

function isFromJson({ origin }: Value): boolean {
  return origin?.kind === 'decoded' && origin.isJson;
}

function isDocument(value: Value): boolean {
  return isFromJson(value) && operandsOf(value, 'cjson.decode') !== undefined;
}

/** An item that a loop takes from a document, as in a copy, a merge or a filter. */
function isCopiedItem(value: Value): boolean {
  const [, index] = operandsOf(value, '[]') ?? [];
  return isFromJson(value) && operandsOf(index ?? value, 'loop')?.length === 1;
}

function holdsDocument({ value, entries }: Contents): boolean {
  return (
    alternativesOf(value).some((part) => isDocument(part) || isCopiedItem(part)) ||
    entries.some(({ contents }) => holdsDocument(contents))
  );
}
