import { sourcesOf, templateOf } from '../../analysis/derivation';
import type { CommandUse, ComparisonUse, Word } from '../../analysis/uses';
import { constantOf, type Value } from '../../analysis/value';
import { type Rule, type RuleContext, type RuleFix, replace } from './rule';
import { givesTime, isTimesThousand, timeOfField, timeReader } from './time-values';
import type { Time } from './time-words';
import { numberUses } from './values';

/** The catalog's names for arguments that are times. */
export const TIME_ARGUMENT = /^(unix-time-)?((?:milli)?seconds)$/;
/** A smaller Unix time is before 1974, though 0 and 1 are a way to delete a key. */
const EARLIEST_INSTANT = 1e8;

/** Each command or option for seconds, then for milliseconds, and the same for a Unix time. */
const FORMS = [
  ['EXPIRE', 'PEXPIRE', 'EXPIREAT', 'PEXPIREAT'],
  ['HEXPIRE', 'HPEXPIRE', 'HEXPIREAT', 'HPEXPIREAT'],
  ['EX', 'PX', 'EXAT', 'PXAT'],
  ['SETEX', 'PSETEX'],
];

export const timeUnit: Rule = {
  id: 'time-unit',
  severity: 'warning',
  summary:
    'A time in another unit than the command takes or than it is compared with, or a Unix time in place of a duration.',
  check(context) {
    const timeOf = timeReader(context);
    let readsTime = false;
    let readsClock = false;
    for (const use of context.uses.command) {
      readsTime ||= givesTime(use.roles?.label ?? '');
      readsClock ||= use.roles?.label === 'TIME';
      const at = use.roles?.time ?? millisecondsAt(use);
      if (at === undefined || !use.isReachable) continue;
      checkArgument(context, use, at, timeOf(use.words[at].value));
    }
    if (readsTime)
      for (const use of context.uses.comparison.filter(comparesTimeReply)) checkComparison(context, use, timeOf);
    if (readsClock) checkJoinedClock(context);
  },
};

/** The position of a duration in milliseconds that is no plain expiry: RESTORE's, or the idle time of XCLAIM. */
function millisecondsAt({ roles, match }: CommandUse): number | undefined {
  const at =
    roles?.label === 'RESTORE' ? 2 : roles?.label === 'XCLAIM' || roles?.label === 'XAUTOCLAIM' ? 4 : undefined;
  return at && match?.values[at] && !match.options.has('ABSTTL') ? at : undefined;
}

function checkArgument(context: RuleContext, use: CommandUse, at: number, time: Time): void {
  const word = use.words[at];
  const argument = use.match?.values[at];
  const [, unixTime, wanted] =
    TIME_ARGUMENT.exec(use.roles?.time === at ? (argument?.name ?? '') : 'milliseconds') ?? [];
  const own = timeOfField(word.node);
  const guess: Time['unit'] =
    wanted === 'seconds' && isTimesThousand(word.value)
      ? { name: 'milliseconds', why: 'going by its factor of 1000' }
      : undefined;
  const unit = time.unit ?? own.unit ?? guess;
  const kind = constantOf(word.value) === undefined ? (time.kind ?? own.kind) : kindOfLiteral(word);
  const isWrongKind = kind !== undefined && (kind.name === 'instant') !== (unixTime !== undefined);
  const taker = argument?.token ?? use.roles?.label ?? '';
  const shown = context.show(word.node);
  const takes = `${taker} takes ${unixTime ? `a Unix time in ${wanted}` : wanted}`;
  if (unit?.added) {
    context.report(word.node, `${shown} mixes ${unit.name} and ${unit.added}, and ${takes}. Convert them to one unit.`);
    return;
  }
  if (!isWrongKind && (!unit || unit.name === wanted)) return;
  const problem = isWrongKind
    ? `${shown} is ${kind.name === 'instant' ? 'a Unix time' : 'a duration'}, ${kind.why}, but ${takes}${unixTime ? '' : ' from now'}.`
    : `${shown} is in ${unit?.name}, ${unit?.why}, but ${takes}.`;
  const unitAt = ['seconds', 'milliseconds'].indexOf(unit?.name ?? wanted);
  const isInstant = kind ? kind.name === 'instant' : unixTime !== undefined;
  const other = unitAt < 0 ? undefined : FORMS.find((forms) => forms.includes(taker))?.[unitAt + (isInstant ? 2 : 0)];
  const fixes = [other !== undefined && rename(use.words[argument?.token ? at - 1 : 0], other)];
  context.report(word.node, `${problem} ${other ? `Use ${other}, or convert it.` : 'Convert it.'}`, { fixes });
}

/** Two names alone are too little evidence, as no command says which of them is right. */
function comparesTimeReply({ left, right }: ComparisonUse): boolean {
  if (constantOf(right.value) !== undefined && right.node.type !== 'Identifier') return false;
  const isReply = ({ origin }: Value): boolean => origin?.kind === 'reply' && givesTime(origin.command);
  return sourcesOf(left.value).some(isReply) || sourcesOf(right.value).some(isReply);
}

function checkComparison({ report, show }: RuleContext, use: ComparisonUse, timeOf: (value: Value) => Time): void {
  const [a, b] = [use.left, use.right].map(({ node, value }) => timeOf(value).unit ?? timeOfField(node).unit);
  if (!a || !b || a.name === b.name || a.added || b.added) return;
  const problem = `${show(use.left.node)} is in ${a.name}, ${a.why}, but ${show(use.right.node)} is in ${b.name}, ${b.why}.`;
  report(use.node, `${problem} Convert one of them before they are compared.`);
}

function kindOfLiteral({ value }: Word): Time['kind'] {
  const size = Number(constantOf(value));
  return size > 1 && size < EARLIEST_INSTANT ? { name: 'duration', why: 'going by its size' } : undefined;
}

/** Never certain: the name or the comment may be what is wrong. */
function rename({ node, text = '' }: Word, name: string): RuleFix | undefined {
  if (node.type !== 'StringLiteral' || node.raw[0] === '[') return undefined;
  const spelt = text === text.toLowerCase() ? name.toLowerCase() : name;
  return replace(node, `${node.raw[0]}${spelt}${node.raw[0]}`, `Change to ${spelt}`, false);
}

/** TIME does not pad its microseconds, so joined to the seconds they are right only nine times in ten. */
function checkJoinedClock({ uses, report, show }: RuleContext): void {
  const itemOf = (value: Value): number | undefined => {
    const { origin, derivation } = value;
    // Cutting the microseconds to milliseconds adds no zeros either.
    if (
      derivation &&
      derivation.depth < 8 &&
      /^(tonumber|tostring|string\.sub|math\.floor|\/)$/.test(derivation.operator)
    )
      return itemOf(derivation.operands[0]);
    return origin?.kind === 'reply' && origin.command === 'TIME' ? origin.item : undefined;
  };
  const isJoined = (value: Value): boolean =>
    value.derivation?.operator === '..' &&
    /^1\.?2$/.test(
      templateOf(value)
        .map((part) => (typeof part === 'string' ? part.replace(/\d/g, '#') : (itemOf(part.value) ?? '?')))
        .join(''),
    );
  const reported = new Set<unknown>();
  for (const { node, value } of numberUses(uses, isJoined).sort((a, b) => a.node.range[0] - b.node.range[0])) {
    if (reported.has(value.derivation?.node)) continue;
    reported.add(value.derivation?.node);
    const problem = `${show(node)} joins the two parts of TIME as text, but the microseconds have no leading zeros, so the number is often wrong.`;
    report(node, `${problem} Write \`time[1] * 1000000 + time[2]\`.`);
  }
}
