import { alternativesOf, identify, templateOf } from '../../analysis/derivation';
import { indicesRead, type Word } from '../../analysis/uses';
import { isKnown, NUMBER, type Origin, STRING } from '../../analysis/value';
import type { Rule, RuleFix } from './rule';

const SOURCES: Record<Exclude<Origin['kind'], 'keys'>, string> = {
  literal: 'is written into the script',
  argv: 'comes from the arguments',
  computed: 'is computed',
  decoded: 'comes from decoded data',
  reply: 'comes from a reply',
};

export const undeclaredKey: Rule = {
  id: 'undeclared-key',
  severity: 'warning',
  summary: 'A key that does not come from KEYS.',
  check(context) {
    const byOrigin = new Map<unknown, Word[]>();
    const mistakes = new Map<unknown, unknown>();
    for (const use of context.uses.command) {
      if (!use.keyPositions || use.command?.forbiddenInScripts) continue;
      for (const at of use.keyPositions) {
        const key = use.words[at] ?? use.rest;
        const { origin } = key.value;
        if (!origin || origin.kind === 'keys' || !mayBeKey(key)) continue;
        // StackExchange.Redis passes each `@key` in ARGV, and declares it too.
        if (origin.kind === 'argv' && context.script.parameters) continue;
        // A helper makes another key in each call, but from the same code.
        const identity = mistakes.get(origin.node) ?? mistakeOf(key, origin);
        if (origin.kind === 'computed') mistakes.set(origin.node, identity);
        if (!byOrigin.get(identity)?.push(key)) byOrigin.set(identity, [key]);
      }
    }
    const canAdd = !context.isLibrary && !context.ranged.has(context.inputs.KEYS);
    const next = [...indicesRead(context, context.inputs.KEYS).keys()].reduce((a, b) => Math.max(a, b), 0) + 1;
    for (const keys of byOrigin.values()) {
      const [first] = keys;
      const { kind } = first.value.origin as Origin;
      const isPlain = kind === 'literal' || kind === 'argv' || first.text !== undefined;
      const sharesSlot = !isPlain && startsWithKey(first);
      const source = SOURCES[kind as keyof typeof SOURCES];
      const advice = `Pass it in ${context.isLibrary ? 'the keys' : 'KEYS'}.`;
      const message = sharesSlot
        ? `This key is made from a declared one, so in a cluster it is in the same slot only through a hash tag. ${advice}`
        : `This key ${source}, so a cluster cannot route the script by it. ${advice}`;
      context.report(first.node, message, {
        severity: isPlain || (context.options.cluster && !sharesSlot) ? 'warning' : 'hint',
        fixes: [canAdd && kind === 'literal' && first.text !== undefined && moveToKeys(keys, next)],
      });
    }
  },
};

function mayBeKey({ value, text }: Word): boolean {
  return text !== '' && (!isKnown(value) || (value.kinds & (STRING | NUMBER)) !== 0);
}

/** As in `KEYS[1] .. ':count'`, or `'{' .. KEYS[1] .. '}:count'`. */
function startsWithKey({ value }: Word): boolean {
  return alternativesOf(value).every((alternative) => {
    const [first, second] = templateOf(alternative);
    const start = first === '{' ? second : first;
    return typeof start === 'object' && start.value.origin?.kind === 'keys';
  });
}

/** What makes two keys the same mistake. */
function mistakeOf({ value, text }: Word, origin: Origin): unknown {
  const isSameEverywhere =
    text !== undefined ||
    origin.kind === 'computed' ||
    origin.kind === 'decoded' ||
    ('index' in origin && origin.index);
  return isSameEverywhere ? identify(value) : origin.node;
}

/** Never certain: callers must pass one more key. */
function moveToKeys(keys: Word[], index: number): RuleFix {
  const literals = new Set(keys.flatMap(({ value: { origin } }) => (origin?.kind === 'literal' ? [origin.node] : [])));
  const edits: RuleFix['edits'] = [...literals].map(({ range }) => [range, `KEYS[${index}]`]);
  return { title: `Take this key from KEYS[${index}], which callers must then pass`, certain: false, edits };
}
