import { alternativesOf } from '../../analysis/derivation';
import { indicesRead } from '../../analysis/uses';
import { constantOf, NIL, type Table } from '../../analysis/value';
import type { DocumentedInput } from '../../core/script/header';
import type { DeclaredInputs } from '../finding';
import type { Rule, RuleContext } from './rule';
import { headerOf } from './values';

const NOUNS = { keys: 'key', args: 'argument' };

export const inputMismatch: Rule = {
  id: 'input-mismatch',
  severity: 'warning',
  summary: "Indices of KEYS or ARGV that disagree with the script's header comment or its case file.",
  needs: 'all-uses',
  check(context) {
    const { cases = [] } = context.options;
    const header = headerInputs(context.shared(headerOf));
    const entries = context.isLibrary
      ? context.uses.registration.map(({ name, keys, args }) => ({ name: constantOf(name.value), keys, args }))
      : [{ name: undefined, keys: context.inputs.KEYS, args: context.inputs.ARGV }];
    for (const entry of entries) {
      for (const kind of ['keys', 'args'] as const) {
        const table = entry[kind];
        if (!table) continue;
        if (!context.isLibrary) compare(context, table, kind, header, 'names');
        // One case may leave inputs out on purpose, so it is the fullest that counts.
        const stated = cases.filter((call) => call.functionName === entry.name && call[kind] !== undefined);
        const fullest = stated.toSorted((a, b) => (b[kind] ?? 0) - (a[kind] ?? 0))[0];
        if (fullest) compare(context, table, kind, fullest, 'passes');
      }
    }
  },
};

/** A header states a number of inputs only where it lists them all from 1: a sentence that mentions some does not. */
function headerInputs(header: DocumentedInput[]): DeclaredInputs {
  const highest = (table: DocumentedInput['table']): number | undefined => {
    const inputs = header.filter((input) => input.table === table);
    const count = new Set(inputs.map(({ index }) => index)).size;
    const isList =
      inputs.some(({ name }) => name) && inputs.every(({ variadic, index }) => !variadic && index <= count);
    return isList ? count : undefined;
  };
  return { source: 'the header comment', keys: highest('KEYS'), args: highest('ARGV') };
}

function compare(
  context: RuleContext,
  table: Table,
  kind: 'keys' | 'args',
  declared: DeclaredInputs,
  verb: 'names' | 'passes',
): void {
  const count = declared[kind];
  if (count === undefined) return;
  const claim = `${declared.source} ${verb} ${count} ${NOUNS[kind]}${count === 1 ? '' : 's'}`;
  const read = [...indicesRead(context, table)].sort(([a], [b]) => a - b);
  const beyond = read.filter(([index]) => index > count);
  const isOptional = verb === 'passes' && beyond.length > 0 ? optionalTest(context, table) : undefined;
  for (const [index, { node }] of beyond) {
    if (isOptional?.(index)) continue;
    context.report(node, `The script reads ${context.show(node)}, but ${claim}.`);
  }
  const [highest, last] = read.at(-1) ?? [0, undefined];
  if (highest >= count || context.ranged.has(table)) return;
  const reads = last ? `no further than ${context.show(last.node)}` : `no ${NOUNS[kind]}s`;
  context.report(last?.node ?? { range: [0, 0] }, `The script reads ${reads}, but ${claim}.`, { severity: 'hint' });
}

/** Whether the script tests for the input's absence. */
export function optionalTest({ uses }: RuleContext, table: Table): (index: number) => boolean {
  if (
    uses.comparison.some(({ left, right }) =>
      [left, right].some(({ value }) => value.proofs.measure?.filled.includes(table.filled)),
    )
  )
    return () => true;
  const tested = [
    ...uses.condition,
    ...uses.comparison.flatMap(({ left, right }) =>
      right.value.kinds === NIL ? [left] : left.value.kinds === NIL ? [right] : (left.value.proofs.typeOf ?? []),
    ),
  ];
  const origins = tested.flatMap(({ value }) => alternativesOf(value).map(({ origin }) => origin));
  const indices = new Set(
    origins.map((origin) => origin && 'index' in origin && origin.kind === table.source?.origin.kind && origin.index),
  );
  return (index) => indices.has(index);
}
