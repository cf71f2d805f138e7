// What the rules about one key's commands share.
import { templateOf } from '../../analysis/derivation';
import type { CommandUse } from '../../analysis/uses';
import type { Value } from '../../analysis/value';
import { cached } from '../../core/cached';
import type { RuleContext } from './rule';

/** A rule looks back or ahead this many commands, which keeps it linear. */
export const MAX_DISTANCE = 24;

/** A command, and which of its keys is meant. */
export interface KeyUse {
  use: CommandUse;
  nth: number;
}

export interface KeyHistory {
  /** The uses of each key that has several, in the order in which they are met. */
  keys: KeyUse[][];
  /** Whether something between two commands may have written any key, under a name that we cannot compare. */
  isUnknownBetween(earlier: CommandUse, later: CommandUse): boolean;
}

const newList = (): KeyUse[] => [];

/** Use it through `context.shared`. */
export function keyHistory({ uses }: RuleContext): KeyHistory {
  const byKey = new Map<string, KeyUse[]>();
  for (const use of uses.command) {
    for (let nth = 0; use.isReachable && nth < use.keys.length; nth++)
      cached(byKey, use.keys[nth], newList).push({ use, nth });
  }
  let unknownBefore: number[] | undefined;
  const isUnknownBetween: KeyHistory['isUnknownBetween'] = (earlier, later) => {
    let count = 0;
    unknownBefore ??= uses.command.map((use) => (mayWriteAnyKey(use) ? count++ : count));
    return earlier.epoch !== later.epoch || unknownBefore[later.order] > unknownBefore[earlier.order + 1];
  };
  return { keys: [...byKey.values()].filter(({ length }) => length > 1), isUnknownBetween };
}

function mayWriteAnyKey({ command, roles, words, rest, keyPositions = [], isReachable }: CommandUse): boolean {
  if (!isReachable) return false;
  if (!command || !roles || command.name === 'select') return true;
  if (!command.writes) return false;
  const hasUnlistedKeys = roles.keys.length === 0 || (rest !== undefined && keyPositions.includes(words.length));
  return hasUnlistedKeys || roles.keys.some((at) => mayBeAnyKey(words[at].value));
}

/** As `KEYS[i]` may be. An input at a fixed index, or a name with text of its own, is taken to differ from the others. */
function mayBeAnyKey(value: Value): boolean {
  const { origin } = value;
  if (origin?.kind === 'keys' || origin?.kind === 'argv') return origin.index === undefined;
  return !templateOf(value).some((part) => typeof part === 'string');
}

/** Whether it is a `redis.pcall`, which may be a way to try the key. */
export function isPcall({ value }: CommandUse): boolean {
  return value.failure.pcallResult !== undefined;
}
