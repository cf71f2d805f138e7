import { identify } from '../../analysis/derivation';
import type { ComparisonUse } from '../../analysis/uses';
import { constantOf, isUsually, NUMBER, type Operand, STRING, TRUTHY, type Value } from '../../analysis/value';
import { isCall } from '../../core/lua/syntax-tree';
import { isEquality, otherMentions, sidesWhere } from './conditions';
import { faultsIn, type Rule, type RuleContext, type RuleFix, replace, wrap } from './rule';
import { commandOf, numberUses, storedAt, wordsOf } from './values';

/** Words in a name that say that its string holds a quantity. */
const QUANTITY =
  /limit|^count|count(?<!account)$|^(max|min)(imum)?$|^max|score|ttl|amount|balance|stock|quota|qty|quantity|price|cost|total|size|capacity|threshold|^bid$|tokens|hits|^used|credit|level|points|best|highest|lowest|attempts|retries/;

export const stringNumber: Rule = {
  id: 'string-number',
  severity: 'warning',
  summary: 'A string compared with a number, or numeric strings ordered as text.',
  check(context) {
    const { uses, report, show } = context;
    for (const { use, fault, always } of faultsIn(uses.comparison, (use) => mixedSides(context, use))) {
      const [text] = fault;
      const effect = isEquality(use) ? 'never equals a number' : 'cannot be ordered against a number';
      const isLiteral = text.node.type === 'StringLiteral';
      const source = text.value.origin?.kind === 'reply' ? ` from ${commandOf(text.value)}` : '';
      const advice = isLiteral ? 'Write the number without quotes.' : 'Convert it with `tonumber`.';
      const fix = isLiteral
        ? text.value.number.numeric && replace(text.node, `${text.value.constant}`, 'Write it as a number', always)
        : convert([text], always);
      report(use.node, `${show(text.node)} is a string${source}, which ${effect}. ${advice}`, { fixes: [fix] });
    }
    let numbers: Set<unknown> | undefined;
    for (const use of uses.comparison) {
      const { node, left, right } = use;
      if (isEquality(use) || !isText(left.value) || !isText(right.value)) continue;
      if (![left, right].some(({ value }) => isFromRedis(value) || value.number.numeric)) continue;
      numbers ??= usedAsNumbers(context);
      const holdsNumber = ({ node, value }: Operand): boolean =>
        value.number.numeric ||
        numbers?.has(sourceOf(value)) ||
        (isFromRedis(value) && wordsOf(namesOf(context, { node, value })).some((word) => QUANTITY.test(word)));
      const isWord = ({ value }: Operand): boolean => constantOf(value) !== undefined && !value.number.numeric;
      const isSliced = ({ value }: Operand): boolean => value.origin?.kind === 'computed' && !value.number.numeric;
      if (![left, right].some(holdsNumber) || [left, right].some((side) => isWord(side) || isSliced(side))) continue;
      const message =
        "These are both strings, so they are ordered as text, where '9' is above '10'. Convert both with `tonumber`.";
      report(node, message, { fixes: [convert([left, right], false)] });
    }
  },
};

function isFromRedis({ origin }: Value): boolean {
  return origin?.kind === 'argv' || origin?.kind === 'reply' || origin?.kind === 'keys';
}

/** A string, or as in `reply or 0`, a string whenever there is data. */
function isText(value: Value): boolean {
  return (
    isUsually(value, STRING) ||
    ((value.kinds & TRUTHY) === (STRING | NUMBER) && isFromRedis(value) && value.number.defaulted === true)
  );
}

function mixedSides(context: RuleContext, use: ComparisonUse): [text: Operand, number: Operand] | undefined {
  const sides = sidesWhere(use, (text, number) => isText(text.value) && isUsually(number.value, NUMBER));
  if (!sides || !isEquality(use)) return sides;
  const [text, number] = sides;
  // `(reply or 0) == 0` asks whether the default was taken.
  if (text.value.kinds & NUMBER && Number(constantOf(number.value) ?? 1) <= 0) return undefined;
  if (text.value.origin?.kind === 'literal' && !text.value.number.numeric && !isFromRedis(number.value))
    return undefined;
  // `flag == 1 or flag == '1'` takes both.
  const triesBoth = (subject: Operand, type: string): boolean =>
    otherMentions(context, use.whole, subject.node).some(
      (parent) =>
        parent.type === 'BinaryExpression' &&
        [parent.left.type, parent.right.type].includes(type as never) &&
        context.text(parent).includes(`${constantOf((subject === text ? number : text).value)}`),
    );
  return triesBoth(text, 'StringLiteral') || triesBoth(number, 'NumericLiteral') ? undefined : sides;
}

/** What two reads of the same input, key or field have in common. */
function sourceOf(value: Value): unknown {
  const { origin } = value;
  if (origin?.kind === 'argv') return origin.index ?? identify(value);
  if (origin?.kind !== 'reply') return undefined;
  return origin.part ? identify(value) : storedAt(origin.use);
}

/** The inputs and keys that the script treats as numbers somewhere. */
function usedAsNumbers({ uses }: RuleContext): Set<unknown> {
  const sources = numberUses(uses).map(({ value }) => sourceOf(value));
  for (const use of uses.command) if (/^h?(in|de)cr/.test(use.command?.name ?? '')) sources.push(storedAt(use));
  return new Set(sources.filter((source) => source !== undefined));
}

/** The names by which the script knows a value: its own, and those of the key or field that it is read from. */
function namesOf({ text }: RuleContext, { node, value: { origin } }: Operand): string {
  const words = origin?.kind === 'reply' && !origin.part ? origin.use.words.slice(1) : [];
  return [...(isCall(node) ? [] : [node]), ...words.map((word) => word.node)].map(text).join(' ');
}

function convert(operands: Operand[], certain: boolean): RuleFix {
  const edits = operands.flatMap(({ node, value }) => {
    // A second value, as `gsub` gives, would be taken for the base.
    const mayBeSeveral =
      node.type === 'VarargLiteral' || (isCall(node) && (value.origin?.kind !== 'reply' || node !== value.origin.node));
    return (mayBeSeveral ? wrap(node, 'tonumber((', '))', '', certain) : wrap(node, 'tonumber(', ')', '', certain))
      .edits;
  });
  return { title: 'Convert with tonumber', certain, edits };
}
