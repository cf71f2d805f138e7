import type { RuleContext } from './rule';

/** Whether code that we cannot see, from a missing include or a host's statement, may declare or read names. */
export function isIncomplete({ script, chunk, isHole, comments }: RuleContext): boolean {
  if (script.problems.length > 0) return true;
  if (!script.segments.some(({ kind }) => kind === 'hole')) return false;
  const isStandIn = chunk.body.some((node) => node.type === 'CallStatement' && isHole(node.expression.base));
  return isStandIn || comments.some(isHole);
}
