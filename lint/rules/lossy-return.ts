import type { Contents, ResultUse } from '../../analysis/uses';
import { NIL, NUMBER, STRING, TABLE, type Value } from '../../analysis/value';
import { toText } from '../../core/bytes';
import { comparisonsIn } from './loops';
import { itemNode, type ReturnedPart, returnedParts } from './returned-parts';
import { type Rule, type RuleContext, replace, wrap } from './rule';

/** The fields that make a table a special reply, and what each must hold. */
const WRAPPERS = new Map(
  Object.entries({
    ok: STRING,
    err: STRING,
    map: TABLE,
    set: TABLE,
    double: NUMBER,
    big_number: STRING,
    verbatim_string: TABLE,
  }),
);

export const lossyReturn: Rule = {
  id: 'lossy-return',
  severity: 'warning',
  summary: 'A returned table with string keys or an inner nil, or more than one returned value.',
  check(context) {
    for (const use of context.uses.result) {
      checkCount(context, use);
      for (const part of returnedParts(use)) {
        if (part.contents.entries.some(isWrapperField)) continue;
        checkKeys(context, part);
        checkGaps(context, part);
        checkSkipped(context, part);
      }
    }
  },
};

function isWrapperField({ key, contents }: Contents['entries'][number]): boolean {
  return (contents.value.kinds & (WRAPPERS.get(key as string) ?? 0)) !== 0;
}

function checkCount({ report }: RuleContext, { node, values }: ResultUse): void {
  const { list, rest, source } = values;
  const spreads =
    source === 'unpack'
      ? list.length > 1 || rest !== undefined
      : source === 'function' && list.length > 1 && !values.mayBeShorter;
  if (node.arguments.length === 1 && !spreads) return;
  const place = { range: [node.arguments[0].range[0], node.range[1]] as const };
  const all = { range: [node.range[0] + 'return'.length, node.range[1]] as const };
  const fixes = [
    node.range[1] === node.arguments.at(-1)?.range[1] && wrap(all, ' {', ' }', 'Return them in a table', false),
  ];
  report(place, 'Redis keeps only the first returned value. Return them in a table.', { fixes });
}

function checkKeys({ report }: RuleContext, { contents, node, isExact }: ReturnedPart): void {
  const name = contents.entries.find(({ key }) => typeof key === 'string')?.key as string | undefined;
  if (name === undefined && !contents.keyed) return;
  const lost = name === undefined ? 'its string keys' : `string keys such as \`${toText(name.slice(0, 40))}\``;
  const fixes = [isExact && wrap(node, 'cjson.encode(', ')', 'Return it as JSON', false)];
  report(node, `Redis returns only a table's array part, and drops ${lost}. Return an array, or \`cjson.encode\` it.`, {
    fixes,
  });
}

/** A hash's fields come together, so a test of one mostly stands for the others. */
function mayBeNil({ failure: { missing }, kinds }: Value): boolean {
  return missing !== undefined && missing.command !== 'HMGET' && (kinds & NIL) !== 0;
}

function checkGaps({ report }: RuleContext, { contents, node, isExact }: ReturnedPart): void {
  if (!contents.closed) return;
  const items = new Map(
    contents.entries.flatMap(({ key, contents: { value } }) => (typeof key === 'number' ? [[key, value]] : [])),
  );
  let gap = 1;
  for (let item = items.get(gap); item && !mayBeNil(item); item = items.get(gap)) gap++;
  if (items.has(0)) report(node, 'Redis reads a returned table from index 1, and drops the item at 0.');
  if (![...items.keys()].some((index) => index > gap)) return;
  const own = isExact ? itemNode(node, gap) : undefined;
  // Parentheses would cut a last call to one value.
  const isLast = itemNode(node, gap + 1) === undefined;
  const fix =
    own?.type === 'NilLiteral'
      ? replace(own, 'false', 'Return false, which arrives as nil', true)
      : own && wrap(own, '(', ' or false)', 'Return false when it is nil', !isLast);
  const problem = `Item ${gap} ${items.has(gap) ? 'may be' : 'is'} nil, and Redis drops everything from the first nil on.`;
  report(own ?? node, `${problem} Use \`false\`, which arrives as a nil reply.`, { fixes: [fix] });
}

function checkSkipped(context: RuleContext, { contents: { skippedBy }, node }: ReturnedPart): void {
  if (!skippedBy) return;
  // With `if i <= limit`, the rounds that store nothing are the last ones.
  const isIndex = ({ derivation, number }: Value): boolean =>
    derivation?.node === skippedBy.node && number.sample !== undefined;
  const isCutShort = comparisonsIn(context, skippedBy).some(
    (use) =>
      /^[<>]/.test(use.node.operator) &&
      !skippedBy.exitTests.has(use.whole) &&
      (isIndex(use.left.value) || isIndex(use.right.value)),
  );
  if (isCutShort) return;
  const problem =
    "This list gets an item at the loop's index only in some rounds, and Redis drops everything from the first gap on.";
  context.report(node, `${problem} Append with \`list[#list + 1]\`, or store \`false\` in the other rounds.`);
}
