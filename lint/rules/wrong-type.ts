import { alwaysPrecedes, blocksAround, isOnOnePath, mayPrecede } from '../../analysis/blocks';
import type { CommandUse } from '../../analysis/uses';
import { isPcall, type KeyUse, keyHistory, MAX_DISTANCE } from './key-history';
import type { Rule } from './rule';

export const wrongType: Rule = {
  id: 'wrong-type',
  severity: 'warning',
  summary: 'One key used as two types on one path.',
  check({ shared, report, show }) {
    const { keys, isUnknownBetween } = shared(keyHistory);
    for (const history of keys) {
      const types = history.map(typeOf).filter(Boolean);
      if (types.every((type) => type === types[0])) continue;
      const isTested = history.some(({ use }) => use.roles?.label === 'TYPE');
      for (const [at, second] of history.entries()) {
        const { use, nth } = second;
        if (!use.roles?.types[nth]?.isRequired || isProbe(use)) continue;
        const first = conflictOf(second, history.slice(Math.max(0, at - MAX_DISTANCE), at));
        if (!first || isUnknownBetween(first.use, use) || (isTested && !alwaysPrecedes(first.use, use))) continue;
        const key = show(use.words[use.roles.keys[nth]].node);
        const problem = `${first.use.roles?.label} uses ${key} as ${aType(first)}, and ${use.roles.label} needs ${aType(second)}`;
        report(use.node, `${problem}, so it fails with WRONGTYPE once the key exists. Use one type for each key.`);
      }
    }
  },
};

function typeOf({ use, nth }: KeyUse): string | undefined {
  return use.roles?.types[nth]?.name;
}

function aType(keyUse: KeyUse): string {
  return `${typeOf(keyUse) === 'array' ? 'an' : 'a'} ${typeOf(keyUse)}`;
}

/** Catching WRONGTYPE is a way to test the type. */
function isProbe(use: CommandUse): boolean {
  return isPcall(use) || blocksAround(use.block).some(({ kind }) => kind === 'protected');
}

/** The latest use as another type, unless the key may have been tested, deleted or replaced since. */
function conflictOf(second: KeyUse, earlier: KeyUse[]): KeyUse | undefined {
  for (const first of earlier.reverse()) {
    const { use } = first;
    const type = typeOf(first);
    if (!mayPrecede(use, second.use)) continue;
    if (use.roles?.deletes || use.roles?.label === 'TYPE' || isProbe(use)) return undefined;
    if (type === undefined) {
      if (use.command?.writes && !use.roles?.setsExpiry && use.roles?.label !== 'PERSIST') return undefined;
    } else if (type === typeOf(second)) return undefined;
    else if (isOnOnePath(use, second.use)) return first;
  }
  return undefined;
}
