import type { Analysis } from '../analysis/analyze';
import { hasUnknownStatements } from '../core/hosts/holes';
import { contains, type Span } from '../core/lua/syntax-tree';
import { touchesHole } from '../core/script/locations';
import type { Script } from '../core/script/script';
import { tokenize } from '../core/script/tokens';
import type { Need, Rule } from './rules/rule';

/** What the rules may rely on, in a script with a missing include or with holes that a host program fills in. */
interface KnownText {
  has(need: Need): boolean;
  /** Whether a finding at this place stays true whatever is filled in. */
  holdsAt(place: Span, rule: Rule): boolean;
}

export function knownText(script: Script, { chunk, comments, calls, isHole }: Analysis): KnownText {
  const hasHoles = script.segments.some(({ kind }) => kind === 'hole');
  const tokens = hasHoles ? tokenize(script.bytes).filter(({ start, end }) => touchesHole(script, start, end)) : [];
  const names = tokens.filter(({ kind }) => kind === 'name');
  // A hole that is called, or is in a comment, may bring statements of its own.
  const mayHideStatements = (): boolean =>
    hasUnknownStatements(script) ||
    comments.some(isHole) ||
    chunk.body.some((node) => node.type === 'CallStatement' && isHole(node.expression.base));
  const hasAllStatements = script.problems.length === 0 && !(hasHoles && mayHideStatements());
  const openCalls =
    names.length > 0 ? calls.filter(({ range }) => names.some(({ start, end }) => contains(range, [start, end]))) : [];
  return {
    has: (need) => need === 'all-arguments' || (hasAllStatements && (need === 'all-statements' || names.length === 0)),
    holdsAt: (place, { needs }) =>
      !hasHoles ||
      (!tokens.some(({ start, end }) => contains([start, end], place)) &&
        !(needs === 'all-arguments' && openCalls.some(({ range }) => contains(range, place)))),
  };
}
