import { alternativesOf, identify, operandsOf, sourcesOf } from '../../analysis/derivation';
import { isInput } from '../../analysis/tables';
import { type IndexUse, indicesRead } from '../../analysis/uses';
import {
  constantOf,
  isUsually,
  numberConstant,
  type Operand,
  STRING,
  type Table,
  type Value,
} from '../../analysis/value';
import { isEquality } from './conditions';
import { comparisonsIn } from './loops';
import { faultsIn, type Rule, type RuleContext, replace } from './rule';

export const keysIndex: Rule = {
  id: 'keys-index',
  severity: 'error',
  summary: 'An index of KEYS or ARGV that is zero, negative or a string; as a hint, a gap in the indices.',
  check(context) {
    const tables = new Set(context.uses.inputs.keys());
    // A helper may be given other tables too.
    for (const { use, always } of faultsIn(context.uses.index, (use) => isMisread(context, use)))
      if (always) reportIndex(context, use);
    if (!context.has('all-uses')) return;
    for (const table of tables) if (!context.ranged.has(table)) checkGaps(context, table);
  },
};

function isMisread(context: RuleContext, use: IndexUse): boolean {
  const { value } = use.key;
  const table = use.base.value.tables?.length === 1 && use.base.value.tables[0];
  if (!table || !isInput(table)) return false;
  if (isUsually(value, STRING)) return !table.hasOwnNames;
  if ((numberConstant(value) ?? value.number.sample ?? 1) >= 1) return false;
  if (value.constant !== undefined || (isCounter(value) && isInEveryRound(use))) return true;
  const loop = use.block.loops.find(({ node }) => sourcesOf(value).some(({ derivation }) => derivation?.node === node));
  if (!loop || !(isCounter(value) || isInEveryRound(use))) return false;
  // It is right where a test of the counter keeps it from the first round, or where the script expects nil there.
  if (context.shared(testedIndices).has(identify(value))) return false;
  const isOfCounter = ({ value: tested }: Operand): boolean =>
    sourcesOf(tested, (operator) => operator !== '[]').some(({ derivation }) => derivation?.node === loop.node);
  const own = 'condition' in loop.node ? loop.node.condition : undefined;
  return (
    isInEveryRound(use) ||
    !comparisonsIn(context, loop).some(
      ({ left, right, whole }) => whole !== own && (isOfCounter(left) || isOfCounter(right)),
    )
  );
}

/** The identity of each index whose item the script tests, or compares for equality. */
function testedIndices({ uses }: RuleContext): Set<string> {
  const tested = [...uses.condition, ...uses.comparison.filter(isEquality).flatMap(({ left, right }) => [left, right])];
  const indices = tested
    .flatMap(({ value }) => alternativesOf(value))
    .flatMap((item) => operandsOf(item, '[]')?.[1] ?? []);
  return new Set(indices.map(identify));
}

function reportIndex({ report, show, text }: RuleContext, use: IndexUse): void {
  const { node, base, key } = use;
  const name = text(base.node);
  const index = numberConstant(key.value) ?? key.value.number.sample ?? 0;
  if (isUsually(key.value, STRING)) {
    const word = constantOf(key.value) as string | undefined;
    const isNumber = key.node.type === 'StringLiteral' && /^[1-9]\d*$/.test(word ?? '');
    const fixes = [isNumber && replace(key.node, word as string, `Change to ${word}`, true)];
    report(node, `${show(node)} is always nil: ${show(base.node)} is indexed by numbers from 1, not by strings.`, {
      fixes,
    });
  } else if (index !== undefined) {
    const fixes = [
      index === -1 && key.node.type === 'UnaryExpression' && replace(key.node, `#${name}`, 'Take the last', false),
    ];
    const isConstant = key.value.constant !== undefined;
    const advice = index < 0 ? `The last is at \`#${name}\`.` : 'Lua counts from 1.';
    const severity = isConstant || (isCounter(key.value) && isInEveryRound(use)) ? 'error' : 'warning';
    report(node, `${show(node)} is ${isConstant ? 'always nil' : `nil when the index is ${index}`}. ${advice}`, {
      severity,
      fixes,
    });
  }
}

function isCounter({ derivation }: Value): boolean {
  return derivation?.operator === 'loop';
}

/** Whether no condition stands between the index and the loop whose counter it is made from. */
function isInEveryRound({ key, block }: IndexUse): boolean {
  return sourcesOf(key.value).some((source) => isCounter(source) && source.derivation?.node === block.node);
}

function checkGaps(context: RuleContext, table: Table): void {
  const read = indicesRead(context, table);
  for (const [index, { node, base }] of read) {
    if (index === 1 || read.has(index - 1)) continue;
    const skipped = `${context.text(base.node)}[${index - 1}]`;
    context.report(node, `${context.show(node)} is read, but \`${skipped}\` never is.`, { severity: 'hint' });
  }
}
