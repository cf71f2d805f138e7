import { keyPositions } from '../../core/catalog/key-positions';
import type { CommandUse, Word } from '../analysis/uses';
import { isKnown, NUMBER, type Origin, STRING } from '../analysis/value';
import { indicesRead } from './input-indices';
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
    for (const key of context.uses.command.flatMap(keysOf)) {
      const { origin } = key.value;
      if (!origin || origin.kind === 'keys') continue;
      const identity = identify(context, key, origin);
      if (!byOrigin.get(identity)?.push(key)) byOrigin.set(identity, [key]);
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

function keysOf({ command, words, rest, match }: CommandUse): Word[] {
  if (!command || !match || command.forbiddenInScripts) return [];
  if (command.keySpecs.length === 0) return [];
  const all: Word[] = rest ? [...words, rest] : words;
  const texts = all.map(({ text }) => text);
  // The keys of STREAMS are the first half of what follows, which an open list leaves in doubt.
  const positions =
    rest && command.group === 'stream' && !command.keySpecs[0]?.index ? [] : keyPositions(command, texts);
  return positions
    .map((at) => all[at])
    .filter(({ value, text }) => text !== '' && (!isKnown(value) || value.kinds & (STRING | NUMBER)));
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
