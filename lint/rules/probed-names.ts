import type { Node } from 'luaparse';
import type { RuleContext } from './rule';

/** The library members that the script tests for, as in `table.unpack or unpack`, and so can do without. */
export function probedNames({ uses }: RuleContext): Set<string> {
  const tested = new Set<Node>(uses.condition.map(({ node }) => node));
  for (const { left, right, node } of uses.comparison) {
    if (node.operator !== '==' && node.operator !== '~=') continue;
    for (const side of [left, right]) tested.add(side.value.proofs.typeOf?.node ?? side.node);
  }
  return new Set(uses.api.filter(({ node, name }) => name.includes('.') && tested.has(node)).map(({ name }) => name));
}
