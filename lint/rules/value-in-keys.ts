import { operandsOf, sourcesOf, templateOf } from '../../analysis/derivation';
import type { Operand, Value } from '../../analysis/value';
import type { Rule } from './rule';
import { numberUses } from './values';

/** A script with so many numbers in KEYS passes its values that way on purpose, and gets one warning for them all. */
const CONVENTION_SIZE = 3;

export const valueInKeys: Rule = {
  id: 'value-in-keys',
  severity: 'warning',
  summary: 'An item of KEYS that is only used as a number.',
  needs: 'all-uses',
  check({ uses, report, show, isLibrary }) {
    const firstUses = new Map<number, Operand>();
    for (const operand of numberUses(uses, (value) => keyOf(value) !== undefined)) {
      const { id } = keyOf(operand.value) ?? operand.value;
      if ((firstUses.get(id)?.node.range[0] ?? Number.POSITIVE_INFINITY) > operand.node.range[0])
        firstUses.set(id, operand);
    }
    if (firstUses.size === 0) return;
    const usedAsKey = (value: Value): void => {
      for (const part of templateOf(value))
        if (typeof part !== 'string')
          for (const { id } of sourcesOf(part.value, (operator) => operator === 'either')) firstUses.delete(id);
    };
    for (const { words, keyPositions, isReachable } of uses.command) {
      if (!isReachable) continue;
      for (const [at, { value }] of words.entries()) if (keyPositions?.includes(at) ?? true) usedAsKey(value);
    }
    const nodes = [...firstUses.values()].map(({ node }) => node).sort((a, b) => a.range[0] - b.range[0]);
    for (const [at, node] of nodes.entries()) {
      const severity = at > 0 && nodes.length >= CONVENTION_SIZE ? 'hint' : undefined;
      const problem = `${show(node)} is only used as a number, but a cluster routes the script by each of its keys.`;
      report(node, `${problem} Pass it in ${isLibrary ? 'the arguments' : 'ARGV'}.`, { severity });
    }
  },
};

/** An item at a fixed index, or one that is unpacked. `KEYS[i]` may be used as a key under another index. */
function isOneKey(value: Value): boolean {
  return (
    value.origin?.kind === 'keys' && (value.origin.index !== undefined || operandsOf(value, 'either')?.length === 1)
  );
}

/** The item of KEYS that a value is, also with a default, as in `KEYS[2] or 60`. */
function keyOf(value: Value): Value | undefined {
  const operands = operandsOf(value, 'either');
  const key = operands?.[1]?.constant === undefined ? value : operands[0];
  return isOneKey(key) ? key : undefined;
}
