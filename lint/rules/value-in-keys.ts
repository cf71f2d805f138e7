import { operandsOf, templateOf } from '../../analysis/derivation';
import type { Operand, Value } from '../../analysis/value';
import type { Rule } from './rule';
import { numberUses } from './values';

export const valueInKeys: Rule = {
  id: 'value-in-keys',
  severity: 'warning',
  summary: 'An item of KEYS that is only used as a number.',
  needs: 'all-uses',
  check({ uses, report, show, isLibrary }) {
    const firstUses = new Map<number, Operand>();
    for (const operand of numberUses(uses, isOneKey)) {
      const { id } = operand.value;
      if ((firstUses.get(id)?.node.range[0] ?? Number.POSITIVE_INFINITY) > operand.node.range[0])
        firstUses.set(id, operand);
    }
    if (firstUses.size === 0) return;
    const usedAsKey = (value: Value): void => {
      for (const part of templateOf(value)) if (typeof part !== 'string') firstUses.delete(part.value.id);
    };
    for (const { words, keyPositions, isReachable } of uses.command) {
      if (!isReachable) continue;
      for (const [at, { value }] of words.entries()) if (keyPositions?.includes(at) ?? true) usedAsKey(value);
    }
    for (const { node } of firstUses.values()) {
      const problem = `${show(node)} is only used as a number, but a cluster routes the script by each of its keys.`;
      report(node, `${problem} Pass it in ${isLibrary ? 'the arguments' : 'ARGV'}.`);
    }
  },
};

/** An item at a fixed index, or one that is unpacked. `KEYS[i]` may be used as a key under another index. */
function isOneKey(value: Value): boolean {
  return (
    value.origin?.kind === 'keys' && (value.origin.index !== undefined || operandsOf(value, 'either')?.length === 1)
  );
}
