import { alwaysPrecedes } from '../../analysis/blocks';
import { alternativesOf } from '../../analysis/derivation';
import type { CommandUse } from '../../analysis/uses';
import { FALSE, FALSY, isKnown, NUMBER, STRING, TABLE, type Value } from '../../analysis/value';
import { keyHistory, MAX_DISTANCE } from './key-history';
import { type Rule, type RuleContext, wrap } from './rule';
import { storedAt } from './values';

const HARMLESS = /^(tonumber|tostring|cjson\.encode|key|argument)$/;
const OPERATIONS: Record<string, string> = {
  arithmetic: 'arithmetic',
  ordering: 'ordering',
  indexing: 'indexing',
  method: 'a method call',
  '%s': '`string.format`',
};

export const maybeFalse: Rule = {
  id: 'maybe-false',
  severity: 'warning',
  summary: 'A reply that may be false, used unchecked where false is an error.',
  check(context) {
    const { uses, report, show } = context;
    for (const { node, value, operation } of uses.operation) {
      const { kinds } = value;
      const { missing } = value.failure;
      if (!missing || !(kinds & FALSY) || HARMLESS.test(operation)) continue;
      const failure = `${OPERATIONS[operation] ?? `\`${operation}\``} then fails`;
      const remover = removerOf(context, value);
      if (remover) {
        const problem = `${show(node)} is always missing, as ${remover.roles?.label} has just removed it, and ${failure}.`;
        report(node, `${problem} Read it before you remove it.`);
        continue;
      }
      const isNumeric = /^(arithmetic|ordering|math\.|bit\.)/.test(operation) || kinds & NUMBER;
      const standIn = kinds & TABLE ? '{}' : isNumeric ? '0' : operation === 'cjson.decode' ? "'{}'" : "''";
      const canFix = isKnown(value) && operation !== 'method' && kinds & (STRING | NUMBER | TABLE);
      const fixes = [!!canFix && wrap(node, '(', ` or ${standIn})`, `Use ${standIn} when it is missing`, false)];
      const problem = `${show(node)} is \`${kinds & FALSE ? 'false' : 'nil'}\` when ${missing.command} finds nothing`;
      report(node, `${problem}, and ${failure}. Check it first, or add \`or ${standIn}\`.`, { fixes });
    }
  },
};

/** The last write to the key of the command that gave this value, if it removes just what that command reads. */
function removerOf({ uses, shared }: RuleContext, value: Value): CommandUse | undefined {
  const [{ origin }, ...others] = alternativesOf(value);
  if (origin?.kind !== 'reply' || origin.part || others.length > 0) return undefined;
  const read = origin.use;
  const earlier = uses.command.slice(Math.max(0, read.order - MAX_DISTANCE), read.order);
  const write = earlier.findLast(({ command, keys }) => command?.writes && keys.includes(read.keys[0]));
  if (!write?.roles || !alwaysPrecedes(write, read) || shared(keyHistory).isUnknownBetween(write, read))
    return undefined;
  const { deletes, removesMembers, members } = write.roles;
  const isRemoved = deletes || (removesMembers && members.some((at) => storedAt(write, at) === storedAt(read)));
  return isRemoved ? write : undefined;
}
