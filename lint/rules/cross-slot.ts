import { mayPrecede } from '../../analysis/blocks';
import { templateOf } from '../../analysis/derivation';
import type { CommandUse, Word } from '../../analysis/uses';
import type { Bytes } from '../../core/bytes';
import { hashTag, slotOf } from '../../core/key-slot';
import { parseShebang } from '../../core/script/shebang';
import { MAX_DISTANCE } from './key-history';
import { type Rule, showCode } from './rule';

/** A key's known texts and, between them, anything else for the parts that are not known. */
type KeyTemplate = readonly (Bytes | object)[];

const KEY_PREFIX = /\bkeyPrefix\s*:|WithKeyPrefix\(|OPT_PREFIX|['"]prefix['"]\s*=>|Redis::Namespace/;

export const crossSlot: Rule = {
  id: 'cross-slot',
  severity: 'warning',
  summary: 'In a cluster, keys whose literal text or hash tags put them in different slots.',
  check({ uses, options, report, show, bytes }) {
    if (!options.cluster) return;
    const mayCross = parseShebang(bytes)?.flags.includes('allow-cross-slot-keys');
    const earlier: { use: CommandUse; word: Word; key: KeyTemplate }[] = [];
    const reported = new Set<string>();
    for (const use of uses.command) {
      for (const [nth, at] of use.isReachable ? (use.roles?.keys.entries() ?? []) : []) {
        const word = use.words[at];
        const key = templateOf(word.value);
        if (typeof key[0] !== 'string' || reported.has(use.keys[nth])) continue;
        const others = earlier
          .slice(-MAX_DISTANCE)
          .filter((other) => other.use === use || (!mayCross && mayPrecede(other.use, use)));
        const [surely, likely] = ['surely', 'likely'].map((how) =>
          others.find((other) => slotsDiffer(other.key, key) === how),
        );
        const other = surely ?? likely;
        if (!other) earlier.push({ use, word, key });
        else {
          reported.add(use.keys[nth]);
          const keys = `${show(other.word.node)} and ${show(word.node)}`;
          report(word.node, crossSlotMessage(keys, surely ? 'surely' : 'likely'), {
            severity: surely ? 'warning' : 'hint',
          });
        }
      }
    }
  },
  checkHost({ calls, source, options, report }) {
    // A prefix that the client adds to each key may hold the tag.
    if (!options.cluster || calls.length === 0 || KEY_PREFIX.test(source.text)) return;
    for (const { keys, head, script, wrongForm } of calls) {
      const items = wrongForm ? [] : keys.items.slice(0, MAX_DISTANCE);
      const pairs = items.flatMap((a, at) =>
        items.slice(at + 1).map((b) => ({ a, b, how: slotsDiffer(a.template, b.template) })),
      );
      const found = pairs.find(({ how }) => how === 'surely') ?? pairs.find(({ how }) => how);
      if (!found?.how) continue;
      const message = crossSlotMessage(`${showCode(found.a.code)} and ${showCode(found.b.code)}`, found.how);
      report(head, message, { script, severity: found.how === 'surely' ? 'warning' : 'hint' });
    }
  },
};

function crossSlotMessage(keys: string, how: 'surely' | 'likely'): string {
  const problem =
    how === 'surely' ? 'are in different slots' : 'have no hash tag, and so are most likely in different slots';
  return `${keys} ${problem}, which a cluster refuses in one script. Give them the same hash tag, as in \`{user:1}:cart\`.`;
}

/** The text that decides the key's slot, as far as the key's first text gives it. */
function hashedText([start, ...rest]: KeyTemplate): { text: Bytes; isWhole: boolean; isTag: boolean } | undefined {
  if (typeof start !== 'string') return undefined;
  const tag = hashTag(start);
  if (tag !== undefined || rest.length === 0) return { text: tag ?? start, isWhole: true, isTag: tag !== undefined };
  const open = start.indexOf('{');
  const later = rest.filter((part) => typeof part === 'string').join('');
  if (open < 0) return later.includes('{') ? undefined : { text: start, isWhole: false, isTag: false };
  return later.includes('}') && !start.includes('}', open)
    ? { text: start.slice(open + 1), isWhole: false, isTag: true }
    : undefined;
}

/** `likely`: the part that is not known might bring a hash tag of its own. */
function slotsDiffer(first: KeyTemplate, second: KeyTemplate): 'surely' | 'likely' | undefined {
  const [a, b] = [hashedText(first), hashedText(second)];
  if (!a || !b) return undefined;
  if (a.isWhole && b.isWhole) return slotOf(first[0] as Bytes) !== slotOf(second[0] as Bytes) ? 'surely' : undefined;
  const mayBeSame = (!a.isWhole && b.text.startsWith(a.text)) || (!b.isWhole && a.text.startsWith(b.text));
  if (mayBeSame) return undefined;
  return [a, b].every(({ isWhole, isTag }) => isWhole || isTag) ? 'surely' : 'likely';
}
