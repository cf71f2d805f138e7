import { alwaysPrecedes, isOnOnePath, mayPrecede } from '../../analysis/blocks';
import { alternativesOf, operandsOf, sourcesOf } from '../../analysis/derivation';
import type { CommandUse } from '../../analysis/uses';
import { constantOf, numberConstant, type Value } from '../../analysis/value';
import { isCall } from '../../core/lua/syntax-tree';
import { type KeyHistory, keyHistory, MAX_DISTANCE } from './key-history';
import { type Rule, type RuleContext, replace, wrap } from './rule';

export const lostExpiry: Rule = {
  id: 'lost-expiry',
  severity: 'warning',
  summary: 'An expiry that is set on a missing key, or that a later plain SET drops.',
  check(context) {
    const setters = context.uses.command.filter(({ roles }) => roles?.setsExpiry);
    if (setters.length === 0) return;
    const history = context.shared(keyHistory);
    for (const keyUses of history.keys) {
      if (!keyUses.some(({ use }) => use.roles?.setsExpiry)) continue;
      const commands = keyUses.map(({ use }) => use);
      for (const [at, use] of commands.entries()) {
        const earlier = commands.slice(Math.max(0, at - MAX_DISTANCE), at).reverse();
        if (isExpire(use)) checkMissing(context, history, use, earlier);
        if (use.roles?.dropsExpiry)
          checkDropped(context, history, use, earlier, commands.slice(at + 1, at + MAX_DISTANCE));
      }
    }
    for (const use of setters) checkRounding(context, use);
  },
};

/** EXPIRE and its relatives, which do nothing to a missing key. */
function isExpire({ roles, command }: CommandUse): boolean {
  return roles?.setsExpiry === true && command?.group === 'generic';
}

/** `earlier` has the key's commands, latest first. */
function checkMissing(
  { report, show }: RuleContext,
  history: KeyHistory,
  use: CommandUse,
  earlier: CommandUse[],
): void {
  const cause = earlier.find(
    (other) => other === use.foundMissingBy || (other.command?.writes && !isExpire(other) && mayPrecede(other, use)),
  );
  if (!cause || history.isUnknownBetween(cause, use)) return;
  const isRenamed = cause.roles?.label === 'RENAME' && cause.keys[1] !== use.keys[0];
  const isDeleted = (cause.roles?.deletes || isRenamed) && alwaysPrecedes(cause, use);
  // In a loop of its own, an earlier round may have written the key.
  if (!(isDeleted || cause === use.foundMissingBy) || use.block.loops.length > cause.block.loops.length) return;
  const key = show(use.words[1].node);
  const state = isDeleted
    ? `${cause.roles?.label} has just removed ${key}`
    : `${cause.roles?.label} has just found ${key} missing`;
  report(
    use.node,
    `${state}, and ${use.roles?.label} does nothing to a missing key. Set the expiry after the write that makes the key.`,
  );
}

function checkDropped(
  context: RuleContext,
  history: KeyHistory,
  use: CommandUse,
  earlier: CommandUse[],
  later: CommandUse[],
): void {
  const endsExpiry = ({ roles }: CommandUse): boolean =>
    roles?.deletes || roles?.dropsExpiry || roles?.label === 'PERSIST';
  // As in `if not old then SET ... EX else SET end`, where the next call drops what this one sets.
  const isForNewKey = (other: CommandUse): boolean => other.foundMissingBy !== undefined && use.keyExists;
  // A SET with an expiry and one without are often two sides of one choice. An EXPIRE is not.
  const isBefore = (other: CommandUse): boolean => (isExpire(other) ? mayPrecede : isOnOnePath)(other, use);
  const setter = earlier.find((other) =>
    other.roles?.setsExpiry ? isBefore(other) || isForNewKey(other) : endsExpiry(other) && mayPrecede(other, use),
  );
  if (!setter?.roles?.setsExpiry || setter === use.foundMissingBy || history.isUnknownBetween(setter, use)) return;
  // That expiry never held, which is a finding of its own.
  if (
    isExpire(setter) &&
    setter.foundMissingBy &&
    !setter.keyExists &&
    earlier.every((other) => other === setter || !other.command?.writes || !mayPrecede(other, use))
  )
    return;
  if (later.some((other) => (other.roles?.setsExpiry || other.roles?.deletes) && mayPrecede(use, other))) return;
  const label = use.roles?.label;
  const end = use.node.range[1] - 1;
  const fixes = [
    use.node === use.call &&
      label === 'SET' &&
      wrap({ range: [end, end] }, '', ", 'KEEPTTL'", 'Keep the expiry', false),
  ];
  const problem = `${label} drops the expiry that ${setter.roles.label} gives this key, which then stays for ever.`;
  context.report(use.node, `${problem} Use SET with KEEPTTL, or set the expiry afterwards.`, { fixes });
}

/** A quotient, or a multiple of one. */
function isQuotient(value: Value): boolean {
  return sourcesOf(value, (operator) => operator === '*').some((factor) => {
    const [dividend] = operandsOf(factor, '/') ?? [];
    // `(ms + 999) / 1000` rounds up.
    const isRoundedUp =
      dividend && (operandsOf(dividend, '+') ?? operandsOf(operandsOf(dividend, '-')?.[0] ?? dividend, '+'));
    return dividend !== undefined && !isRoundedUp;
  });
}

function checkRounding({ report, show }: RuleContext, { words, match, roles }: CommandUse): void {
  const word = roles?.time === undefined ? undefined : words[roles.time];
  if (!word || match?.values[roles?.time ?? 0]?.type === 'unix-time' || constantOf(word.value) !== undefined) return;
  const [only, ...others] = alternativesOf(word.value);
  const floor = sourcesOf(only, (operator) => operator === '*').find((factor) =>
    operandsOf(factor, 'math.floor')?.some(isQuotient),
  );
  // With another value that it may be, the script has most likely dealt with 0.
  if (!floor || others.length > 0 || numberConstant(floor) !== undefined) return;
  const call = floor.derivation?.node;
  const name = call && isCall(call) && call.base.type === 'MemberExpression' && call.base.identifier;
  const problem = `${show(word.node)} is a quotient rounded down, which can be 0, and ${roles?.label} then keeps nothing.`;
  report(word.node, `${problem} Round up with \`math.ceil\`.`, {
    severity: 'hint',
    fixes: [name && replace(name, 'ceil', 'Round up', false)],
  });
}
