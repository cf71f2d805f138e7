import { indicesRead, type Word } from '../../analysis/uses';
import { isKnown, NUMBER, type Origin, STRING } from '../../analysis/value';
import type { Repair, Rule, RuleContext } from './rule';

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
    for (const use of context.uses.command) {
      if (!use.keyPositions || use.command?.forbiddenInScripts) continue;
      for (const at of use.keyPositions) {
        const key = use.words[at] ?? use.rest;
        const { origin } = key.value;
        if (!origin || origin.kind === 'keys' || !mayBeKey(key)) continue;
        const identity = identify(context, key, origin);
        if (!byOrigin.get(identity)?.push(key)) byOrigin.set(identity, [key]);
      }
    }
    const canAdd = !context.isLibrary && !context.ranged.has(context.inputs.KEYS);
    const next = [...indicesRead(context, context.inputs.KEYS).keys()].reduce((a, b) => Math.max(a, b), 0) + 1;
    for (const keys of byOrigin.values()) {
      const { kind } = keys[0].value.origin as Origin;
      const message = `This key ${SOURCES[kind as keyof typeof SOURCES]}, so a cluster cannot route the script by it. Pass it in ${context.isLibrary ? 'the keys' : 'KEYS'}.`;
      context.report(keys[0].node, message, {
        fixes: [canAdd && kind === 'literal' && keys[0].text !== undefined && moveToKeys(keys, next)],
      });
    }
  },
};

function mayBeKey({ value, text }: Word): boolean {
  return text !== '' && (!isKnown(value) || (value.kinds & (STRING | NUMBER)) !== 0);
}

/** What makes two keys the same mistake. */
function identify({ text, isLibrary }: RuleContext, key: Word, origin: Origin): unknown {
  if (key.text !== undefined) return `'${key.text}`;
  if (origin.kind === 'argv') return origin.index && !isLibrary ? origin.index : origin.node;
  return origin.kind === 'reply' ? origin.node : text(origin.kind === 'decoded' ? key.node : origin.node);
}

/** Never certain: callers must pass one more key. */
function moveToKeys(keys: Word[], index: number): Repair {
  const literals = new Set(keys.flatMap(({ value: { origin } }) => (origin?.kind === 'literal' ? [origin.node] : [])));
  const edits: Repair['edits'] = [...literals].map(({ range }) => [range, `KEYS[${index}]`]);
  return { title: `Take this key from KEYS[${index}], which callers must then pass`, certain: false, edits };
}
