import { exactText, identify, operandsOf, sourcesOf, templateOf } from '../../analysis/derivation';
import type { CommandUse, Uses, Word } from '../../analysis/uses';
import { NUMBER, type Value } from '../../analysis/value';
import { type Rule, type RuleContext, wrap } from './rule';
import { kindOfWord, storedAt } from './values';

const INCREMENTS = /^(h?incrby|decrby|incr|decr)$/;
const STORES = /^(set|setnx|p?setex|getset|mset|hm?set|hsetnx|h?incrbyfloat)$/;

export const floatArgument: Rule = {
  id: 'float-argument',
  severity: 'warning',
  summary: 'A number that may have a fraction where a command takes an integer.',
  check(context) {
    const { uses } = context;
    let tested: Set<string> | undefined;
    let counters: Map<string | undefined, string | undefined> | undefined;
    for (const use of uses.command) {
      for (let at = 0; at < use.words.length; at++) {
        const word = use.words[at];
        if (!mayHaveFraction(word.value)) continue;
        tested ??= testedForWhole(uses);
        if (tested.size > 0 && sourcesOf(word.value).some((source) => tested?.has(identify(source)))) continue;
        const isMaxLength = use.match?.values[at]?.name === 'threshold' && use.match.options.has('MAXLEN');
        if (isMaxLength || /^(integer|unix-time)$/.test(kindOfWord(use, at) ?? '')) {
          // A literal is an `invalid-argument`.
          const argument = `the ${use.match?.values[at]?.name} of ${use.roles?.label} must be a whole number`;
          if (word.text === undefined) reportWord(context, use, word, `, but ${argument}`);
        } else if (
          STORES.test(use.command?.name ?? '') &&
          /^(value|increment)$/.test(use.match?.values[at]?.name ?? '')
        ) {
          counters ??= new Map(
            uses.command
              .filter(({ command }) => INCREMENTS.test(command?.name ?? ''))
              .map((other) => [storedAt(other), other.roles?.label]),
          );
          const label = counters.get(placeOfValue(use, at));
          if (label) reportWord(context, use, word, `, and ${label} fails on what is stored here unless it is whole`);
        }
      }
    }
  },
};

/** Also where `n .. ''` or `string.format('%.2f', n)` makes text of it. */
function mayHaveFraction(value: Value): boolean {
  const { derivation } = value;
  if (derivation?.operator !== '..') return value.number.fraction === true;
  // Most joined texts are keys, which have words in them.
  if (derivation.operands.some((operand) => exactText(operand))) return false;
  const [only, other] = templateOf(value);
  if (other !== undefined || typeof only !== 'object') return false;
  return only.value.number.fraction === true || /^%(\.[1-9]\d*)?f$/.test(only.value.derivation?.operator ?? '');
}

/** The key or field in which the word at `at` is stored. */
function placeOfValue(use: CommandUse, at: number): string | undefined {
  const { keys = [], members = [] } = use.roles ?? {};
  return members.length > 0 ? storedAt(use, at - 1) : use.keys[keys.findLastIndex((key) => key < at)];
}

/** The values of which the script tests a remainder, as in `n % 2 == 0`, or that it compares with themselves rounded. */
function testedForWhole({ comparison }: Uses): Set<string> {
  const subject = (value: Value, other: Value): Value | undefined => {
    const [rounded] = operandsOf(value, 'math.floor') ?? operandsOf(value, 'math.ceil') ?? [];
    return rounded && identify(rounded) === identify(other)
      ? rounded
      : (operandsOf(value, '%') ?? operandsOf(value, 'math.fmod'))?.[0];
  };
  const subjects = comparison.flatMap(
    ({ left, right }) => subject(left.value, right.value) ?? subject(right.value, left.value) ?? [],
  );
  return new Set(subjects.map(identify));
}

function reportWord({ report, show }: RuleContext, { roles }: CommandUse, { node, value }: Word, effect: string): void {
  // An expiry that is rounded down can be 0.
  const [round, title] = roles?.setsExpiry ? ['math.ceil', 'Round it up'] : ['math.floor', 'Round it down'];
  const fixes = [(value.kinds & NUMBER) !== 0 && wrap(node, `${round}(`, ')', title, false)];
  report(node, `${show(node)} may have a fraction${effect}. Round it with \`${round}\`.`, { fixes });
}
