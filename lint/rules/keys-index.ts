import { isInput } from '../../analysis/tables';
import { type IndexUse, indicesRead } from '../../analysis/uses';
import { constantOf, isUsually, numberConstant, STRING, type Table } from '../../analysis/value';
import { faultsIn, type Rule, type RuleContext, replace } from './rule';

export const keysIndex: Rule = {
  id: 'keys-index',
  severity: 'error',
  summary: 'An index of KEYS or ARGV that is zero, negative or a string; as a hint, a gap in the indices.',
  check(context) {
    const tables = new Set(context.uses.inputs.keys());
    // A helper may be given other tables too.
    for (const { use, always } of faultsIn(context.uses.index, isMisread)) if (always) reportIndex(context, use);
    if (!context.has('all-uses')) return;
    for (const table of tables) if (!context.ranged.has(table)) checkGaps(context, table);
  },
};

function isMisread({ base, key }: IndexUse): boolean {
  const table = base.value.tables?.length === 1 && base.value.tables[0];
  if (!table || !isInput(table)) return false;
  return isUsually(key.value, STRING)
    ? !table.hasOwnNames
    : (numberConstant(key.value) ?? key.value.number.reaches ?? 1) < 1;
}

function reportIndex({ report, show, text }: RuleContext, { node, base, key }: IndexUse): void {
  const name = text(base.node);
  const index = numberConstant(key.value) ?? key.value.number.reaches;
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
    const when = key.value.constant === undefined ? `nil when the index is ${index}` : 'always nil';
    const advice = index < 0 ? `The last is at \`#${name}\`.` : 'Lua counts from 1.';
    report(node, `${show(node)} is ${when}. ${advice}`, { fixes });
  }
}

function checkGaps(context: RuleContext, table: Table): void {
  const read = indicesRead(context, table);
  for (const [index, { node, base }] of read) {
    if (index === 1 || read.has(index - 1)) continue;
    const skipped = `${context.text(base.node)}[${index - 1}]`;
    context.report(node, `${context.show(node)} is read, but \`${skipped}\` never is.`, { severity: 'hint' });
  }
}
